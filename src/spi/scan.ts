// What a handler tells an engine to read.
import type { StorageFormat } from '../core/data/storage-format.js';
import type { Field } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import { ALWAYS, type Predicate } from '../core/filters/predicate.js';
import type { Expr } from './expr.js';
import type { PlanRunner } from './row-changes.js';
import type { VersionedLayout, VersionedSplit } from './versioned-files.js';

export type VirtualColumn = 'file-name';

/** The hidden column with the offset in its file of a row's line, record, row group or stripe. */
export const BLOCK_OFFSET = 'block__offset__inside__file';

/** Files as a native Hive table or partition declares them. */
export interface HiveLayout {
  readonly format: 'hive';
  /** Its properties include the table's, as a SerDe sees them in Hive. */
  readonly storage: StorageFormat;
  /**
   * The columns in the files, under the table's names. A partition's may be fewer than the table's, and the rest are
   * NULL; or of other types, and the engine converts them.
   */
  readonly columns: readonly Field[];
}

/** How to read a file. Splits that share one layout object are read together. */
export type FileLayout = HiveLayout | VersionedLayout;

/** Whole lines of a text file, row groups of a Parquet file or stripes of an ORC file. `end` is past the last byte. */
export interface BlockRange {
  readonly start: number;
  readonly end: number;
}

export interface Split extends VersionedSplit {
  /** What the guard gives for the file. If that is in S3, the engine gets a local copy in its place. */
  readonly path: string;
  /** The file as INPUT__FILE__NAME shows it. */
  readonly location: string;
  readonly bytes: number;
  /** Changes whenever the file does. */
  readonly version?: string;
  /** The table only reads it, through a pattern or a manifest. */
  readonly isBorrowed?: boolean;
  readonly layout: FileLayout;
  /** Columns that are not in the file and have one value for all of it. Splits of one layout name the same ones. */
  readonly constants?: ReadonlyMap<string, Value>;
  /** Only the rows in these are needed. They ascend, and there is at least one. An engine may read the whole file. */
  readonly ranges?: readonly BlockRange[];
}

/** Lets a handler query an index of its own while it plans a scan. */
export interface ScanLookup extends Pick<PlanRunner, 'call' | 'cast' | 'newColumn' | 'values'> {
  /** What the query requires of each row, on columns that have the table's names. The engine still checks them. */
  readonly conditions: readonly Expr[];
}

export interface ScanRequest {
  /** The table's columns that the query uses. */
  readonly columns: readonly string[];
  readonly predicate: Predicate;
  /** Any this many of the rows that pass `predicate` are enough. A handler may ignore it. */
  readonly limit?: number | undefined;
  /**
   * Set under a LIMIT. A handler with many splits may offer some, each only once: true means that those offered so far
   * have all the rows that the query needs, so that it can stop there.
   */
  readonly isEnough?: ((splits: readonly Split[]) => Promise<boolean>) | undefined;
  /**
   * Which of these partitions pass the query's conditions on `columns` alone, those that `predicate` cannot express
   * included, such as `year(day) = 2024`.
   */
  readonly selectPartitions: (
    columns: readonly Field[],
    partitions: readonly (readonly Value[])[],
  ) => Promise<boolean[]>;
  /** That of the plan's scan. */
  readonly isFetched?: boolean | undefined;
  /** Absent unless the scan is a query's. */
  readonly lookup?: ScanLookup | undefined;
  readonly signal: AbortSignal;
}

/** Asks for all of a table's files. */
export const wholeTable = (signal: AbortSignal, columns: readonly string[] = []): ScanRequest => ({
  columns,
  predicate: ALWAYS,
  selectPartitions: (_, partitions) => Promise.resolve(partitions.map(() => true)),
  signal,
});

/** Undefined means unknown. */
export interface Amounts {
  readonly files: number | undefined;
  readonly rows: number | undefined;
  readonly bytes: number | undefined;
}

export const UNKNOWN_AMOUNTS: Amounts = { files: undefined, rows: undefined, bytes: undefined };

export interface ScanPlan {
  readonly splits: readonly Split[];
  readonly kept: Amounts;
  readonly total: Amounts;
  /** Set when the splits give exactly this many rows, so that counting them needs no reading. */
  readonly exactRows?: number | undefined;
  /** Two values between which all of a decimal column's lie, where the table's metadata says so. */
  readonly boundsOf?: (column: string) => readonly [lower: Value, upper: Value] | undefined;
  /** Lines for EXPLAIN ANALYZE to show under the scan, such as `index: by_id`. */
  readonly notes?: readonly string[];
  /** Called once when the statement no longer reads the splits. */
  readonly release?: () => void;
}
