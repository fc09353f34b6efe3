import type { TableName } from '../core/names.js';
import type { StorageFormat } from '../core/data/storage-format.js';
import type { Field } from '../core/data/types.js';

export type Properties = ReadonlyMap<string, string>;

export interface Column extends Field {
  readonly comment?: string | undefined;
}

export type OwnerType = 'USER' | 'ROLE' | 'GROUP';

export interface Database {
  readonly name: string;
  readonly comment?: string | undefined;
  readonly location: string;
  /** Where managed tables go, if not under `location`. */
  readonly managedLocation?: string | undefined;
  readonly owner: string;
  /** USER when absent. */
  readonly ownerType?: OwnerType | undefined;
  readonly properties: Properties;
}

export interface Constraint {
  readonly name: string;
  readonly kind: 'primary-key' | 'unique' | 'foreign-key' | 'not-null' | 'default' | 'check';
  /** Empty for a CHECK on the whole table. */
  readonly columns: readonly string[];
  /** The HiveQL of a DEFAULT or CHECK. */
  readonly expression?: string | undefined;
  readonly references?: (TableName & { readonly columns: readonly string[] }) | undefined;
  readonly enabled: boolean;
  readonly rely: boolean;
}

export interface SortColumn {
  readonly column: string;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface Buckets {
  readonly columns: readonly string[];
  readonly count: number;
  readonly sortedBy: readonly SortColumn[];
}

/** SKEWED BY: a hint that never changes results. */
export interface Skew {
  readonly columns: readonly string[];
  readonly values: readonly (readonly string[])[];
  readonly storedAsDirectories: boolean;
}

export interface View {
  /** The query as it was typed. */
  readonly text: string;
  /** The columns that each of its tables had then, by `sourceKey`. The query sees no others, so a `*` keeps its meaning. */
  readonly sourceColumns: Readonly<Record<string, readonly string[]>>;
  /** Where the query's unqualified names are looked up. */
  readonly database: string;
}

/** What makes a table the compact index of another in its database. */
export interface IndexDefinition {
  /** Unique among the indexes of the base table. */
  readonly name: string;
  readonly baseId: string;
  /** The key, in the order that the index is sorted by. */
  readonly columns: readonly string[];
}

/** A file whose rows an index has taken in. */
export interface IndexedFile {
  readonly location: string;
  /** Stands for the file's contents and the way that they were read. */
  readonly stamp: string;
  /** The partition of the index that has the entries. Empty if the table has none. */
  readonly partition: string;
  /** Stands for the index file that has the entries. Empty if no file was needed. */
  readonly build: string;
}

export interface Table extends TableName {
  /** Stays through a rename, and tells the table from a later one of the same name. */
  readonly id: string;
  readonly kind: 'managed' | 'external';
  /** The name of its storage handler in the registry. */
  readonly handler: string;
  /** Without the partition columns. */
  readonly columns: readonly Column[];
  /** The columns of PARTITIONED BY, which come last. Empty where a handler partitions by other means. */
  readonly partitionColumns: readonly Column[];
  /** Empty for a view. */
  readonly location: string;
  /** Set for a native table. Its properties are the SerDe's alone. */
  readonly storage?: StorageFormat | undefined;
  readonly buckets?: Buckets | undefined;
  readonly skew?: Skew | undefined;
  readonly constraints: readonly Constraint[];
  readonly owner: string;
  /** USER when absent. */
  readonly ownerType?: OwnerType | undefined;
  /** Milliseconds since 1970. */
  readonly createdAt: number;
  /** The table's comment is the property `comment`. */
  readonly properties: Properties;
  readonly view?: View | undefined;
  readonly index?: IndexDefinition | undefined;
  /** Set for a temporary table, which is kept in a hidden database: the database that its session sees it in. */
  readonly temporaryIn?: string | undefined;
  /** Set while CREATE TABLE AS fills it: its name is taken, but statements don't see it. */
  readonly unfinished?: true | undefined;
}

export type IndexTable = Table & { readonly index: IndexDefinition };

/** In the order of `SELECT *`. */
export const allColumns = (table: Table): Column[] => [...table.columns, ...table.partitionColumns];

/** The name that statements know the table by. */
export const visibleName = ({ database, name, temporaryIn }: Table): TableName => ({
  database: temporaryIn ?? database,
  name,
});

/** A partition keeps the columns, storage and buckets that the table had when it was made, until they are altered. */
export interface Partition {
  /** Such as `day=2024-01-01/slot=09%3A30`. Unique in its table. */
  readonly name: string;
  /** As text, one for each partition column. NULL is `__HIVE_DEFAULT_PARTITION__`. */
  readonly values: readonly string[];
  readonly location: string;
  readonly columns: readonly Column[];
  readonly storage?: StorageFormat | undefined;
  readonly buckets?: Buckets | undefined;
  readonly createdAt: number;
  readonly properties: Properties;
}

/** A table's directory, or that of one of its partitions. */
export interface LocationUse {
  readonly table: Table;
  readonly partition?: string | undefined;
  readonly location: string;
}

/** A name with a dot cannot be given to a database by a statement, so those are the server's own. */
export const isHiddenDatabase = (name: string): boolean => name.includes('.');

/** Names are lower case. Each change is durable when its call returns. */
export interface Catalog {
  /** Makes all of the changes of `work`, or none if it throws. */
  atomically<T>(work: () => T): T;

