import type { BatchStream } from '../core/data/column-batch.js';
import type { Settings } from '../core/settings/settings.js';
import type { Value } from '../core/data/values.js';
import type { Plan, StoredRows } from './plan.js';
import type { WriteTarget, WrittenFile } from './write.js';

/** How much of a plan's work is done, from 0 to 1, or undefined when unknown. It is cheap, and never throws. */
export type ProgressGauge = () => number | undefined;

export interface ExecutionContext {
  readonly settings: Settings;
  /** Aborting interrupts the engine; the pending call then rejects with the signal's reason. */
  readonly signal: AbortSignal;
  /** An engine offers a gauge for each plan that it runs. It is read only when someone asks for progress. */
  readonly watchProgress?: (gauge: ProgressGauge) => void;
  /** Adds a line to the operation log. */
  readonly log?: (level: 'INFO' | 'WARN', message: string) => void;
}

export interface EngineChoice {
  /** A cluster reads remote files itself. */
  readonly isCluster: boolean;
  /** Which engine and why, as a line of EXPLAIN. */
  readonly summary: string;
}

/** Runs plans whose scans have their splits. */
export interface ExecutionEngine {
  /** Where a plan would run; undefined when the settings leave no choice. */
  choose?(plan: Plan, context: ExecutionContext): Promise<EngineChoice | undefined>;
  /** The plan's rows as clients see them, produced no faster than they are taken. */
  query(plan: Plan, context: ExecutionContext): Promise<BatchStream>;
  /** All rows of a small result with primitive columns, as exact values. */
  values(plan: Plan, context: ExecutionContext): Promise<Value[][]>;
  write(plan: Plan, target: WriteTarget, context: ExecutionContext): Promise<WrittenFile[]>;
  /** Evaluates a plan for `materialize` nodes. Plans that read the rows run where they are kept. */
  store(plan: Plan, context: ExecutionContext): Promise<StoredRows>;
  /** Frees what the engine keeps of the files at or below these locations, for which nobody has any more use. */
  forgetFiles?(locations: readonly string[]): Promise<void>;
  /** The same, in the background, for local files that have gone or changed. It is never needed for a right answer. */
  forgetChangedFiles?(): void;
  /** The bytes of this machine's memory that count against its limit. */
  memoryInUse?(): Promise<number>;
  /** Lowers that limit by the bytes that other engines of this process take now, but not below a quarter. */
  leaveMemory?(bytes: number): Promise<void>;
  close(): Promise<void>;
}
