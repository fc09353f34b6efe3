import { invalid } from '../../../core/errors.js';
import { isPrimitive, typeName, type HiveType } from '../../../core/data/types.js';
import { isPartitionType } from '../format/partition-paths.js';
import { Key } from '../format/table-config.js';
import { isSynced } from '../scan/view.js';
import type { HudiTable } from '../table.js';

export const isKeyType = (type: HiveType): boolean => isPrimitive(type) && type.kind !== 'binary';

/** What a write by Skep would leave inconsistent. */
function obstacle(table: HudiTable): string | undefined {
  const { config, columns, partitionColumns } = table;
  const text = (key: string) => config.properties.get(key) ?? '';
  if (config.isMergeOnRead) return 'it is a merge-on-read table';
  if (text('hoodie.table.metadata.partitions') || text('hoodie.table.metadata.partitions.inflight'))
    return 'it has a metadata table, which Skep does not maintain, so other engines would miss the commit';
  if (text('hoodie.populate.meta.fields').toLowerCase() === 'false') return 'its meta columns are not filled';
  if (config.flag('hoodie.table.cdc.enabled')) return 'it records its changes in CDC files';
  if (config.flag(Key.dropsPartitionColumns)) return 'its files leave the partition columns out';
  if (!config.hasPlainPartitions) return `its keys and partitions are made by ${config.keyGenerator}`;
  if (config.mergeRule === 'custom') return 'it merges rows by a rule of its own';
  if (/bucket/i.test(table.entry.properties.get('hoodie.index.type') ?? text('hoodie.index.type')))
    return 'it has a bucket index';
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
  if (reason) throw invalid(`The Hudi table ${table.name} is read-only: ${reason}.`);
  table.options.check();
}

/** Files of a bucket index are named by their bucket, and the table need not say elsewhere that it has one. */
export function checkUnbucketed({ name }: HudiTable, groups: readonly { readonly fileId: string }[]): void {
  if (groups.length > 0 && groups.every(({ fileId }) => /^0000\d{4}-/.test(fileId)))
    throw invalid(`The Hudi table ${name} is read-only: it has a bucket index.`);
}
