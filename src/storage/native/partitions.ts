// Adding, dropping and moving partitions.
import { ddlError, invalid, semanticError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { typeName } from '../../core/data/types.js';
import { removeEmptyParents } from '../../fs/durable.js';
import { isRemote, locationOf, pathOf } from '../../fs/location.js';
import type { Column, LocationUse, Partition, Table } from '../../spi/catalog.js';
import type { PartitionFilter } from '../../spi/table-definition.js';
import {
  filterOf,
  findPartition,
  keyTexts,
  matchingPartitions,
  newPartition,
  partitionIndex,
  requirePartitions,
  type PartitionKey,
} from './holders.js';
import { usableDirectory } from './lifecycle.js';
import { discardDirectories, moveDirectory, ownsFiles, usesUnder } from './ownership.js';
import { amountsOf, withAmounts } from './statistics.js';
import { nameOf, type NativeStore } from './store.js';
import type { Transaction } from './transaction.js';

const PARTITION_NOT_PREFIX = 10234;
const INCOMPATIBLE_SCHEMA = 10235;

const partitionExists = (table: Table, { name }: Partition) =>
  ddlError(`AlreadyExistsException(message:Partition already exists: ${name} of ${nameOf(table)})`);

export function requirePartitioned(table: Table): void {
  if (table.partitionColumns.length === 0) throw invalid(`Table ${nameOf(table)} is not a partitioned table`);
}

/** With the statistics of the files that its directory has. */
export async function withListedAmounts(partition: Partition, store: NativeStore): Promise<Partition> {
  const files = await store.dataFiles(partition.location);
  return { ...partition, properties: withAmounts(partition.properties, amountsOf(files)) };
}

export interface PartitionAddition {
  readonly key: PartitionKey;
  /** A relative one is below the table's. */
  readonly location?: string | undefined;
}

function placed(table: Table, { key, location }: PartitionAddition, store: NativeStore): Partition {
  const partition = newPartition(table, keyTexts(table, key));
  if (table.view && location !== undefined) throw invalid('LOCATION clause illegal for view partition');
  if (table.view) return partition;
  const isRelative = location !== undefined && !/^(\/|[a-z][a-z\d+.-]+:\/)/i.test(location);
  const given = isRelative ? `${table.location}/${location}` : (location ?? partition.location);
  return { ...partition, location: locationOf(usableDirectory(table, given, store)) };
}

export function addPartitions(
  table: Table,
  additions: readonly PartitionAddition[],
  ifNotExists: boolean,
  store: NativeStore,
): Promise<void> {
  return store.change(table, async (current, transaction) => {
    const added = new Map<string, Partition>();
    for (const partition of additions.map((addition) => placed(current, addition, store))) {
      if (!added.has(partition.name) && !store.catalog.partition(current, partition.name))
        added.set(partition.name, partition);
      else if (!ifNotExists) throw partitionExists(current, partition);
    }
    const partitions = await mapConcurrently([...added.values()], async (partition) => {
      if (current.view) return partition;
      transaction.makeDirectory(pathOf(partition.location));
      return withListedAmounts(partition, store);
    });
    return () => store.catalog.putPartitions(current, partitions);
  });
}

/** Removes the directories of higher partition levels that the partitions which are gone have left empty. */
function tidy(table: Table, gone: readonly Partition[], store: NativeStore): Promise<void> {
  return store.inTurn(async () => {
    if (table.view || table.partitionColumns.length < 2 || isRemote(table.location)) return;
    for (const { location } of gone) await removeEmptyParents(pathOf(location), pathOf(table.location));
  });
}

export async function dropPartitions(
  table: Table,
  filters: readonly PartitionFilter[],
  ifExists: boolean,
  store: NativeStore,
): Promise<void> {
  requirePartitioned(table);
  let dropped: Partition[] = [];
  await store.change(table, async (current, transaction) => {
    dropped = filters.flatMap((filter) => (ifExists ? matchingPartitions : requirePartitions)(current, filter, store));
    const names = new Set(dropped.map(({ name }) => name));
    if (!current.view && ownsFiles(current)) {
      const goes = (use: LocationUse) => use.table.id === current.id && names.has(use.partition ?? '');
      await discardDirectories(
        dropped.map(({ location }) => location),
        { table: current, goes },
        transaction,
        store,
      );
    }
    return () => store.catalog.dropPartitions(current, [...names]);
  });
  if (ownsFiles(table)) await tidy(table, dropped, store);
}

interface Transfer {
  readonly source: Table;
  readonly target: Table;
  readonly partition: Partition;
  readonly values: readonly string[];
  readonly movesFiles: boolean;
}

/** Plans a partition's move to another name or table, and returns it as it will be. */
async function transfer(
  { source, target, partition, values, movesFiles }: Transfer,
  transaction: Transaction,
  store: NativeStore,
): Promise<Partition> {
  const { name, location } = newPartition(target, values);
  if (findPartition(target, values, store)) throw partitionExists(target, { ...partition, name });
  if (!movesFiles) return { ...partition, name, values };
  const isOther = (use: LocationUse) => use.table.id === source.id && use.partition !== partition.name;
  if (usesUnder(pathOf(partition.location), store).some(isOther))
    throw ddlError(`The partition ${partition.name} shares its directory, so it cannot be moved`);
  await moveDirectory({ from: pathOf(partition.location), to: pathOf(location), table: source }, transaction, store);
  return { ...partition, name, values, location };
}

export async function renamePartition(
  table: Table,
  from: PartitionKey,
  to: PartitionKey,
  store: NativeStore,
): Promise<void> {
  let old: Partition[] = [];
  await store.change(table, async (current, transaction) => {
    const exact = findPartition(current, keyTexts(current, from), store);
    old = exact ? [exact] : requirePartitions(current, filterOf(from), store).slice(0, 1);
    const [values, movesFiles] = [keyTexts(current, to), current.kind === 'managed'];
    const renamed = await mapConcurrently(
      old,
      (partition) => transfer({ source: current, target: current, partition, values, movesFiles }, transaction, store),
      1,
    );
    return () => {
      store.catalog.dropPartitions(
        current,
        old.map(({ name }) => name),
      );
      store.catalog.putPartitions(current, renamed);
    };
  });
  if (table.kind === 'managed') await tidy(table, old, store);
}

const signature = (columns: readonly Column[]) =>
  JSON.stringify(columns.map(({ name, type }) => [name, typeName(type)]));

/** Moves the partitions whose leading values are `key` from one table to another. */
export async function exchangePartitions(from: Table, to: Table, key: PartitionKey, store: NativeStore): Promise<void> {
  let old: Partition[] = [];
  await store.change(to, async (target, transaction) => {
    const source = store.current(from);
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
    old = requirePartitions(source, filterOf(key), store);
    const moved = await mapConcurrently(
      old,
      (partition) =>
        transfer({ source, target, partition, values: partition.values, movesFiles: true }, transaction, store),
      1,
    );
    return () => {
      store.catalog.dropPartitions(
        source,
        old.map(({ name }) => name),
      );
      store.catalog.putPartitions(target, moved);
    };
  });
  await tidy(from, old, store);
}
