// What the catalog holds, in Hive's model. Names are lower case.
import type { StorageFormat } from '../core/data/storage-format.js';
import type { Field } from '../core/data/types.js';
import { fullName, type TableName } from '../core/names.js';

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

interface RelationBase extends TableName {
  /** Stays through a rename, and tells the relation from a later one of the same name. */
  readonly id: string;
  /** The metastore raises it with each change. An alter names the version that it builds on. */
  readonly version: number;
  /** Without the partition columns. */
  readonly columns: readonly Column[];
  /** The columns of PARTITIONED BY, which come last. Empty where a handler partitions by other means. */
  readonly partitionColumns: readonly Column[];
  readonly owner: string;
  /** USER when absent. */
  readonly ownerType?: OwnerType | undefined;
  /** Milliseconds since 1970. */
  readonly createdAt: number;
  /** The comment is the property `comment`. */
  readonly properties: Properties;
}

export interface ViewQuery {
  /** As it was typed. */
  readonly text: string;
  /** The columns that each of its tables had then, by `sourceKey`. The query sees no others, so a `*` keeps its meaning. */
  readonly sourceColumns: Readonly<Record<string, readonly string[]>>;
  /** Where the query's unqualified names are looked up. */
  readonly database: string;
}

export interface View extends RelationBase {
  readonly kind: 'view';
  readonly query: ViewQuery;
}

/** A directory outside a table's location in which its metadata names files, or once did. */
export interface OuterDirectory {
  readonly location: string;
  /** False where the table only refers to files that something else wrote and keeps. */
  readonly isOwned: boolean;
}

interface TableBase extends RelationBase {
  readonly isExternal: boolean;
  /** The name of its storage handler in the registry. */
  readonly handler: string;
  /** Empty for a table without files. */
  readonly location: string;
  readonly outerDirectories?: readonly OuterDirectory[] | undefined;
  /** Set for a native table. Its properties are the SerDe's alone. */
  readonly storage?: StorageFormat | undefined;
  readonly buckets?: Buckets | undefined;
  readonly skew?: Skew | undefined;
  readonly constraints: readonly Constraint[];
  /** The id of the last commit that moved files. Recovery looks for it. */
  readonly commitId?: string | undefined;
  /** Set for a temporary table, which is kept in a hidden database: the database that its session sees it in. */
  readonly temporaryIn?: string | undefined;
  /** Set while CREATE TABLE AS fills it: its name is taken, but statements don't see it. */
  readonly unfinished?: true | undefined;
}

export interface BaseTable extends TableBase {
  readonly kind: 'table';
}

export interface IndexDefinition {
  /** Unique among the indexes of the base table. */
  readonly name: string;
  readonly baseId: string;
  /** The key, in the order that the index is sorted by. */
  readonly columns: readonly string[];
}

/** The native table that holds a compact index of another in its database. */
export interface IndexTable extends TableBase {
  readonly kind: 'index';
  readonly index: IndexDefinition;
}

/** A relation that a storage handler keeps the rows of. */
export type Table = BaseTable | IndexTable;

export type Relation = Table | View;

/** Stands for one relation, and for no later one of its name. */
export type RelationRef = Pick<Relation, 'id' | 'database' | 'name'>;

export const isTable = (relation: Relation): relation is Table => relation.kind !== 'view';

export const isTemporary = (relation: Relation): boolean => isTable(relation) && relation.temporaryIn !== undefined;

export const isUnfinished = (relation: Relation): boolean => isTable(relation) && relation.unfinished === true;

export const constraintsOf = (relation: Relation): readonly Constraint[] =>
  isTable(relation) ? relation.constraints : [];

export const isSet = (properties: Properties, key: string): boolean => properties.get(key)?.toLowerCase() === 'true';

/** Whether the files go when the table or one of its partitions is dropped. */
export const ownsFiles = (table: Table): boolean =>
  !table.isExternal || isSet(table.properties, 'external.table.purge');

/** In the order of `SELECT *`. */
export const allColumns = (relation: Relation): Column[] => [...relation.columns, ...relation.partitionColumns];

/** The name that statements know the relation by. */
export const visibleName = (relation: Relation): TableName => ({
  database: (isTable(relation) ? relation.temporaryIn : undefined) ?? relation.database,
  name: relation.name,
});

export const nameOf = (relation: Relation): string => fullName(visibleName(relation));

/** A partition keeps the columns, storage and buckets that the table had when it was made, until they are altered. */
export interface Partition {
  /** Such as `day=2024-01-01/slot=09%3A30`. Unique in its table. */
  readonly name: string;
  /** As text, one for each partition column. NULL is `__HIVE_DEFAULT_PARTITION__`. */
  readonly values: readonly string[];
  /** Empty in a view. */
  readonly location: string;
  readonly columns: readonly Column[];
  readonly storage?: StorageFormat | undefined;
  readonly buckets?: Buckets | undefined;
  readonly createdAt: number;
  readonly properties: Properties;
}

/** A name with a dot cannot be given to a database by a statement, so those are the server's own. */
export const isHiddenDatabase = (name: string): boolean => name.includes('.');
