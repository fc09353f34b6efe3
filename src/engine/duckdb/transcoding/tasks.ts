// What the main thread asks of a worker, and the answers.
import type { ColumnStatistics } from '../../../core/data/column-statistics.js';
import type { Field, HiveType } from '../../../core/data/types.js';
import type { DecodeRequest } from '../../../formats/codec.js';
import type { CodecName, Reading } from '../../../formats/codecs.js';
import type { Writing } from '../../../formats/encoders.js';
import type { FileRange, Piece } from '../../../formats/pieces.js';
import type { TextProfile } from '../../../formats/text/profile.js';
import type { RawBatch } from './raw-batches.js';

/** Finds the pieces of `source`. */
export interface CutTask {
  readonly kind: 'cut';
  readonly source: string;
  /** Changes whenever the file does. */
  readonly version: string;
  readonly codec: CodecName;
}

export interface ProfileTask {
  readonly kind: 'profile';
  readonly source: string;
  readonly range: FileRange;
  readonly isCopy: boolean;
}

export interface ColumnSet {
  readonly reading: Reading;
  readonly columns: readonly Field[];
  /** What the columns are called in the scratch file. */
  readonly names: readonly string[];
  /** Adds `POSITION_COLUMN`. */
  readonly withPositions: boolean;
}

/** Decodes a piece of `source` to Parquet at `target`. */
export interface DecodeTask extends Pick<CutTask, 'source' | 'version'> {
  readonly kind: 'decode';
  readonly target: string;
  readonly request: Omit<DecodeRequest, 'columns'>;
  readonly wanted: ColumnSet;
  /** It may stop once it has this many rows. */
  readonly limit: number;
  readonly addition: Addition | undefined;
}

/** If the task skips no rows, it need only add the `missing` columns to an earlier file of the piece. */
export interface Addition {
  readonly base: Decoded & { readonly path: string };
  /** A query is reading the file, so it must be copied. */
  readonly isShared: boolean;
  readonly missing: ColumnSet;
}

export interface DecodedColumn {
  readonly type: HiveType;
  /** False when it is NULL throughout. */
  readonly hasValues: boolean;
  readonly hasStrayBytes: boolean;
}

export interface Decoded {
  /** By their names in the scratch file. */
  readonly columns: ReadonlyMap<string, DecodedColumn>;
  readonly rows: number;
  readonly bytes: number;
  /** Whether the request or the limit left rows out. */
  readonly skippedRows: boolean;
}

/** Shared memory with the offset at which a part ends in its file, or -1 until the part is encoded. */
export type FileEnd = BigInt64Array;

export interface PartTask {
  readonly path: string;
  /** It takes this many of the task's rows, after those of the parts before it. */
  readonly rows: number;
  /** The end of the file's previous part. Without one, this part starts the file. */
  readonly after?: FileEnd | undefined;
  /** To be set for the file's next part. */
  readonly end?: FileEnd;
  /** If this part ends the file: the summaries of the earlier ones. */
  readonly finishing?: readonly unknown[];
}

/** Encodes rows, and writes them as parts of files. */
export interface EncodeTask {
  readonly kind: 'encode';
  readonly writing: Writing;
  readonly columns: readonly Field[];
  readonly sync: Uint8Array;
  readonly batches: readonly RawBatch[];
  /** The first batch has this many before those of the first part. */
  readonly skippedRows: number;
  readonly parts: readonly PartTask[];
}

export interface EncodedPart {
  /** Up to the end of the part. */
  readonly fileBytes: number;
  /** The part's own, if the file goes on. */
  readonly summaries: readonly unknown[];
  /** The file's, if it has ended. */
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

export type Task = CutTask | ProfileTask | DecodeTask | EncodeTask | JobTask;
export type ResultOf<T extends Task> = {
  cut: Piece[];
  profile: TextProfile;
  decode: Decoded;
  encode: EncodedPart[];
  job: void;
}[T['kind']];

export type Reply = 'ready' | { readonly result: ResultOf<Task> } | { readonly error: string };

/** Throws once the task has been cancelled. */
export type Checkpoint = () => void;

export const scratchColumn = (index: number): string => `c${index}`;
export const POSITION_COLUMN = 'position';
