import type { Predicate } from '../core/predicate.js';
import type { Settings } from '../core/settings.js';
import type { Column, Table } from './catalog.js';
import type { ScanPlan, ScanRequest } from './scan.js';
import type { PendingWrite, WriteRequest } from './write.js';

/** CREATE TABLE, resolved. */
export interface TableDefinition {
  readonly table: Table;
  /** The columns of PARTITIONED BY. They are not among the table's. */
  readonly partitionColumns: readonly Column[];
  /** The format of STORED AS, in lower case. */
  readonly fileFormat?: string | undefined;
  readonly settings: Settings;
}

/** A table format. The driver knows handlers only through this contract. */
export interface StorageHandler {
  readonly name: string;
  /** The Java classes that STORED BY may give in place of the name. */
  readonly classNames: readonly string[];
  /** Prepares the table's files, then adds it to the catalog. False when its name is taken. */
  create(definition: TableDefinition): Promise<boolean>;
  /** Pins one version of the table, so that every scan in a statement sees the same files. */
  open(table: Table): Promise<TableHandle>;
  /** Removes the table from the catalog, then the files that it owns. */
  drop(table: Table): Promise<void>;
}

/**
 * `exact`: the splits hold only matching rows, so the engine drops the filter. `inexact`: the handler skips by it,
 * and the engine still checks each row. File statistics alone never make a filter exact.
 */
export type Pushdown = 'exact' | 'inexact' | 'unsupported';

/** What DESCRIBE shows beyond the catalog's entry. */
export interface TableDescription {
  readonly partitionTransforms: readonly { readonly column: string; readonly transform: string }[];
  readonly serde: string;
  readonly inputFormat: string;
  readonly outputFormat: string;
  readonly properties: ReadonlyMap<string, string>;
}

export interface TableHandle {
  readonly table: Table;
  /** All columns in the order of `SELECT *`, with the types that they are read and written in. */
  readonly columns: readonly Column[];
  describe(): TableDescription;
  pushdown(predicate: Predicate): Pushdown;
  /** Describes files; engine SQL is no business of a handler. */
  planScan(request: ScanRequest): Promise<ScanPlan>;
  /** Absent on read-only tables. Readers see nothing until the write commits. */
  beginWrite?(request: WriteRequest): Promise<PendingWrite>;
}
