import type { Value } from '../core/data/values.js';
import type { Predicate } from '../core/filters/predicate.js';
import type { Settings } from '../core/settings/settings.js';
import type { Column, Table } from './catalog.js';
import type { NativeTables } from './native-tables.js';
import type { Plan } from './plan.js';
import type { Procedure } from './procedures.js';
import type { Relocation } from './relocation.js';
import type { PlanRunner } from './row-changes.js';
import type { ScanPlan, ScanRequest } from './scan.js';
import type { TableDdl, TableDescription } from './table-definition.js';
import type { PendingWrite, WriteRequest } from './write.js';

/** FOR SYSTEM_TIME or FOR SYSTEM_VERSION AS OF. */
export type TimeTravel =
  | { readonly by: 'time'; readonly millis: number }
  | { readonly by: 'version'; readonly id: bigint }
  | { readonly by: 'name'; readonly name: string };

export interface OpenOptions {
  readonly settings: Settings;
  readonly asOf?: TimeTravel | undefined;
  /** The third part of the table's name, such as a branch or a metadata table. */
  readonly part?: string | undefined;
  /** For metadata that is itself kept in data files: the rows of a small plan whose scans have local splits. */
  readonly readRows?: (plan: Plan) => Promise<Value[][]>;
}

/** A table format. The driver knows handlers only through this contract. */
export interface StorageHandler extends TableDdl {
  readonly name: string;
  /** The Java classes that STORED BY may give in place of the name. */
  readonly classNames: readonly string[];
  /** The classes of STORED AS INPUTFORMAT that declare a table of this handler. */
  readonly inputFormats?: readonly string[];
  /**
   * Whether a table's directory says all there is to know of it. Then ADD PARTITION and MSCK have nothing to do, and
   * CREATE TABLE may name a directory that can only be read: `create` checks what it writes.
   */
  readonly isSelfDescribing?: boolean;
  /** What CALL can do with its tables. */
  procedures?(): Promise<readonly Procedure[]>;
  /** Whether `open` takes `asOf` and `part`. */
  readonly hasHistory?: boolean;
  /** Finishes or undoes what a crash interrupted. Called once, before the server listens. */
  recover?(): Promise<void>;
  /** Rewrites the locations in the table's own files, after the data directory has moved. Safe to repeat after a crash. */
  relocate?(table: Table, relocation: Relocation, runner: PlanRunner): Promise<void>;
  /** Records the table's `outerDirectories` from all of its metadata, as after a move or an upgrade. */
  survey?(table: Table): Promise<void>;
  /** Pins one version of the table, so that every scan in a statement sees the same files. */
  open(table: Table, options: OpenOptions): Promise<TableHandle>;
}

export interface StorageHandlers {
  /** The handler of tables without STORED BY. */
  readonly native: NativeTables;
  readonly all: readonly StorageHandler[];
  /** By its name or one of its class names. */
  named(name: string): StorageHandler;
}

/**
 * `exact`: the splits hold only matching rows, so the engine drops the filter. `inexact`: the handler skips by it,
 * and the engine still checks each row. File statistics alone never make a filter exact.
 */
export type Pushdown = 'exact' | 'inexact' | 'unsupported';

/** A commit that a table still remembers. */
export interface TableVersion {
  readonly id: string;
  /** Milliseconds since 1970. */
  readonly committedAt: number;
  readonly operation: string;
  readonly isCurrent: boolean;
  /** What the format recorded about it, under its own keys. */
  readonly summary: ReadonlyMap<string, string>;
}

export interface TableHandle {
  readonly table: Table;
  /** All columns in the order of `SELECT *`, with the types that they are read and written in. */
  readonly columns: readonly Column[];
  /** Columns that `*` leaves out. They come from a split's constants or from its reader, like any other. */
  readonly hiddenColumns?: readonly Column[];
  /** Set when the handle cannot pin a version, so that two scans may give other rows. */
  readonly isUnpinned?: boolean;
  describe(): TableDescription;
  /** Oldest first. Absent when the format keeps no versions. */
  history?(): Promise<TableVersion[]>;
  pushdown(predicate: Predicate): Pushdown;
  /** Describes files; engine SQL is no business of a handler. */
  planScan(request: ScanRequest): Promise<ScanPlan>;
  /** Absent on read-only tables. Readers see nothing until the write commits. */
  beginWrite?(request: WriteRequest): Promise<PendingWrite>;
}
