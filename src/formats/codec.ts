// The contract of a file format that the engine cannot read or write itself. A codec runs in a worker thread, so it
// may block, and its options must survive a structured clone.
import type { ColumnStatistics } from '../core/data/column-statistics.js';
import type { Predicate } from '../core/filters/predicate.js';
import type { Field, HiveType } from '../core/data/types.js';
import type { InputFile, OutputFile } from './files.js';
import type { Batch } from './vectors.js';

export interface DecodeRequest {
  /** May be empty: then only the number of rows matters. */
  readonly columns: readonly Field[];
  /** Rows that cannot match may be left out. It tests only wanted columns. */
  readonly predicate: Predicate;
  /** Only the rows that start in these bytes. Each row belongs to exactly one of the ranges that cover a file. */
  readonly range: { readonly start: number; readonly end: number };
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
  /** Whether the predicate left rows out. Asked after the last batch. */
  skippedRows(): boolean;
}

export const BATCH_BYTES = 8 << 20;
export const MAX_BATCH_ROWS = 120_000;

export interface Encoder {
  /** The encoder may keep the batch. Its text is never a dictionary. */
  write(batch: Batch): void;
  finish(): readonly ColumnStatistics[];
}

/** Errors need not name the file: the caller adds that. */
export interface Codec<ReadOptions, WriteOptions> {
  decode(file: InputFile, request: DecodeRequest, options: ReadOptions): Promise<Decoding>;
  encode(file: OutputFile, columns: readonly Field[], options: WriteOptions): Promise<Encoder>;
}

export const corrupt = (what: string): Error => new Error(`It is truncated or corrupt: ${what}`);
