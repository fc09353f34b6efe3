// Finds where the rows with some partition values are, or are to go.
import { newPartition, requirePartitions } from '../../catalog/partitions.js';
import { collect } from '../../core/lists.js';
import type { Partition, Table } from '../../spi/catalog.js';
import type { TableOrPartition } from '../../spi/native-tables.js';
import { partitionName } from '../../spi/partition-values.js';
import type { PartitionFilter } from '../../spi/table-definition.js';
import type { NativeStore } from './store.js';

export const findPartition = (
  table: Table,
  values: readonly string[],
  { catalog }: NativeStore,
): Promise<Partition | undefined> => catalog.partition(table, partitionName(values, table.partitionColumns));

/** A partition that the table does not have yet, in a directory of its own. */
export async function placedPartition(
  table: Table,
  values: readonly string[],
  { catalog }: NativeStore,
): Promise<Partition> {
  return newPartition(
    table,
    values,
    await catalog.directories.forPartition(table, partitionName(values, table.partitionColumns)),
  );
}

/** The table itself, or a partition that may be new. */
export async function partFor(table: Table, values: readonly string[], store: NativeStore): Promise<TableOrPartition> {
  if (values.length === 0) return table;
  return (await findPartition(table, values, store)) ?? placedPartition(table, values, store);
}

/** With no conditions, all of the table. */
export async function selectParts(
  table: Table,
  filter: PartitionFilter,
  { catalog }: NativeStore,
): Promise<TableOrPartition[]> {
  if (filter.length > 0) return requirePartitions(table, filter, catalog);
  return table.partitionColumns.length > 0 ? collect(catalog.partitions(table)) : [table];
}
