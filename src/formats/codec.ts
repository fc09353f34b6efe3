// The contract of a file format that the engine cannot read itself. A codec runs in a worker thread, so it
// may block, and its options must survive a structured clone.
import type { Predicate } from '../core/filters/predicate.js';
import type { Field, HiveType } from '../core/data/types.js';
import type { InputFile } from './files.js';
import type { FileRange, Segment } from './pieces.js';
import type { Batch } from './vectors.js';

export interface DecodeRequest {
  /** May be empty: then only the number of rows matters. */
  readonly columns: readonly Field[];
  /** Rows that cannot match may be left out. It tests only wanted columns. */
  readonly predicate: Predicate;
  /** The whole file, or some of its segments in a row. */
  readonly range: FileRange;
  /** Rows in stripes that lie outside these are left out. */
  readonly ranges?: readonly FileRange[] | undefined;
}

export interface DecodedBatch extends Batch {
  /** The position of the batch in the whole file, where the format knows it. */
  readonly firstRow?: number;
}

export interface Decoding {
  /** The types of the vectors: the wanted ones in shape, with the file's own primitives where those differ. */
  readonly types: readonly HiveType[];
  /** About `BATCH_BYTES` each. Text need not be valid UTF-8, and a char has no trailing blanks. */
  readonly batches: Iterable<DecodedBatch>;
  /** Whether some rows of the range are left out. */
  readonly skipsRows: boolean;
}

export const BATCH_BYTES = 8 << 20;
export const MAX_BATCH_ROWS = 30_000;

/** Errors need not name the file: the caller adds that. */
export interface Codec<ReadOptions> {
  /** In order. */
  segments(file: InputFile): Promise<Iterable<Segment>>;
  decode(file: InputFile, request: DecodeRequest, options: ReadOptions): Promise<Decoding>;
}

export const corrupt = (what: string): Error => new Error(`It is truncated or corrupt: ${what}`);
