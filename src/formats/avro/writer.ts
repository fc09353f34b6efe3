// Writes Avro data files. A part is a run of blocks.
import { isPrimitive } from '../../core/data/types.js';
import { at } from '../../core/lists.js';
import { ByteSink } from '../byte-sink.js';
import type { Encoder, EncoderContext } from '../encoder.js';
import { ColumnWalker, writeRows, type Write } from '../rows/walker.js';
import { mergeStatistics, NO_STATISTICS, reported, statisticsOf, type Statistics } from '../statistics.js';
import { blockEncoder, encodeHeader, type AvroCompression } from './blocks.js';
import { rowFieldsOf } from './hive-types.js';
import { parseSchema } from './schema.js';
import { recordWriter } from './write-values.js';

const BLOCK_BYTES = 256 << 10;

export interface AvroWriteOptions {
  /** Its fields are the columns, in order. */
  readonly schema: string;
  readonly compression: AvroCompression;
  readonly withStatistics: boolean;
}

const tagged =
  (tag: number, write: Write): Write =>
  (sink) => {
    sink.zigzag32(tag);
    write(sink);
  };

export async function avroEncoder(
  { schema, compression, withStatistics }: AvroWriteOptions,
  { columns, sync, checkpoint }: EncoderContext,
): Promise<Encoder<Statistics[]>> {
  const [root, fields] = [parseSchema(schema), rowFieldsOf(schema)];
  const rowTag = root.kind === 'union' ? root.members.findIndex(({ kind }) => kind === 'record') : -1;
  const metadata = { 'avro.schema': schema, 'writer.time.zone': 'UTC', 'writer.proleptic': 'true' };
  const encodeBlock = await blockEncoder(compression, sync);
  const summarized = withStatistics ? [...columns.entries()].filter(([, { type }]) => isPrimitive(type)) : [];
  return {
    header: encodeHeader(metadata, compression, sync),
    encode({ batches, write }) {
      let summary = summarized.map(() => NO_STATISTICS);
      let [sink, rowCount] = [new ByteSink(), 0];
      const endBlock = (nextCapacity?: number) => {
        checkpoint();
        encodeBlock(rowCount, sink.contents()).forEach(write);
        [sink, rowCount] = [new ByteSink(nextCapacity), 0];
      };
      for (const batch of batches) {
        const walkers = batch.columns.map((vector, i) => new ColumnWalker(vector, at(columns, i).type));
        const writeRecord = recordWriter(fields, walkers);
        const writeRow = rowTag < 0 ? writeRecord : tagged(rowTag, writeRecord);
        for (let left = batch.rowCount; left > 0;) {
          const written = writeRows(sink, writeRow, left, BLOCK_BYTES);
          [left, rowCount] = [left - written, rowCount + written];
          if (sink.length >= BLOCK_BYTES) endBlock(BLOCK_BYTES + (BLOCK_BYTES >> 4));
        }
        summary = summarized.map(([column], i) =>
          mergeStatistics(at(summary, i), statisticsOf(at(batch.columns, column))),
        );
      }
      if (rowCount > 0) endBlock();
      return summary;
    },
    finish: (summaries) => ({
      trailer: [],
      statistics: summarized.map(([, { name, type }], i) => {
        const whole = summaries.map((summary) => at(summary, i)).reduce(mergeStatistics, NO_STATISTICS);
        return { path: [name], ...reported(whole, type, whole.count + whole.nulls) };
      }),
    }),
  };
}
