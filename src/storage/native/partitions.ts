// Adding, dropping and moving partitions.
import { newPartition, partitionExists, partitionsToAdd, requirePartitions } from '../../catalog/partitions.js';
import { typeName } from '../../core/data/types.js';
import { semanticError, unsupported } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { removeEmptyParents } from '../../fs/durable.js';
import { locationOf, parentOf, pathOf } from '../../fs/location.js';
import { supports } from '../../fs/schemes.js';
import { isTemporary, ownsFiles, type Column, type Partition, type Table } from '../../spi/catalog.js';
import type { LocationUse } from '../../spi/metastore.js';
import { filterOf, keyTexts, partitionIndex, type PartitionKey } from '../../spi/partition-values.js';
import { UNKNOWN_AMOUNTS } from '../../spi/scan.js';
import { amountsOf, withAmounts } from '../../spi/statistics.js';
import type { PartitionAddition } from '../../spi/table-definition.js';
import { discardDirectories, moveDirectory } from './directory-steps.js';
import type { EntryChange } from './entry-changes.js';
import { usableDirectory } from './lifecycle.js';
import { findPartition, placedPartition } from './partition-lookup.js';
import { matchesOf, refusePattern } from './sources.js';
import type { NativeStore } from './store.js';
import type { Transaction } from './transaction.js';

const PARTITION_NOT_PREFIX = 10234;
const INCOMPATIBLE_SCHEMA = 10235;

/** With the statistics of the files that its directory has. */
export async function withListedAmounts(partition: Partition, store: NativeStore): Promise<Partition> {
  const files = await store.dataFiles(partition.location);
  return { ...partition, properties: withAmounts(partition.properties, amountsOf(files)) };
}

/** A relative location is below the table's. */
const resolved = (table: Table, location: string) =>
  /^(\/|[a-z][a-z\d+.-]+:\/)/i.test(location) ? location : `${table.location}/${location}`;

export function addPartitions(
  table: Table,
  additions: readonly PartitionAddition[],
  ifNotExists: boolean,
  store: NativeStore,
): Promise<void> {
  return store.change(table, async (current, transaction) => {
    const pacer = new Pacer();
    const added = await partitionsToAdd(current, additions, ifNotExists, store.catalog);
    await transaction.lock(
      added.flatMap(({ location }) => (location === undefined ? [] : resolved(current, location))),
    );
    const put = await pacer.mapConcurrently(added, async ({ name, values, location }) => {
      const given =
        location === undefined
          ? await store.catalog.directories.forPartition(current, name, { attaches: true })
          : resolved(current, location);
      const directory = await usableDirectory(current, given, store);
      const partition = newPartition(current, values, locationOf(directory));
      if (await matchesOf(current, directory, store)) return partition;
      transaction.makeDirectory(directory);
      return withListedAmounts(partition, store);
    });
    await store.catalog.foreignTables.checkAbove(put.map(({ location }) => location));
    return { put };
  });
}

export function redefinePartitions(
  table: Table,
  key: PartitionKey,
  change: (partition: Partition, table: Table) => Partition,
  store: NativeStore,
): Promise<void> {
  return store.change(table, async (current) => {
    const partitions = await requirePartitions(current, filterOf(key), store.catalog);
    return { put: await new Pacer().map(partitions, (partition) => change(partition, current)) };
  });
}

export function setPartitionLocation(
  table: Table,
  key: PartitionKey,
  location: string,
  store: NativeStore,
): Promise<void> {
  keyTexts(table, key);
  return store.change(table, async (current, transaction) => {
    await transaction.lock([location]);
    const moved = { location: locationOf(await usableDirectory(current, location, store)) };
    await store.catalog.foreignTables.checkLocation(moved.location);
    const partitions = await requirePartitions(current, filterOf(key), store.catalog);
    const left = ownsFiles(current) ? partitions.map((each) => each.location) : [];
    await store.catalog.droppedFiles.record(left, { isDeleted: true });
    return {
      put: partitions.map((each) => ({ ...each, ...moved, properties: withAmounts(each.properties, UNKNOWN_AMOUNTS) })),
    };
  });
}

/** Removes the directories of higher partition levels that the partitions which are gone have left empty. */
async function removeEmptyLevels(table: Table, gone: readonly Partition[], { catalog }: NativeStore): Promise<void> {
  const root = pathOf(table.location);
  const nested = await new Pacer().filter(gone, ({ location }) => parentOf(pathOf(location)) !== root);
  if (nested.length === 0 || !supports(root, 'direct-access')) return;
  await catalog.pathLocks.run([root], async () => {
    for (const { location } of nested) await removeEmptyParents(pathOf(location), root);
  });
}

