import { invalid, type HiveError } from '../../../core/errors.js';
import { isPrimitive, typeName, type HiveType } from '../../../core/data/types.js';
import { isPartitionType } from '../format/partition-paths.js';
import { Key } from '../format/table-config.js';
import { isSynced } from '../scan/view.js';
import type { HudiTable } from '../table.js';

export const isKeyType = (type: HiveType): boolean => isPrimitive(type) && type.kind !== 'binary';

export const readOnly = ({ name }: HudiTable, reason: string): HiveError =>
  invalid(`The Hudi table ${name} is read-only: ${reason}.`);

/** What a write by Skep would leave inconsistent. */
function obstacle(table: HudiTable): string | undefined {
  const { config, options, columns, partitionColumns } = table;
  const text = (key: string) => config.properties.get(key) ?? '';
  if (config.isMergeOnRead) return 'it is a merge-on-read table';
  if (text('hoodie.table.metadata.partitions') || text('hoodie.table.metadata.partitions.inflight'))
    return 'it has a metadata table, which Skep does not maintain, so other engines would miss the commit';
  if (text('hoodie.populate.meta.fields').toLowerCase() === 'false') return 'its meta columns are not filled';
  if (config.flag('hoodie.table.cdc.enabled')) return 'it records its changes in CDC files';
  if (config.flag(Key.dropsPartitionColumns)) return 'its files leave the partition columns out';
  if (!config.hasPlainPartitions) return `its keys and partitions are made by ${config.keyGenerator}`;
  if (config.mergeRule === 'custom') return 'it merges rows by a rule of its own';
  if (options.text('deleteField')) return `it marks deleted rows in its column ${options.text('deleteField')}`;
  const index = options.text('indexType') ?? '';
  if (/bucket/i.test(index)) return 'it has a bucket index';
  if (/^(global_|record_index$)/i.test(index) && partitionColumns.length > 0)
    return `its index, ${index}, keeps a key unique across partitions`;
  const named = [...config.keyFields, ...config.orderingFields, ...config.partitionFields];
  const stray = named.find((name) => !table.columnsNamed([name]).some(({ type }) => isKeyType(type)));
  if (stray !== undefined) return `its key, precombine or partition field ${stray} is not a primitive column`;
  const odd = partitionColumns.find(({ type }) => !isPartitionType(type));
  if (odd) return `it is partitioned by a column of the type ${typeName(odd.type)}`;
  const foreign = columns.find(({ isWritable }) => !isWritable);
  return foreign && `Skep cannot write the Avro type of its column ${foreign.name}`;
}

export function checkWritable(table: HudiTable): void {
  const reason = isSynced(table.entry)
    ? 'it was declared with an INPUTFORMAT. Declare its location STORED BY HUDI to write to it'
    : obstacle(table);
  if (reason) throw readOnly(table, reason);
  table.options.check();
}

/** Files of a bucket index are named by their bucket, and the table need not say elsewhere that it has one. */
export function checkUnbucketed(table: HudiTable, groups: readonly { readonly fileId: string }[]): void {
  if (groups.length > 0 && groups.every(({ fileId }) => /^0000\d{4}-/.test(fileId)))
    throw readOnly(table, 'it has a bucket index');
}
