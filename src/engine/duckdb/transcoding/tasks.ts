// What the main thread asks of a worker, and the answers.
import type { ColumnStatistics } from '../../../core/data/column-statistics.js';
import type { Field, HiveType } from '../../../core/data/types.js';
import type { DecodeRequest } from '../../../formats/codec.js';
import type { Reading, Writing } from '../../../formats/codecs.js';

/** Decodes part of `source` to Parquet at `target`, in columns named by `scratchColumn` and `POSITION_COLUMN`. */
export interface DecodeTask {
  readonly kind: 'decode';
  readonly source: string;
  readonly target: string;
  readonly reading: Reading;
  readonly request: DecodeRequest;
  readonly withPositions: boolean;
  /** It may stop once it has this many rows. */
  readonly limit: number;
}

export interface Decoded {
  readonly types: readonly HiveType[];
  readonly rows: number;
  readonly bytes: number;
  /** Whether the predicate or the limit left rows out. */
  readonly skippedRows: boolean;
  readonly hasStrayBytes: boolean;
}

/** Encodes the engine's Parquet at `source` as `target`. */
export interface EncodeTask {
  readonly kind: 'encode';
  readonly source: string;
  readonly target: string;
  readonly writing: Writing;
  readonly columns: readonly Field[];
}

export interface Encoded {
  readonly rows: number;
  readonly bytes: number;
  readonly statistics: readonly ColumnStatistics[];
}

/** Other long work that makes `target` from `source`. */
export type FileJob<Options> = (
  source: string,
  target: string,
  options: Options,
  checkpoint: Checkpoint,
) => Promise<void>;

export interface JobTask {
  readonly kind: 'job';
  readonly source: string;
  readonly target: string;
  /** The path of a built module that exports a `FileJob` named `job`. */
  readonly module: string;
  readonly options: unknown;
}

export type Task = DecodeTask | EncodeTask | JobTask;
export type ResultOf<T extends Task> = { decode: Decoded; encode: Encoded; job: void }[T['kind']];

export type Reply = 'ready' | { readonly result: ResultOf<Task> } | { readonly error: string };

/** Throws once the task has been cancelled. */
export type Checkpoint = () => void;

export const scratchColumn = (index: number): string => `c${index}`;
/** No column of a table has such a name, so COPY's statistics cannot be taken for those of one. */
export const stagedColumn = (index: number): string => `staged:${index}`;
export const POSITION_COLUMN = 'position';
