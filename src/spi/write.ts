// What a handler tells an engine to write, and what the engine reports back.
import type { ColumnStatistics } from '../core/data/column-statistics.js';
import type { Settings } from '../core/settings/settings.js';
import type { StorageFormat } from '../core/data/storage-format.js';
import type { HiveType } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import type { Clustering } from './clustering.js';
import type { ColumnRef, Expr } from './expr.js';
import type { SortKey } from './plan.js';
import type { PlanRunner } from './row-changes.js';
import type { VersionedOutput } from './versioned-files.js';

export interface WriteRequest {
  /** The rows to write: one column for each of the handle's, in its order and of its type. */
  readonly columns: readonly ColumnRef[];
  readonly overwrite: boolean;
  /** The PARTITION clause: a value of the column's type, or undefined for a dynamic one. The rows carry the values too. */
  readonly partition: ReadonlyMap<string, Value | undefined>;
  /** Leave the partition alone if it exists. */
  readonly ifNotExists: boolean;
  readonly settings: Settings;
  /** Build the expressions of a target, from any function in the registry. */
  readonly call: (name: string, ...args: Expr[]) => Expr;
  readonly cast: (expr: Expr, type: HiveType) => Expr;
}

/** The properties of a Hive format include the table's. */
export type OutputFormat = { readonly format: 'hive'; readonly storage: StorageFormat } | VersionedOutput;

export interface PartitionLimit {
  /** How many of the target's `partitionBy`, from the first, make a partition. */
  readonly keys: number;
  /** An engine's count at which to `check`. Below it only the handler can tell, as NULL and '' may share a partition. */
  readonly surelyTooMany: number;
  /** Throws if a write to this many partitions, or more, is refused. */
  readonly check: (count: number) => void;
}

export interface WriteTarget {
  /** A scratch directory that does not exist yet. The handler moves the files from it to their places. */
  readonly directory: string;
  readonly output: OutputFormat;
  readonly columns: readonly { readonly name: string; readonly expr: Expr }[];
  /** Rows that differ in these values go to different files. */
  readonly partitionBy: readonly Expr[];
  /** Lets an engine refuse early. The handler still counts the partitions of the written files. */
  readonly partitionLimit?: PartitionLimit;
  /** The order of the rows within each file. */
  readonly sortBy?: readonly SortKey[];
  /** In place of `sortBy`. The driver turns it into further keys and an order before an engine sees the target. */
  readonly clustering?: Clustering | undefined;
  /** Without it, each partition gets exactly one file. With it, start a new one at about this size. */
  readonly targetFileBytes?: number;
  /** Without `partitionBy`: report the file even if it has no rows. */
  readonly keepsEmptyFile?: boolean;
  /** The rows take the place of stored ones that the user did not ask to change, so fail rather than alter a value. */
  readonly isRewrite?: boolean;
}

export type { ColumnStatistics };

/** A file with at least one row, unless the target keeps an empty one. It is complete, but not yet flushed to disk. */
export interface WrittenFile {
  readonly path: string;
  readonly rows: number;
  readonly bytes: number;
  /** The values of `partitionBy`. */
  readonly partition: readonly Value[];
  readonly statistics: readonly ColumnStatistics[];
}

export interface PendingWrite {
  readonly target: WriteTarget;
  /** Set when the files are only the input of work that can still be cancelled. `commit` then calls `beginCommit`. */
  readonly isStaged?: boolean;
  /** Makes all of the rows visible, durably, or none of them. */
  commit(files: readonly WrittenFile[], runner: PlanRunner): Promise<void>;
  /** Removes whatever was not committed. Always called last, after a commit too. */
  close(): Promise<void>;
}
