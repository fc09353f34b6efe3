// Catalog entries as the rows that store them. What is not a key is JSON, under the names that the entries have,
// so renaming one of their fields takes a migration.
import type { StorageFormat } from '../core/data/storage-format.js';
import { typeFromText, typeToText } from '../core/data/type-text.js';
import type { Column, Database, Partition, Properties, Table } from '../spi/catalog.js';

export interface DatabaseRow {
  name: string;
  definition: string;
}

export interface TableRow {
  id: string;
  database: string;
  name: string;
  location: string;
  definition: string;
}

export interface PartitionRow {
  name: string;
  location: string;
  layout: string;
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

export const databaseRow = ({ name, ...rest }: Database): DatabaseRow => ({ name, definition: toJson(rest) });

export function databaseOf({ name, definition }: DatabaseRow): Database {
  const stored = JSON.parse(definition) as Stored<Omit<Database, 'name'>>;
  return { ...stored, name, properties: new Map(stored.properties) };
}

export function tableRow({ id, database, name, location, ...rest }: Table): TableRow {
  const columns = { columns: storeColumns(rest.columns), partitionColumns: storeColumns(rest.partitionColumns) };
  return { id, database, name, location, definition: toJson({ ...rest, ...columns }) };
}

export function tableOf({ definition, ...keys }: TableRow): Table {
  const stored = JSON.parse(definition) as Stored<Omit<Table, keyof TableRow>>;
  return {
    ...stored,
    ...keys,
    columns: loadColumns(stored.columns),
    partitionColumns: loadColumns(stored.partitionColumns),
    storage: loadStorage(stored.storage),
    properties: new Map(stored.properties),
  };
}

type Layout = Pick<Partition, 'columns' | 'storage' | 'buckets'>;

export const partitionRow = ({ name, location, columns, storage, buckets, ...rest }: Partition): PartitionRow => ({
  name,
  location,
  layout: toJson({ columns: storeColumns(columns), storage, buckets }),
  definition: toJson(rest),
});

function layoutOf(json: string): Layout {
  const { columns, storage, buckets } = JSON.parse(json) as Stored<Layout>;
  return { columns: loadColumns(columns), storage: loadStorage(storage), buckets };
}

/** Partitions with equal layouts share the objects, so a layout is parsed once and can be told by identity. */
export function partitionsOf(rows: readonly PartitionRow[]): Partition[] {
  const layouts = new Map<string, Layout>();
  return rows.map(({ name, location, layout: json, definition }) => {
    const layout = layouts.get(json) ?? layoutOf(json);
    layouts.set(json, layout);
    const stored = JSON.parse(definition) as Stored<Omit<Partition, keyof Layout | keyof PartitionRow>>;
    return { ...stored, ...layout, name, location, properties: new Map(stored.properties) };
  });
}
