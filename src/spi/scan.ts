// What a handler tells an engine to read.
import type { Predicate } from '../core/predicate.js';
import type { HiveType } from '../core/types.js';
import type { Value } from '../core/values.js';

export type VirtualColumn = 'file-name';

/** A column or nested field with its id in the file. The children of a list or map are `element`, `key`, `value`. */
export interface IdentifiedField {
  readonly id: number;
  readonly name: string;
  readonly type: HiveType;
  readonly children: readonly IdentifiedField[];
}

/** How to read a file. Splits that share one layout object are read together. */
export type FileLayout = { readonly format: 'parquet-by-id'; readonly fields: readonly IdentifiedField[] };

export interface Split {
  /** A local path. */
  readonly path: string;
  /** The file as INPUT__FILE__NAME shows it. */
  readonly location: string;
  readonly bytes: number;
  readonly layout: FileLayout;
  /** Columns that are not in the file and have one value for all of it. Splits of one layout name the same ones. */
  readonly constants?: ReadonlyMap<string, Value>;
}

export interface ScanRequest {
  /** The table's columns that the query uses. */
  readonly columns: readonly string[];
  readonly predicate: Predicate;
  readonly signal: AbortSignal;
}

/** Undefined means unknown. */
export interface Amounts {
  readonly files: number | undefined;
  readonly rows: number | undefined;
  readonly bytes: number | undefined;
}

export interface ScanPlan {
  readonly splits: readonly Split[];
  readonly kept: Amounts;
  readonly total: Amounts;
  /** Called once when the statement no longer reads the splits. */
  readonly release?: () => void;
}