/** Drops the partitions that `choose` gives by name, with their directories if the table owns them. */
export async function dropPartitions(
  table: Table,
  choose: (current: Table) => Promise<ReadonlyMap<string, Partition>>,
  store: NativeStore,
): Promise<void> {
  let drop: Partition[] = [];
  await store.change(table, async (current, transaction) => {
    const chosen = await choose(current);
    drop = [...chosen.values()];
    if (drop.length === 0) return undefined;
    if (ownsFiles(current)) {
      const goes = (use: LocationUse) => use.table.id === current.id && chosen.has(use.partition ?? '');
      const locations = drop.map(({ location }) => location);
      await store.catalog.foreignTables.checkPartitions(locations);
      await discardDirectories(locations, { table: current, goes }, transaction, store);
    }
    return { drop };
  });
  if (ownsFiles(table)) await removeEmptyLevels(table, drop, store);
}

/** Whether a use is none but that of the partition. */
const isOnly =
  (table: Table, { name }: Partition) =>
  (use: LocationUse) =>
    use.table.id === table.id && use.partition === name;

/** A partition as it will be under another name or in another table, in that name's directory. */
async function transferred(
  partition: Partition,
  target: Table,
  values: readonly string[],
  store: NativeStore,
): Promise<Partition> {
  const { name, location } = await placedPartition(target, values, store);
  if (await findPartition(target, values, store)) throw partitionExists(target, { name });
  return { ...partition, name, values, location };
}

/** The directory of a managed table's partition moves with its name, unless something else uses it or the new one. */
export async function renamePartition(
  table: Table,
  from: PartitionKey,
  to: PartitionKey,
  store: NativeStore,
): Promise<void> {
  const { catalog } = store;
  let drop: Partition[] = [];
  await store.change(table, async (current, transaction) => {
    const old =
      (await findPartition(current, keyTexts(current, from), store)) ??
      at(await requirePartitions(current, filterOf(from), catalog), 0);
    const renamed = await transferred(old, current, keyTexts(current, to), store);
    await transaction.lock([old.location]);
    drop = [old];
    const moves =
      !current.isExternal &&
      (await catalog.ownership.isRemovable(old.location, isOnly(current, old))) &&
      !(await catalog.ownership.findUse(renamed.location));
    if (moves)
      await moveDirectory(
        { from: pathOf(old.location), to: pathOf(renamed.location), table: current },
        transaction,
        store,
      );
    return { drop, put: [moves ? renamed : { ...renamed, location: old.location }] };
  });
  if (!table.isExternal) await removeEmptyLevels(table, drop, store);
}

const signature = (columns: readonly Column[]) =>
  JSON.stringify(columns.map(({ name, type }) => [name, typeName(type)]));

/** Moves the partitions whose leading values are `key` from one table to another. */
export async function exchangePartitions(from: Table, to: Table, key: PartitionKey, store: NativeStore): Promise<void> {
  const { catalog } = store;
  if (isTemporary(from) !== isTemporary(to))
    throw unsupported('Exchanging partitions between a temporary and a lasting table');
  let old: Partition[] = [];
  const plan = async (target: Table, transaction: Transaction): Promise<EntryChange> => {
    const source = await catalog.current(from);
    if (
      signature(source.columns) !== signature(target.columns) ||
      signature(source.partitionColumns) !== signature(target.partitionColumns)
    )
      throw semanticError(
        INCOMPATIBLE_SCHEMA,
        'Tables have incompatible schemas and their partitions cannot be exchanged.',
      );
    if ([...key.keys()].some((column) => partitionIndex(source, column) >= key.size))
      throw semanticError(
        PARTITION_NOT_PREFIX,
        'Partition values specified are not continuous: a subpartition value is specified without its parent',
      );
    old = await requirePartitions(source, filterOf(key), catalog);
    await transaction.lock(old.map(({ location }) => location));
    const move = async (partition: Partition) => {
      await refusePattern(source, partition.location, store);
      const moved = await transferred(partition, target, partition.values, store);
      const [here, there] = [pathOf(partition.location), pathOf(moved.location)];
      await catalog.ownership.checkMovable(here, isOnly(source, partition));
      await moveDirectory({ from: here, to: there, table: source }, transaction, store);
      return moved;
    };
    return { put: await new Pacer().mapConcurrently(old, move, 1), takenFrom: { table: source, partitions: old } };
  };
  await store.change(to, plan, from);
  await removeEmptyLevels(from, old, store);
}