  databaseNames(): string[];
  hiddenDatabaseNames(): string[];
  database(name: string): Database | undefined;
  /** False when the name is taken. */
  createDatabase(database: Database): boolean;
  updateDatabase(database: Database): void;
  /** False when the database still has tables. */
  dropDatabase(name: string): boolean;

  /** Views too, but no unfinished tables. */
  tables(database: string): Table[];
  unfinishedTables(): Table[];
  table(name: TableName): Table | undefined;
  /** The tables whose location is `location` or lies below it. */
  tablesUnder(location: string): TableName[];
  tablesAt(location: string): Table[];
  /** The tables and partitions whose location is `location` or lies below it. */
  locationsUnder(location: string): LocationUse[];
  /** The tables with a foreign key to this one. */
  tablesReferencing(name: TableName): Table[];
  /** False when the name is taken. */
  createTable(table: Table): boolean;
  /**
   * Replaces a table by what `change` makes of it, atomically: the compare-and-swap of a commit.
   * False when the table is gone or `change` returns undefined. Foreign keys follow a new name; a taken one throws.
   */
  updateTable(name: TableName, change: (current: Table) => Table | undefined): boolean;
  /** Its partitions and the foreign keys to it go too. */
  dropTable(name: TableName): void;

  /** Sorted by name. */
  partitions(table: Table): Partition[];
  partition(table: Table, name: string): Partition | undefined;
  /** Adds partitions, or replaces those of the same names. */
  putPartitions(table: Table, partitions: readonly Partition[]): void;
  dropPartitions(table: Table, names: readonly string[]): void;

  /** The tables of the indexes on a table, sorted by the indexes' names. */
  indexesOf(base: Table): IndexTable[];
  /** The indexes whose base table is gone. */
  orphanedIndexes(): Table[];
  /** Partitions that share a directory each have a record of its files. */
  indexedFilesAt(index: Table, location: string): IndexedFile[];
  indexedFilesIn(index: Table, partition: string): IndexedFile[];
  /** Replaces the records of a partition. They also go when it is dropped. */
  putIndexedFiles(index: Table, partition: string, files: readonly Omit<IndexedFile, 'partition'>[]): void;

  /** Notes of work on files that a crash would leave unfinished, as JSON by id. */
  journal(): Map<string, string>;
  /** Undefined removes the note. */
  writeJournal(id: string, note: string | undefined): void;
  /** Like `writeJournal`, without a flush. A power cut can lose it, but not once a later change has been flushed. */
  jotInJournal(id: string, note: string | undefined): void;
}
