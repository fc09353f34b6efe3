// Catalog entries as the rows that store them.
import { typeFromText, typeToText } from '../core/type-text.js';
import type { Column, Database, Properties, Table } from '../spi/catalog.js';

export interface DatabaseRow {
  name: string;
  comment: string | null;
  location: string;
  owner: string;
  properties: string;
}

export interface TableRow {
  database: string;
  name: string;
  kind: Table['kind'];
  handler: string;
  columns: string;
  location: string;
  owner: string;
  created_at: number;
  properties: string;
}

type StoredColumn = Omit<Column, 'type'> & { type: string };

const storeProperties = (properties: Properties) => JSON.stringify(Object.fromEntries(properties));
const loadProperties = (json: string): Properties =>
  new Map(Object.entries(JSON.parse(json) as Record<string, string>));

const storeColumns = (columns: readonly Column[]) =>
  JSON.stringify(columns.map(({ name, type, comment }): StoredColumn => ({ name, type: typeToText(type), comment })));
const loadColumns = (json: string): Column[] =>
  (JSON.parse(json) as StoredColumn[]).map((column) => ({ ...column, type: typeFromText(column.type) }));

export const databaseRow = (database: Database): DatabaseRow => ({
  ...database,
  comment: database.comment ?? null,
  properties: storeProperties(database.properties),
});

export const databaseOf = (row: DatabaseRow): Database => ({
  ...row,
  comment: row.comment ?? undefined,
  properties: loadProperties(row.properties),
});

export const tableRow = ({ createdAt, ...table }: Table): TableRow => ({
  ...table,
  created_at: createdAt,
  columns: storeColumns(table.columns),
  properties: storeProperties(table.properties),
});

export const tableOf = ({ created_at, ...row }: TableRow): Table => ({
  ...row,
  createdAt: created_at,
  columns: loadColumns(row.columns),
  properties: loadProperties(row.properties),
});
