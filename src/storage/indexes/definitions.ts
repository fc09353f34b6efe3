// An index's table, and how it follows the table that it indexes.
import { ddlError } from '../../core/errors.js';
import { isPrimitive, isTimestamp, sameType, typeName } from '../../core/data/types.js';
import { classify } from '../../formats/hive-formats.js';
import type { Column, IndexTable, Table } from '../../spi/catalog.js';
import type { TableChange } from '../../spi/table-definition.js';
import { renamer } from '../native/alter-columns.js';
import { storageOf } from '../native/layouts.js';
import { dropTable, truncateTable } from '../native/lifecycle.js';
import { discardDirectories } from '../native/ownership.js';
import { nameOf, type NativeStore } from '../native/store.js';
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

export function refuseIndexTable(table: Table, verb: string): void {
  if (!table.index) return;
  const instead = 'Use ALTER INDEX or DROP INDEX.';
  throw ddlError(`Cannot ${verb} ${nameOf(table)}, which is the table of the index ${table.index.name}. ${instead}`);
}

/** Drops the partitions of an index that fail `stays`. */
async function keepPartitions(index: Table, stays: (name: string) => boolean, store: NativeStore): Promise<void> {
  const { catalog } = store;
  if (catalog.partitions(index).every(({ name }) => stays(name))) return;
  await store.change(index, async (table, transaction) => {
    const gone = catalog.partitions(table).filter(({ name }) => !stays(name));
    const locations = gone.map(({ location }) => location);
    await discardDirectories(locations, { table, goes: (use) => use.table.id === table.id }, transaction, store);
    return () =>
      catalog.dropPartitions(
        table,
        gone.map(({ name }) => name),
      );
  });
}

/** Drops what an index has for partitions that its table no longer has. */
export const followPartitions = (index: Table, base: Table, store: NativeStore): Promise<void> =>
  keepPartitions(index, (name) => store.catalog.partition(base, name) !== undefined, store);

/** An index is in the database of its table. */
export function checkChange(base: Table, change: TableChange, { catalog }: NativeStore): void {
  const [other] = change.kind === 'rename' && change.database !== base.database ? catalog.indexesOf(base) : [];
  if (other)
    throw ddlError(`Cannot move ${nameOf(base)} to another database while it has the index ${other.index.name}`);
}

/** Other changes need no following, since they only make the index stale. */
export async function followChange(base: Table, change: TableChange, store: NativeStore): Promise<void> {
  for (const table of store.catalog.indexesOf(base)) {
    if (change.kind === 'drop-partitions') await followPartitions(table, base, store);
    if (change.kind !== 'change-column') continue;
    // The index's table keeps the column's old name until the next rebuild.
    const index = { ...table.index, columns: table.index.columns.map(renamer(change)) };
    store.catalog.updateTable(table, (current) => ({ ...current, index }));
  }
}

const areAlike = (a: readonly Column[], b: readonly Column[]) =>
  a.length === b.length && a.every(({ name, type }, i) => name === b[i]?.name && sameType(type, b[i].type));

/** The index with the columns that its table now calls for. It is emptied if those are not the ones it had. */
export async function withColumnsOf(base: Table, index: IndexTable, store: NativeStore): Promise<IndexTable> {
  const shape = { columns: indexColumns(base, index.index.columns), partitionColumns: base.partitionColumns };
  if (areAlike(shape.columns, index.columns) && areAlike(shape.partitionColumns, index.partitionColumns)) return index;
  await keepPartitions(index, () => false, store);
  await truncateTable(index, [], true, store);
  await store.redefine(index, (current) => ({ ...current, ...shape }));
  return { ...index, ...shape };
}

/** An index goes after its table, so a crash can come between the two. */
export async function dropOrphanedIndexes(store: NativeStore): Promise<void> {
  for (const index of store.catalog.orphanedIndexes()) await dropTable(index, store);
}
