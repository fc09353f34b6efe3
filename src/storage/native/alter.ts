// The changes that every table format has, for native tables.
import {
  checkCompatible,
  renamedColumnOf,
  renamer,
  withColumnChange,
  withConstraintsAfter,
} from '../../catalog/column-changes.js';
import { partitionsToDrop } from '../../catalog/partitions.js';
import { withPropertyChange } from '../../catalog/properties.js';
import { ddlError, invalid, unsupported } from '../../core/errors.js';
import { at, collect } from '../../core/lists.js';
import { fullName, type TableName } from '../../core/names.js';
import type { Settings } from '../../core/settings/settings.js';
import { isWithin, locationOf, pathOf, rebased } from '../../fs/location.js';
import { supports } from '../../fs/schemes.js';
import { type Column, isSet, type Partition, type Table } from '../../spi/catalog.js';
import { DEFAULT_PARTITION, partitionIndex, partitionValue } from '../../spi/partition-values.js';
import { UNKNOWN_AMOUNTS } from '../../spi/scan.js';
import { touched, withAmounts } from '../../spi/statistics.js';
import type { ColumnChange, PropertyChange, TableChange } from '../../spi/table-definition.js';
import { moveDirectory } from './directory-steps.js';
import type { EntryChange } from './entry-changes.js';
import { formatColumns } from './layouts.js';
import { usableDirectory } from './lifecycle.js';
import { dropPartitions } from './partitions.js';
import type { NativeStore } from './store.js';

function alterColumns(table: Table, change: ColumnChange, settings: Settings, store: NativeStore): Promise<void> {
  return store.change(table, async (current) => {
    const declared = withColumnChange(current, change, current);
    const { buckets, properties } = declared;
    const columns = await formatColumns(declared, store.fileStore);
    checkCompatible(current.columns, columns, settings);
    const skew = current.skew && { ...current.skew, columns: current.skew.columns.map(renamer(change)) };
    const isBucketedAlike = (own: unknown) => JSON.stringify(own) === JSON.stringify(current.buckets);
    const rewrite = (partition: Partition) => ({
      ...partition,
      columns,
      buckets: isBucketedAlike(partition.buckets) ? buckets : undefined,
    });
    return {
      table: (latest) => withConstraintsAfter({ ...latest, columns, buckets, skew, properties }, change),
      renamedColumn: renamedColumnOf(change),
      ...(change.cascade && { rewrite }),
    };
  });
}

export function retypePartitionColumn(table: Table, column: Column, store: NativeStore): Promise<void> {
  return store.change(table, (current) => {
    const index = partitionIndex(current, column.name);
    const partitionColumns = current.partitionColumns.with(index, {
      ...column,
      comment: column.comment ?? at(current.partitionColumns, index).comment,
    });
    return {
      table: (latest) => ({ ...latest, partitionColumns }),
      // The metastore indexes partitions by their values in the columns' types.
      rewrite(partition) {
        const text = at(partition.values, index);
        if (text === DEFAULT_PARTITION || partitionValue(text, column.type) !== null) return partition;
        throw invalid(`The partition ${partition.name} cannot be converted to the new type of ${column.name}`);
      },
    };
  });
}

export function renameTable(
  table: Table,
  { database, name }: TableName,
  usual: { readonly from: string; readonly to: string },
  store: NativeStore,
): Promise<void> {
  const { catalog } = store;
  const renamed = (latest: Table) => ({ ...latest, database, name });
  return store.change(table, async (current, transaction): Promise<EntryChange> => {
    if (await catalog.named({ database, name }))
      throw ddlError(`Unable to alter table. new table ${fullName({ database, name })} already exists`);
    if (current.isExternal || current.location !== usual.from || usual.to === usual.from) return { table: renamed };
    const [from, to] = [pathOf(usual.from), pathOf(usual.to)];
    await transaction.lock([to]);
    const moves =
      (await catalog.ownership.isRemovable(from, (use) => use.table.id === current.id)) &&
      !(await catalog.ownership.findUse(to)) &&
      (await catalog.directories.isFree(usual.to, 'loose-files'));
    if (!moves) return { table: renamed };
    await moveDirectory({ from, to, table: current }, transaction, store);
    const follow = (location: string) =>
      isWithin(pathOf(location), from) ? locationOf(rebased(pathOf(location), from, to)) : location;
    // The markers of empty directories are not among the objects that move.
    if (!supports(to, 'atomic-rename'))
      for (const { location } of await collect(catalog.partitions(current)))
        if (follow(location) !== location) transaction.makeDirectory(follow(location));
    return {
      table: (latest) => ({ ...renamed(latest), location: locationOf(to) }),
      rewrite: (partition) => ({ ...partition, location: follow(partition.location) }),
    };
  });
}

function withProperties(table: Table, change: PropertyChange): Table {
  const next = withPropertyChange(table, change);
  if (isSet(next.properties, 'transactional'))
    throw unsupported('Making a native table transactional', 'Use ALTER TABLE … CONVERT TO ICEBERG.');
  return { ...next, properties: touched(next.properties) };
}

function setLocation(table: Table, given: string, store: NativeStore): Promise<void> {
  return store.change(table, async (current, transaction) => {
    await transaction.lock([given]);
    const location = locationOf(await usableDirectory(current, given, store));
    await store.catalog.foreignTables.checkLocation(location);
    await store.catalog.droppedFiles.record([current.location], { isDeleted: false });
    return {
      table: (latest) => ({ ...latest, location, properties: withAmounts(latest.properties, UNKNOWN_AMOUNTS) }),
    };
  });
}

export function alterTable(table: Table, change: TableChange, settings: Settings, store: NativeStore): Promise<void> {
  switch (change.kind) {
    case 'set-properties':
    case 'unset-properties':
      return store.redefine(table, (current) => withProperties(current, change));
    case 'set-location':
      return setLocation(table, change.location, store);
    case 'drop-partitions':
      return dropPartitions(table, (current) => partitionsToDrop(current, change, store.catalog), store);
    default:
      return alterColumns(table, change, settings, store);
  }
}
