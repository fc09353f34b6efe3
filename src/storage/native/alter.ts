// The changes that every table format has, for native tables and views.
import { ddlError, unsupported } from '../../core/errors.js';
import { fullName } from '../../core/names.js';
import type { Settings } from '../../core/settings/settings.js';
import { comparablePath, isRemote, isWithin, locationOf, pathOf } from '../../fs/location.js';
import { allColumns, type Properties, type Table } from '../../spi/catalog.js';
import { UNKNOWN_AMOUNTS } from '../../spi/scan.js';
import type { ColumnChange, TableChange } from '../../spi/table-definition.js';
import { checkCompatible, followingConstraints, renamer, withColumnChange } from './alter-columns.js';
import { formatColumns } from './layouts.js';
import { usableDirectory } from './lifecycle.js';
import { isSet, moveDirectory } from './ownership.js';
import { dropPartitions } from './partitions.js';
import { touched, withAmounts } from './statistics.js';
import type { NativeStore } from './store.js';

function alterColumns(table: Table, change: ColumnChange, settings: Settings, store: NativeStore): Promise<void> {
  const { catalog } = store;
  return store.change(table, async (current) => {
    const declared = withColumnChange(current, change, current);
    const changed = { ...declared, columns: await formatColumns(declared, store.fileStore) };
    checkCompatible(current.columns, changed.columns, settings);
    const constraints = followingConstraints(current.constraints, change, allColumns(changed));
    const skew = current.skew && { ...current.skew, columns: current.skew.columns.map(renamer(change)) };
    const { columns, buckets } = changed;
    const isBucketedAlike = (own: unknown) => JSON.stringify(own) === JSON.stringify(current.buckets);
    const partitions = (change.cascade ? catalog.partitions(current) : []).map((partition) => ({
      ...partition,
      columns,
      buckets: isBucketedAlike(partition.buckets) ? buckets : undefined,
    }));
    return () => {
      catalog.updateTable(current, () => ({ ...changed, constraints, skew }));
      catalog.putPartitions(current, partitions);
    };
  });
}

/** A managed table that is where its name puts it moves with the name. */
function rename(table: Table, change: Extract<TableChange, { kind: 'rename' }>, store: NativeStore): Promise<void> {
  const { catalog } = store;
  const { database, name } = change;
  return store.change(table, async (current, transaction) => {
    if (catalog.table(change)) throw ddlError(`Unable to alter table. new table ${fullName(change)} already exists`);
    const moves =
      current.kind === 'managed' && current.location === change.oldDefault && change.location !== current.location;
    if (!moves) return () => catalog.updateTable(current, (latest) => ({ ...latest, database, name }));
    const [from, to] = [pathOf(current.location), pathOf(change.location)];
    await moveDirectory({ from, to, table: current }, transaction, store);
    const partitions = catalog
      .partitions(current)
      .filter(({ location }) => isWithin(pathOf(location), from))
      .map((partition) => ({
        ...partition,
        location: locationOf(to + comparablePath(partition.location).slice(comparablePath(from).length)),
      }));
    // The markers of empty directories are not among the objects that move.
    if (isRemote(to)) for (const { location } of partitions) transaction.makeDirectory(location);
    return () => {
      catalog.updateTable(current, (latest) => ({ ...latest, database, name, location: locationOf(to) }));
      catalog.putPartitions(current, partitions);
    };
  });
}

/** The property EXTERNAL is what makes a table external. */
function withProperties(table: Table, properties: Properties): Table {
  if (isSet(properties, 'transactional'))
    throw unsupported('Making a native table transactional', 'Use ALTER TABLE … CONVERT TO ICEBERG.');
  const kind = isSet(properties, 'EXTERNAL') && !table.view ? 'external' : 'managed';
  return { ...table, kind, properties: touched(properties) };
}

export function alterTable(table: Table, change: TableChange, settings: Settings, store: NativeStore): Promise<void> {
  switch (change.kind) {
    case 'rename':
      return rename(table, change, store);
    case 'set-properties':
      return store.redefine(table, (current) =>
        withProperties(current, new Map([...current.properties, ...change.properties])),
      );
    case 'unset-properties':
      return store.redefine(table, (current) =>
        withProperties(current, new Map([...current.properties].filter(([key]) => !change.keys.includes(key)))),
      );
    case 'set-location':
      return store.redefine(table, (current) => ({
        ...current,
        location: locationOf(usableDirectory(current, change.location, store)),
        properties: withAmounts(current.properties, UNKNOWN_AMOUNTS),
      }));
    case 'drop-partitions':
      return dropPartitions(table, change.filters, change.ifExists, store);
    default:
      return alterColumns(table, change, settings, store);
  }
}
