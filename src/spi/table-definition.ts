// The part of a storage handler's contract that defines and changes tables.
import type { Field } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import type { Settings } from '../core/settings/settings.js';
import type { Column, Constraint, Properties, SortColumn, Table } from './catalog.js';
import type { PartitionKey } from './partition-values.js';
import type { PlanRunner } from './row-changes.js';

/** An item of PARTITIONED BY SPEC. */
export interface PartitionTransform {
  readonly column: string;
  readonly transform: 'identity' | 'year' | 'month' | 'day' | 'hour' | 'bucket' | 'truncate';
  /** The number of buckets, or the width. */
  readonly argument?: number | undefined;
}

/** WRITE [LOCALLY] ORDERED BY, or ZORDER BY. */
export type WriteOrder =
  | { readonly kind: 'sorted'; readonly keys: readonly SortColumn[] }
  | { readonly kind: 'zorder'; readonly columns: readonly string[] };

/** Only a handler that `storesDefaults` is given one. NULL takes a default away. */
export interface DeclaredColumn extends Column {
  readonly defaultValue?: Value | undefined;
}

/** CREATE TABLE, resolved. A handler refuses what it cannot honour, such as `table.buckets`. */
export interface TableDefinition {
  /** It may have no columns, for a handler that finds them at the location. */
  readonly table: Table & { readonly columns: readonly DeclaredColumn[] };
  /** The columns of PARTITIONED BY. They are not yet in `table`: the handler puts them where it keeps them. */
  readonly partitionColumns: readonly DeclaredColumn[];
  readonly partitionTransforms: readonly PartitionTransform[];
  readonly writeOrder?: WriteOrder | undefined;
  /** The statement gave `table.location`. Otherwise the catalog service chooses it. */
  readonly hasLocation?: boolean | undefined;
  /** The format of STORED AS, in lower case. */
  readonly fileFormat?: string | undefined;
  /** The class of STORED AS INPUTFORMAT. */
  readonly inputFormat?: string | undefined;
  /** The table of CREATE TABLE LIKE. Its columns are in the definition already. */
  readonly like?: Table | undefined;
  readonly settings: Settings;
}

export type Comparison = '=' | '!=' | '<' | '<=' | '>' | '>=';

/** A part of a PARTITION clause, such as `day < '2024-01-01'` or `years(ts) = '2024'`. */
export interface PartitionCondition extends PartitionTransform {
  readonly operator: Comparison;
  /** In the column's type for the identity transform, and otherwise as text. */
  readonly value: Value;
  /** The session's name for the default partition. */
  readonly defaultName?: string;
}

/** The partitions that pass every condition: with none, the whole table. */
export type PartitionFilter = readonly PartitionCondition[];

/** With `cascade`, partitions that keep their own columns follow the table. */
export type ColumnChange = {
  readonly cascade: boolean;
  /** Those that the statement declares on its columns. They are added in the same commit. */
  readonly constraints?: readonly Constraint[];
} & (
  | { readonly kind: 'add-columns' | 'replace-columns'; readonly columns: readonly DeclaredColumn[] }
  | {
      readonly kind: 'change-column';
      readonly name: string;
      /** Without a comment it keeps the one it has. */
      readonly column: DeclaredColumn;
      readonly position?: 'first' | { readonly after: string } | undefined;
    }
  | { readonly kind: 'drop-column'; readonly name: string; readonly ifExists: boolean }
);

export type PropertyChange =
  | { readonly kind: 'set-properties'; readonly properties: Properties }
  | { readonly kind: 'unset-properties'; readonly keys: readonly string[] };

/** The forms of ALTER TABLE that mean something for every table format. */
export type TableChange =
  | ColumnChange
  | PropertyChange
  | { readonly kind: 'set-location'; readonly location: string }
  | { readonly kind: 'drop-partitions'; readonly filters: readonly PartitionFilter[]; readonly ifExists: boolean };

export interface DdlContext {
  readonly settings: Settings;
}

export interface DropContext extends DdlContext {
  /** Whether to delete the files, where a client decides that in place of the table. */
  readonly purge?: boolean;
}

/** For the changes that may have to read or write rows. */
export interface RunningContext extends DdlContext {
  readonly runner: PlanRunner;
}

/** LOAD DATA, with its files found and allowed. */
export interface LoadRequest {
  /** Local paths, sorted. */
  readonly files: readonly string[];
  /** LOCAL copies the files; without it they are moved. */
  readonly keepSource: boolean;
  readonly overwrite: boolean;
  /** The PARTITION clause, in the columns' types. */
  readonly partition: ReadonlyMap<string, Value>;
}

export interface PartitionAddition {
  readonly key: PartitionKey;
  /** A relative one is below the table's. */
  readonly location?: string | undefined;
}

export interface PartitionListing {
  readonly columns: readonly Field[];
  /** Sorted by name, such as `day=2024-01-01/slot=09%3A30`, with a value for each of `columns`. */
  readonly partitions: readonly { readonly name: string; readonly values: readonly Value[] }[];
}

/** Without an optional method, the statement is refused for the handler's tables. */
export interface TableDdl {
  /** Prepares the table's files, then adds it to the catalog. False when its name is taken. */
  create(definition: TableDefinition): Promise<boolean>;
  /** Whether the new table has no directory, or one that something else decides. */
  choosesLocation?(definition: TableDefinition): Promise<boolean>;
  /** Where a change of the table's columns commits, if not in the metastore: in its files, or in another catalog. */
  schemaCommitPoint?(table: Table): 'files' | 'catalog' | undefined;
  /** Whether the table keeps constant defaults itself, and its handle lists them among its constraints. */
  storesDefaults?(table: Table): boolean;
  /** Removes the table from the catalog, then the files that it owns. Outside a session there is no context. */
  drop(table: Table, context?: DropContext): Promise<void>;
  alter?(table: Table, change: TableChange, context: RunningContext): Promise<void>;
  /** `force` is TRUNCATE's FORCE, which empties a table that does not own its files. */
  truncate?(
    table: Table,
    filter: PartitionFilter,
    context: RunningContext & { readonly force: boolean },
  ): Promise<void>;
  /** Takes the files as they are. False, with nothing changed, asks the driver to read them and insert their rows. */
  load?(table: Table, request: LoadRequest, context: RunningContext): Promise<boolean>;
  /** For a format that tracks its partitions itself. Undefined when the table is not partitioned. */
  listPartitions?(table: Table, context: DdlContext): Promise<PartitionListing | undefined>;
}

/** What DESCRIBE shows beyond the catalog's entry. */
export interface TableDescription {
  readonly partitionTransforms: readonly { readonly column: string; readonly transform: string }[];
  readonly serde: string;
  readonly inputFormat: string;
  readonly outputFormat: string;
  readonly properties: ReadonlyMap<string, string>;
}

/** Which hash buckets a table's rows. As in Hive, a table that does not say has the first. */
export const bucketingVersion = (properties: Properties): 1 | 2 =>
  properties.get('bucketing_version') === '2' ? 2 : 1;
