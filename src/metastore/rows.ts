// Catalog entries as the rows that store them. What is not a key is JSON, under the names that the entries have,
// so renaming one of their fields takes a migration.
import type { StorageFormat } from '../core/data/storage-format.js';
import { typeFromText, typeToText } from '../core/data/type-text.js';
import type { Column, Database, Partition, Properties, Relation, Table } from '../spi/catalog.js';
import type { StoredLocations } from './stored-locations.js';

export interface DatabaseRow {
  name: string;
  definition: string;
}

export interface RelationRow {
  id: string;
  database: string;
  name: string;
  version: number;
  definition: string;
}

type StoredColumn = Omit<Column, 'type'> & { type: string };

/** An entry as JSON holds it: types as Hive prints them, and properties as pairs. */
type Stored<Entry> = {
  [Key in keyof Entry]: Key extends 'properties'
    ? [string, string][]
    : Key extends 'columns' | 'partitionColumns'
      ? StoredColumn[]
      : Key extends 'storage'
        ? Stored<StorageFormat> | undefined
        : Entry[Key];
};

const toJson = (entry: object) =>
  JSON.stringify(entry, (_, value: unknown) => (value instanceof Map ? [...(value as Properties)] : value));

const storeColumns = (columns: readonly Column[]) =>
  columns.map(({ name, type, comment }): StoredColumn => ({ name, type: typeToText(type), comment }));
const loadColumns = (columns: StoredColumn[]): Column[] =>
  columns.map((column) => ({ ...column, type: typeFromText(column.type) }));

const loadStorage = (storage: Stored<StorageFormat> | undefined): StorageFormat | undefined =>
  storage && { ...storage, properties: new Map(storage.properties) };

type Convert = (location: string) => string;

const databaseLocations = (database: Pick<Database, 'location' | 'managedLocation'>, convert: Convert) => ({
  location: convert(database.location),
  managedLocation: database.managedLocation && convert(database.managedLocation),
});

const tableLocations = (table: Pick<Table, 'location' | 'outerDirectories'>, convert: Convert) => ({
  location: convert(table.location),
  outerDirectories: table.outerDirectories?.map((each) => ({ ...each, location: convert(each.location) })),
});

export const databaseRow = ({ name, ...rest }: Database, locations: StoredLocations): DatabaseRow => ({
  name,
  definition: toJson({ ...rest, ...databaseLocations(rest, (location) => locations.store(location)) }),
});

export function databaseOf({ name, definition }: DatabaseRow, locations: StoredLocations): Database {
  const stored = JSON.parse(definition) as Stored<Omit<Database, 'name'>>;
  const loaded = databaseLocations(stored, (location) => locations.load(location));
  return { ...stored, ...loaded, name, properties: new Map(stored.properties) };
}

export function relationRow(
  { id, database, name, version, ...rest }: Relation,
  locations: StoredLocations,
): RelationRow {
  const definition = toJson({
    ...rest,
    ...(rest.kind !== 'view' && tableLocations(rest, (location) => locations.store(location))),
    columns: storeColumns(rest.columns),
    partitionColumns: storeColumns(rest.partitionColumns),
  });
  return { id, database, name, version, definition };
}

export function relationOf(
  { id, database, name, version, definition }: RelationRow,
  locations: StoredLocations,
): Relation {
  const stored = JSON.parse(definition) as Stored<Relation>;
  const common = {
    ...{ id, database, name, version },
    columns: loadColumns(stored.columns),
    partitionColumns: loadColumns(stored.partitionColumns),
    properties: new Map(stored.properties),
  };
  if (stored.kind === 'view') return { ...stored, ...common };
  const loaded = tableLocations(stored, (location) => locations.load(location));
  return { ...stored, ...common, ...loaded, storage: loadStorage(stored.storage) };
}

/** What most partitions of a table have in common. */
export type Layout = Pick<Partition, 'columns' | 'storage' | 'buckets'>;

export const layoutJson = ({ columns, storage, buckets }: Layout): string =>
  toJson({ columns: storeColumns(columns), storage, buckets });

export function layoutOf(json: string): Layout {
  const { columns, storage, buckets } = JSON.parse(json) as Stored<Layout>;
  return { columns: loadColumns(columns), storage: loadStorage(storage), buckets };
}

type PartitionDetails = Pick<Partition, 'values' | 'createdAt' | 'properties'>;

export const detailsJson = ({ values, createdAt, properties }: PartitionDetails): string =>
  JSON.stringify({ values, createdAt, properties: [...properties] });

export function detailsOf(json: string): PartitionDetails {
  const { values, createdAt, properties } = JSON.parse(json) as Stored<PartitionDetails>;
  return { values, createdAt, properties: new Map(properties) };
}
