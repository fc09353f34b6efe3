// The contract for writing a file format that the engine lacks. A file is a header, parts and a trailer. Parts know
// nothing of each other, so several worker threads encode those of one file at once.
import type { ColumnStatistics } from '../core/data/column-statistics.js';
import type { Field } from '../core/data/types.js';
import type { Batch } from './vectors.js';

export interface Part {
  /** There is at least one row, and no text is a dictionary. */
  readonly batches: Iterable<Batch>;
  /** Whether it comes right after the header. */
  readonly isFirst: boolean;
  /** Takes the next of its bytes, and keeps their memory. */
  readonly write: (bytes: Uint8Array) => void;
}

export interface Ending {
  readonly trailer: readonly Uint8Array[];
  readonly statistics: readonly ColumnStatistics[];
}

/** A summary is what the end of a file needs to know of a part. It must survive a structured clone. */
export interface Encoder<Summary = unknown> {
  readonly header: Uint8Array;
  encode(part: Part): Summary;
  finish?(summaries: readonly Summary[]): Ending;
}

export interface EncoderContext {
  readonly columns: readonly Field[];
  /** `SYNC_BYTES` random bytes, the same for all parts of a file, for a format that marks its blocks. */
  readonly sync: Uint8Array;
  /** Throws once the write has been cancelled. */
  readonly checkpoint: () => void;
}

export const SYNC_BYTES = 16;
