import type { Compression } from '../compression.js';

/** A column or nested field. The children of a list or map are its element, or its key and value. */
export interface FieldIds {
  readonly id: number;
  readonly name: string;
  readonly children: readonly FieldIds[];
  /** What the field is called in a file that has no ids, if not `name`. */
  readonly names?: readonly string[] | undefined;
  /** More attributes to write on the field's type, such as `iceberg.required`. */
  readonly attributes?: Readonly<Record<string, string>> | undefined;
}

/** How the wanted columns are found in a file. */
export type ColumnMatching =
  /** `columns` are all of the table's, in order. A file that names its columns `_col0`, … is always read by position. */
  | { readonly by: 'name' | 'position'; readonly columns: readonly string[] }
  /** A file without ids is read by name. */
  | { readonly by: 'id'; readonly fields: readonly FieldIds[] };

export interface OrcReadOptions {
  readonly matching: ColumnMatching;
  /** For the timestamps of a file that does not name its writer's zone. */
  readonly timeZone: string;
  /** For a file from Java that does not name its calendar. */
  readonly isProlepticByDefault: boolean;
}

export interface OrcWriteOptions {
  readonly compression: Compression | 'none';
  readonly chunkBytes: number;
  /** The memory that a stripe's rows take before they are encoded. */
  readonly stripeBytes: number;
  /** Rows per entry of the row index; 0 writes no index. */
  readonly rowIndexStride: number;
  /** Text is a dictionary while at most this share of its values are distinct. */
  readonly dictionaryThreshold: number;
  readonly fieldIds?: readonly FieldIds[] | undefined;
}
