// An Iceberg table's entry in the metastore: where its metadata file is, and a copy of its schema and properties.
import { fullName } from '../../core/names.js';
import { locationOf, pathOf } from '../../fs/location.js';
import type { Properties, Table } from '../../spi/catalog.js';
import type { Version } from './catalogs/pointer.js';
import { currentSchema } from './format/metadata.js';
import { hiveColumns } from './format/schema.js';
import { HANDLER_CLASS } from './inspect/description.js';
import { withOuterDirectories, writePathsOf } from './outer-directories.js';

export const METADATA_LOCATION = 'metadata_location';
export const PREVIOUS_LOCATION = 'previous_metadata_location';
export const PURGE = 'external.table.purge';
/** Set on a table that was pointed at a metadata file which it had not written. */
export const REGISTERED = 'skep.registered';
export const CATALOG = 'iceberg.catalog';
/** An overlay's name in its own catalog. */
export const IDENTIFIER = 'name';
const OWN_CATALOG = 'default_iceberg';

const ENTRY_ONLY = [PURGE, CATALOG, 'TRANSLATED_TO_EXTERNAL', 'MIGRATED_TO_ICEBERG', 'transient_lastDdlTime'];
/** Facts that DESCRIBE and SHOW CREATE TABLE print as properties. Giving them back changes nothing. */
const RESERVED = `format-version ${METADATA_LOCATION} ${PREVIOUS_LOCATION} EXTERNAL table_type storage_handler uuid
  current-schema snapshot-count numFiles numRows totalSize rawDataSize COLUMN_STATS_ACCURATE default-partition-spec
  default-sort-order current-snapshot-id current-snapshot-timestamp-ms current-snapshot-summary
  ${REGISTERED}`.split(/\s+/);

export const isReserved = (key: string): boolean => RESERVED.includes(key);

export const pointerOf = (table: Table): string => table.properties.get(METADATA_LOCATION) ?? '';

/** The other catalog that these properties name, if they do. */
export function catalogIn(properties: Properties): string | undefined {
  const name = properties.get(CATALOG);
  return name === OWN_CATALOG ? undefined : name;
}

/** Whether the table's pointer lives in another catalog, which its entry only follows. */
export const isOverlay = (table: Table): boolean => catalogIn(table.properties) !== undefined;

/** Whether a property belongs to the entry, so that no metadata file can set it. */
export const isEntryOnly = (key: string, table: Table): boolean =>
  ENTRY_ONLY.includes(key) || (key === IDENTIFIER && isOverlay(table));

/** The entry once it follows `version`. */
export function pointedAt(table: Table, { location, metadata }: Version): Table {
  const isOwn = ([key]: [string, string]) => isReserved(key) || isEntryOnly(key, table);
  const properties = new Map([
    ...[...table.properties].filter(isOwn),
    ...Object.entries(metadata.properties).filter((property) => !isOwn(property)),
  ]);
  properties.set('format-version', String(metadata['format-version']));
  properties.set('uuid', metadata['table-uuid']).set(METADATA_LOCATION, location);
  if (!['', location].includes(pointerOf(table))) properties.set(PREVIOUS_LOCATION, pointerOf(table));
  const columns = hiveColumns(currentSchema(metadata));
  const entry = { ...table, location: locationOf(pathOf(metadata.location)), columns, properties };
  if (table.properties.get('uuid') !== metadata['table-uuid'])
    return withOuterDirectories({ ...entry, outerDirectories: undefined }, writePathsOf(metadata), true);
  // A table that is given another location keeps its files in the old one.
  return withOuterDirectories(entry, [table.location, ...writePathsOf(metadata)], true);
}

/** As in Hive, every Iceberg table is external, and one that was not declared so owns its files. */
export function newEntry(table: Table, version: Version): Table {
  const properties = new Map([
    ...(!table.isExternal ? [[PURGE, 'TRUE'] as const, ['TRANSLATED_TO_EXTERNAL', 'TRUE'] as const] : []),
    ...[...table.properties].filter(([key]) => isEntryOnly(key, table)),
    ['EXTERNAL', 'TRUE'],
    ['table_type', 'ICEBERG'],
    ['storage_handler', HANDLER_CLASS],
  ]);
  const native = { partitionColumns: [], storage: undefined, buckets: undefined, skew: undefined };
  return pointedAt({ ...table, ...native, isExternal: true, properties }, version);
}

export const asRegistered = (table: Table): Table => ({
  ...table,
  properties: new Map(table.properties).set(REGISTERED, 'true'),
});

/** Another engine knows nothing of constraints when it drops or renames a column. */
export function withoutStaleConstraints(table: Table): Table {
  const exists = (column: string) => table.columns.some(({ name }) => name === column);
  return { ...table, constraints: table.constraints.filter(({ columns }) => columns.every(exists)) };
}

/** Whether two entries overlay one table, so that each sees the other's commits. */
export const overlaySame = (a: Table, b: Table): boolean =>
  isOverlay(a) && [CATALOG, IDENTIFIER].every((key) => a.properties.get(key) === b.properties.get(key));

/** The name that an overlay's table has in its catalog. */
export const identifierOf = (table: Table): string => table.properties.get(IDENTIFIER) ?? fullName(table);
