// What a table offers for DELETE, UPDATE and MERGE.
import { HiveError } from '../core/errors.js';
import type { Predicate } from '../core/filters/predicate.js';
import type { Settings } from '../core/settings/settings.js';
import type { HiveType } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import type { ColumnRef } from './expr.js';
import type { Plan } from './plan.js';
import type { TableHandle } from './storage-handler.js';
import type { WriteRequest, WriteTarget, WrittenFile } from './write.js';

/** Runs plans that a handler builds, as part of the current statement. */
export interface PlanRunner extends Pick<WriteRequest, 'call' | 'cast'> {
  readonly settings: Settings;
  readonly signal: AbortSignal;
  readonly newColumn: (name: string, type: HiveType) => ColumnRef;
  readonly values: (plan: Plan) => Promise<Value[][]>;
  readonly write: (plan: Plan, target: WriteTarget) => Promise<WrittenFile[]>;
  /** Adds a line to the statement's operation log. */
  readonly log: (level: 'INFO' | 'WARN', message: string) => void;
  /** Call just before the commit point. It throws if the statement was cancelled. */
  readonly beginCommit: () => void;
}

export interface RowChanges {
  readonly operation: 'delete' | 'update' | 'merge';
  /** A row per change. It may hold `rand()`, so it must be run only once. */
  readonly plan: Plan;
  /** The row that goes, by the columns of `rowIdentity`. They are NULL when a row is only added. */
  readonly identity: readonly ColumnRef[];
  /** The row that comes, in the table's columns, wherever `present` is true. Absent when none ever does. */
  readonly replacement?: { readonly present: ColumnRef; readonly columns: readonly ColumnRef[] } | undefined;
}

export interface RowChanger {
  /** Columns that together tell apart the rows that scans of this handle give. The first is never NULL. */
  readonly rowIdentity: readonly string[];
  /** Commits the changes as one, and returns their number. */
  change(changes: RowChanges, runner: PlanRunner): Promise<number>;
  /** Deletes the rows that pass, if that takes only metadata, and returns their number. Else it changes nothing. */
  deleteWholeFiles?(predicate: Predicate, runner: PlanRunner): Promise<number | undefined>;
}

export interface ChangeableTable extends TableHandle {
  rowChanger(): RowChanger;
}

export const isChangeable = (table: TableHandle): table is ChangeableTable => 'rowChanger' in table;

/** Another commit changed what the statement had read. Nothing was committed, so it can be run again. */
export class ConflictError extends HiveError {
  constructor(reason: HiveError) {
    super(reason.message, reason.sqlState, reason.code);
  }
}
