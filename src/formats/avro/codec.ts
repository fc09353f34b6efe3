// Avro data files, as Hive and Iceberg use them.
import { BIGINT } from '../../core/data/types.js';
import { corrupt, type Codec } from '../codec.js';
import { BatchBuilder } from '../rows/builder.js';
import { Cursor } from '../rows/cursor.js';
import { isLegacyZone, isProleptic, writerZone } from '../writer-zones.js';
import { openBlocks } from './blocks.js';
import { rowFieldsOf, type AvroFieldIds } from './hive-types.js';
import type { Clock } from './read-primitives.js';
import { Resolver } from './read-values.js';
import { parseSchema } from './schema.js';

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

function clockOf(metadata: ReadonlyMap<string, string>, options: AvroReadOptions): Clock {
  if ('fieldIds' in options) return { offsetAt: () => 0, isHybrid: false };
  const zone = metadata.get('writer.time.zone') ?? options.timeZone;
  return {
    offsetAt: writerZone(zone, isLegacyZone(metadata) ?? options.isLegacyZone),
    isHybrid: !(isProleptic(metadata, 'writer.proleptic') ?? options.isProleptic),
  };
}

export const codec: Codec<AvroReadOptions> = {
  segments: async (file) => (await openBlocks(file, { start: 0, end: file.size })).segments,

  async decode(file, { columns: wanted, range }, options) {
    const offsetPlace = 'fieldIds' in options ? -1 : wanted.findIndex(({ name }) => name === options.offsetColumn);
    const columns = wanted.filter((_, i) => i !== offsetPlace);
    const { metadata, blocks } = await openBlocks(file, range);
    const stored = rowFieldsOf(metadata.get('avro.schema') ?? '');
    const root = parseSchema(metadata.get('avro.schema') ?? '');
    const rowMembers = root.kind === 'union' ? root.members : undefined;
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
    /** Stops when the batch is full, and gives the number of records that are left. */
    function readRecords(cursor: Cursor, count: number, offset: number): number {
      for (; count > 0 && !batch.isFull; count--) {
        const start = cursor.position;
        if (rowMembers && rowMembers[cursor.zigzag()]?.kind !== 'record') {
          for (const column of fields) column.null();
        } else read(cursor, fields);
        offsets?.int64(offset, Math.floor(offset / 2 ** 32));
        batch.added(1, cursor.position - start);
      }
      return count;
    }
    function* batches() {
      let isFirst = true;
      for (const { offset, firstRow, rowCount, bytes } of blocks) {
        if (isFirst) [batch.firstRow, isFirst] = [firstRow, false];
        const cursor = new Cursor(bytes);
        for (let left = rowCount; left > 0;) {
          left = readRecords(cursor, left, offset);
          if (batch.isFull) yield batch.finish();
        }
        if (cursor.remaining > 0) throw corrupt('a block has more bytes than its records');
      }
      yield batch.finish();
    }
    return { types, batches: batches(), skipsRows: false };
  },
};
