// Avro data files, as Hive and Iceberg use them.
import { BIGINT } from '../../core/data/types.js';
import { at } from '../../core/lists.js';
import { ByteSink } from '../byte-sink.js';
import { corrupt, type Codec } from '../codec.js';
import { BatchBuilder } from '../rows/builder.js';
import { Cursor } from '../rows/cursor.js';
import { ColumnWalker } from '../rows/walker.js';
import { isLegacyZone, isProleptic, writerZone } from '../writer-zones.js';
import { openBlocks, startBlocks, type AvroCompression } from './blocks.js';
import { rowFieldsOf, type AvroFieldIds } from './hive-types.js';
import type { Clock } from './read-primitives.js';
import { Resolver } from './read-values.js';
import { parseSchema } from './schema.js';
import { ColumnSummary } from './statistics.js';
import { recordWriter } from './write-values.js';

const BLOCK_BYTES = 256 << 10;

export type AvroReadOptions =
  /** The ids of the wanted columns, in their order. Times are as they are stored. */
  | { readonly fieldIds: readonly AvroFieldIds[] }
  | {
      /** The table's own, if it has one. */
      readonly schema: string | undefined;
      /** These three are for a file whose metadata does not say. */
      readonly timeZone: string;
      readonly isLegacyZone: boolean;
      readonly isProleptic: boolean;
      /** The name of the column, if it is wanted, that has the offset of a row's block. */
      readonly offsetColumn?: string;
    };

export interface AvroWriteOptions {
  /** Its fields are the columns, in order. */
  readonly schema: string;
  readonly compression: AvroCompression;
  readonly withStatistics: boolean;
}

function clockOf(metadata: ReadonlyMap<string, string>, options: AvroReadOptions): Clock {
  if ('fieldIds' in options) return { offsetAt: () => 0, isHybrid: false };
  const zone = metadata.get('writer.time.zone') ?? options.timeZone;
  return {
    offsetAt: writerZone(zone, isLegacyZone(metadata) ?? options.isLegacyZone),
    isHybrid: !(isProleptic(metadata, 'writer.proleptic') ?? options.isProleptic),
  };
}

export const codec: Codec<AvroReadOptions, AvroWriteOptions> = {
  segments: async (file) => (await openBlocks(file, { start: 0, end: file.size })).segments,

  async decode(file, { columns: wanted, range }, options) {
    const offsetPlace = 'fieldIds' in options ? -1 : wanted.findIndex(({ name }) => name === options.offsetColumn);
    const columns = wanted.filter((_, i) => i !== offsetPlace);
    const { metadata, blocks } = await openBlocks(file, range);
    const stored = rowFieldsOf(metadata.get('avro.schema') ?? '');
    const root = parseSchema(metadata.get('avro.schema') ?? '');
    const resolver = new Resolver(clockOf(metadata, options));
    const { types: found, read } =
      'fieldIds' in options
        ? resolver.record(stored, columns, options.fieldIds)
        : resolver.record(
            stored,
            columns,
            undefined,
            options.schema === undefined ? undefined : parseSchema(options.schema),
          );
    const types = offsetPlace < 0 ? found : found.toSpliced(offsetPlace, 0, BIGINT);
    const batch = new BatchBuilder(types);
    const [offsets, fields] = [batch.columns[offsetPlace], batch.columns.filter((_, i) => i !== offsetPlace)];
    function* batches() {
      let isFirst = true;
      for (const { offset, firstRow, rowCount, bytes } of blocks) {
        if (isFirst) [batch.firstRow, isFirst] = [firstRow, false];
        const cursor = new Cursor(bytes);
        for (let row = 0; row < rowCount; row++) {
          const start = cursor.position;
          if (root.kind === 'union' && root.members[cursor.zigzag()]?.kind !== 'record') {
            for (const column of fields) column.null();
          } else read(cursor, fields);
          offsets?.int64(offset, Math.floor(offset / 2 ** 32));
          if (batch.added(1, cursor.position - start)) yield batch.finish();
        }
        if (cursor.remaining > 0) throw corrupt('a block has more bytes than its records');
      }
      yield batch.finish();
    }
    return { types, batches: batches(), skipsRows: false };
  },

  async encode(file, columns, { schema, compression, withStatistics }) {
    const [root, fields] = [parseSchema(schema), rowFieldsOf(schema)];
    const metadata = { 'avro.schema': schema, 'writer.time.zone': 'UTC', 'writer.proleptic': 'true' };
    const writeBlock = await startBlocks(file, metadata, compression);
    const summaries = withStatistics ? columns.map((column) => new ColumnSummary(column)) : [];
    let [sink, rowCount] = [new ByteSink(), 0];
    const flush = () => {
      if (rowCount > 0) writeBlock(rowCount, sink.contents());
      [sink, rowCount] = [new ByteSink(), 0];
    };
    return {
      write(batch) {
        const write = recordWriter(
          fields,
          batch.columns.map((vector, i) => new ColumnWalker(vector, at(columns, i).type)),
        );
        for (let row = 0; row < batch.rowCount; row++) {
          if (root.kind === 'union') sink.zigzag(root.members.findIndex(({ kind }) => kind === 'record'));
          write(sink);
          rowCount++;
          if (sink.length >= BLOCK_BYTES) flush();
        }
        summaries.forEach((summary, i) => summary.add(at(batch.columns, i)));
      },
      finish() {
        flush();
        return summaries.flatMap((summary) => summary.result());
      },
    };
  },
};
