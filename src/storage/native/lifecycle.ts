// Creating, emptying and dropping native tables.
import { statSync } from 'node:fs';
import { ddlError, invalid, semanticError, unsupported } from '../../core/errors.js';
import { collect, mapPages } from '../../core/lists.js';
import { isHidden } from '../../fs/globs.js';
import { isWithin, pathOf } from '../../fs/location.js';
import { supports } from '../../fs/schemes.js';
import { nameOf, ownsFiles, type Table } from '../../spi/catalog.js';
import type { LocationUse } from '../../spi/metastore.js';
import { UNKNOWN_AMOUNTS } from '../../spi/scan.js';
import { NOTHING, touched, withAmounts } from '../../spi/statistics.js';
import type { PartitionFilter, TableDefinition } from '../../spi/table-definition.js';
import { discardDirectories } from './directory-steps.js';
import type { EntryChange } from './entry-changes.js';
import { install } from './install.js';
import { formatColumns } from './layouts.js';
import { selectParts } from './partition-lookup.js';
import { matchesOf } from './sources.js';
import type { NativeStore } from './store.js';
import type { Transaction } from './transaction.js';

const TRUNCATE_EXTERNAL = 10146;

const notDirectory = (location: string) =>
  ddlError(`MetaException(message:${location} is not a directory or unable to create one)`);

/** Checks a location that `table` is to keep rows in. One that it only reads need not be writable. */
export async function usableDirectory(table: Table, location: string, store: NativeStore): Promise<string> {
  const { guard, catalog } = store;
  const directory = guard.readable(location);
  const status = supports(directory, 'direct-access') ? statSync(directory, { throwIfNoEntry: false }) : undefined;
  if (status?.isDirectory() === false) throw notDirectory(location);
  if (!ownsFiles(table))
    return (status ?? (await matchesOf(table, location, store))) ? directory : guard.writable(location);
  await catalog.ownership.checkOwnable(directory);
  return guard.replaceable(location);
}

async function nativeTable(definition: TableDefinition, { fileStore }: NativeStore): Promise<Table> {
  const { table, partitionColumns, partitionTransforms, writeOrder } = definition;
  if (partitionTransforms.length > 0)
    throw unsupported('PARTITIONED BY SPEC on a native table', 'Add STORED BY ICEBERG.');
  if (writeOrder) throw unsupported('WRITE ORDERED BY on a native table', 'Use CLUSTERED BY … SORTED BY.');
  const columns = await formatColumns(table, fileStore);
  if (columns.length === 0) throw invalid('Either list of columns or a custom serializer should be specified');
  const external = table.isExternal ? [['EXTERNAL', 'TRUE'] as const] : [];
  const properties = touched(new Map([['bucketing_version', '2'], ...table.properties, ...external]));
  return { ...table, columns, partitionColumns, properties };
}

export async function createTable(definition: TableDefinition, store: NativeStore): Promise<boolean> {
  const table = await nativeTable(definition, store);
  const directory = await usableDirectory(table, table.location, store);
  const kind = await store.fileStore.kindOf(directory);
  if (kind === 'file') throw notDirectory(table.location);
  if (kind || definition.hasLocation) await store.catalog.foreignTables.checkLocation(directory);
  if (table.unfinished && kind && (await store.dataFiles(directory)).length > 0)
    throw invalid(
      `CREATE-TABLE-AS-SELECT cannot create table with location to a non-empty directory: ${table.location}`,
    );
  const matches = await matchesOf(table, directory, store);
  if (!kind && !matches) await store.fileStore.makeDirectory(directory);
  const entries = kind ? await store.fileStore.list(directory) : [];
  const isEmpty = !matches && table.partitionColumns.length === 0 && entries.every(({ name }) => isHidden(name));
  return store.catalog.create({
    ...table,
    properties: withAmounts(table.properties, isEmpty ? NOTHING : UNKNOWN_AMOUNTS),
  });
}

export async function dropTable(table: Table, store: NativeStore): Promise<void> {
  const { catalog } = store;
  const plan = async (current: Table, transaction: Transaction): Promise<EntryChange> => {
    if (ownsFiles(current)) {
      const dropped = { table: current, goes: (use: LocationUse) => use.table.id === current.id };
      // Where the table's own directory has to stay, those of its partitions may still go.
      const whole = (await catalog.ownership.isRemovable(current.location, dropped.goes))
        ? pathOf(current.location)
        : undefined;
      const others = mapPages(catalog.partitions(current), (page) =>
        page.map(({ location }) => location).filter((location) => !whole || !isWithin(pathOf(location), whole)),
      );
      await discardDirectories([current.location, ...(await collect(others))], dropped, transaction, store);
    }
    return { dropsTable: true };
  };
  await store.change(table, plan).catch(async (error: unknown) => {
    if ((await catalog.named(table))?.id === table.id) throw error;
  });
}

export function truncateTable(
  table: Table,
  filter: PartitionFilter,
  force: boolean,
  store: NativeStore,
): Promise<void> {
  return store.change(table, async (current, transaction) => {
    if (!force && !ownsFiles(current))
      throw semanticError(
        TRUNCATE_EXTERNAL,
        `Cannot truncate non-managed table ${nameOf(current)}. Add FORCE to do so.`,
      );
    const deliveries = (await selectParts(current, filter, store)).map((part) => ({
      part,
      files: [],
      overwrite: true,
    }));
    return install(current, deliveries, transaction, store);
  });
}
