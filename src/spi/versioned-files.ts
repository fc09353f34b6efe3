// The files of table formats that version their schemas and rows.
import type { HiveType } from '../core/types.js';

/** A column or nested field with its id in the file. The children of a list or map are `element`, `key`, `value`. */
export interface IdentifiedField {
  readonly id: number;
  readonly name: string;
  readonly type: HiveType;
  readonly children: readonly IdentifiedField[];
}

export type VersionedLayout = { readonly format: 'parquet-by-id'; readonly fields: readonly IdentifiedField[] };

/** What such a format adds to a split. */
export interface VersionedSplit {
  /** The number of rows in the file, where the table's metadata has it. */
  readonly rows?: number;
}

export type VersionedOutput = {
  readonly format: 'parquet';
  readonly compression: string;
  readonly fieldIds: readonly IdentifiedField[];
};
