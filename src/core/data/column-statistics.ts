import type { PresentValue } from './values.js';

/** What a written file holds in a column, or in a field of nested structs. */
export interface ColumnStatistics {
  /** The column's name, then the names of the nested fields down to a primitive one. */
  readonly path: readonly string[];
  readonly bytes?: number | undefined;
  /** NULL and NaN included. */
  readonly values?: number | undefined;
  readonly nulls?: number | undefined;
  readonly nans?: number | undefined;
  readonly lower?: PresentValue | undefined;
  readonly upper?: PresentValue | undefined;
}
