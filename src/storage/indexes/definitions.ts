// An index's table, and how it follows the table that it indexes.
import { describeUse } from '../../catalog/ownership.js';
import { partitionPages } from '../../catalog/partitions.js';
import { isPrimitive, isTimestamp, sameType, typeName } from '../../core/data/types.js';
import { ddlError } from '../../core/errors.js';
import type { TableName } from '../../core/names.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { classify } from '../../formats/hive-formats.js';
import { isWithin, pathOf } from '../../fs/location.js';
import { type Column, type IndexTable, nameOf, type Partition, type Table } from '../../spi/catalog.js';
import { storageOf } from '../../spi/native-tables.js';
import type { PartitionFilter } from '../../spi/table-definition.js';
import { dropPartitions } from '../native/partitions.js';
import { truncateTable } from '../native/lifecycle.js';
import type { NativeStore } from '../native/store.js';
import { BUCKET_NAME, OFFSETS } from './plans.js';

/** As in Hive, the keys are in the order of the base table. */
export function indexColumns(base: Table, keys: readonly string[]): Column[] {
  for (const key of keys) {
    const column = base.columns.find(({ name }) => name === key);
    const isPartition = base.partitionColumns.some(({ name }) => name === key);
    if (isPartition) throw ddlError(`The partition column ${key} cannot be indexed, and needs no index`);
    if (!column) throw ddlError(`Check the index columns, they should appear in the table being indexed: ${key}`);
    if (!isPrimitive(column.type))
      throw ddlError(`The column ${key} cannot be indexed: it is ${typeName(column.type)}`);
  }
  return [...base.columns.filter(({ name }) => keys.includes(name)), BUCKET_NAME, OFFSETS];
}

export const keyColumnsOf = (index: Table): readonly Column[] => index.columns.slice(0, -2);

/** Text loses a key that holds a delimiter, and ORC some timestamps, so a lookup in those could miss rows. */
export function keepsEveryKey(index: Table): boolean {
  const { container } = classify(storageOf(index));
  return container === 'parquet' || (container === 'orc' && !index.columns.some(({ type }) => isTimestamp(type)));
}

/** A rebuild replaces all that is in the index's directory, and no table may take the entries for its rows. */
export async function checkNewIndex(
  { location, index }: IndexTable,
  { catalog, fileStore }: NativeStore,
): Promise<void> {
  const base = await catalog.tableById(index.baseId);
  const use = await catalog.ownership.findUse(location);
  if (use?.table.id === index.baseId || (base && isWithin(pathOf(location), pathOf(base.location))))
    throw ddlError(`The index cannot be in ${location}, which is in its table. Give it a LOCATION.`);
  if (use || (await fileStore.list(location)).length > 0)
    throw ddlError(
      `The index cannot be in ${location}, which is in use${use ? ` by ${describeUse(use)}` : ''}. Give it an empty LOCATION.`,
    );
}

/** Drops those of an index's partitions that pass a filter and that its table does not have. Without a table, all of them. */
async function dropSurplus(
  index: Table,
  filters: readonly PartitionFilter[],
  base: Table | undefined,
  store: NativeStore,
): Promise<void> {
  const { catalog } = store;
  const surplus = async (current: Table) => {
    const found = new Map<string, Partition>();
    for (const filter of filters)
      for await (const page of partitionPages(current, filter, catalog))
        for (const each of page) if (!base || !(await catalog.partition(base, each.name))) found.set(each.name, each);
    await new Pacer().forEach(found.keys(), (name) => catalog.indexStamps.put(index, name, []));
    return found;
  };
  if (index.partitionColumns.length > 0) await dropPartitions(index, surplus, store);
}

/** Drops what an index has, within `filter`, for partitions that its table no longer has. */
export const followPartitions = (
  index: Table,
  base: Table,
  filter: PartitionFilter,
  store: NativeStore,
): Promise<void> => dropSurplus(index, [filter], base, store);

/** Other changes need no following, since they only make the index stale. */
export async function followDrop(
  base: Table,
  { filters }: { readonly filters: readonly PartitionFilter[] },
  store: NativeStore,
): Promise<void> {
  for (const index of await store.catalog.indexesOf(base))
    await dropSurplus(index, areAlike(index.partitionColumns, base.partitionColumns) ? filters : [[]], base, store);
}

/** An index is in the database of its table. */
export async function checkIndexesStay(base: Table, to: TableName, { catalog }: NativeStore): Promise<void> {
  const [other] = to.database === base.database ? [] : await catalog.indexesOf(base);
  if (other)
    throw ddlError(`Cannot move ${nameOf(base)} to another database while it has the index ${other.index.name}`);
}

const areAlike = (a: readonly Column[], b: readonly Column[]) =>
  a.length === b.length && a.every(({ name, type }, i) => name === b[i]?.name && sameType(type, b[i].type));

/** The index with the columns that its table now calls for. It is emptied if those are not the ones it had. */
export async function withColumnsOf(base: Table, index: IndexTable, store: NativeStore): Promise<IndexTable> {
  const shape = { columns: indexColumns(base, index.index.columns), partitionColumns: base.partitionColumns };
  if (areAlike(shape.columns, index.columns) && areAlike(shape.partitionColumns, index.partitionColumns)) return index;
  await dropSurplus(index, [[]], undefined, store);
  await truncateTable(index, [], true, store);
  await store.redefine(index, (current) => ({ ...current, ...shape }));
  return { ...index, ...shape };
}
