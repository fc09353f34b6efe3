import type { TableName } from '../core/names.js';
import type { Field } from '../core/types.js';

export type Properties = ReadonlyMap<string, string>;

export interface Column extends Field {
  readonly comment?: string | undefined;
}

export interface Database {
  readonly name: string;
  readonly comment?: string | undefined;
  readonly location: string;
  readonly owner: string;
  readonly properties: Properties;
}

export interface Table extends TableName {
  readonly kind: 'managed' | 'external';
  /** The name of its storage handler in the registry. */
  readonly handler: string;
  readonly columns: readonly Column[];
  readonly location: string;
  readonly owner: string;
  /** Milliseconds since 1970. */
  readonly createdAt: number;
  readonly properties: Properties;
  /** Set for a view: its query, and the database in which the query's unqualified names are looked up. */
  readonly view?: { readonly text: string; readonly database: string } | undefined;
}

/** Names are lower case. Each change is durable when its call returns. */
export interface Catalog {
  databaseNames(): string[];
  database(name: string): Database | undefined;
  /** False when the name is taken. */
  createDatabase(database: Database): boolean;
  /** False when the database still has tables. */
  dropDatabase(name: string): boolean;

  tables(database: string): Table[];
  table(name: TableName): Table | undefined;
  /** The tables whose location is `location` or lies below it. */
  tablesUnder(location: string): TableName[];
  /** False when the name is taken. */
  createTable(table: Table): boolean;
  /**
   * Replaces a table by what `change` makes of it, atomically: the compare-and-swap of a commit.
   * False when the table is gone or `change` returns undefined.
   */
  updateTable(name: TableName, change: (current: Table) => Table | undefined): boolean;
  dropTable(name: TableName): void;
}
