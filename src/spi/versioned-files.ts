// The files of table formats that version their schemas and rows.
import { BIGINT, type HiveType } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';

/** A column or nested field with its id in the file. The children of a list or map are `element`, `key`, `value`. */
export interface IdentifiedField {
  readonly id: number;
  readonly name: string;
  readonly type: HiveType;
  readonly children: readonly IdentifiedField[];
  /** What the field may be called in a file that has no ids. */
  readonly names?: readonly string[] | undefined;
  /** Set on the columns of a format that matches by name, in any letter case, even where a file has ids. */
  readonly ignoresIds?: boolean;
  /** Its value in a file that lacks it. */
  readonly initialDefault?: Value | undefined;
  readonly required?: boolean | undefined;
}

export const withDescendants = <Field extends { readonly children: readonly Field[] }>(
  fields: readonly Field[],
): Field[] => fields.flatMap((field) => [field, ...withDescendants(field.children)]);

export type Container = 'parquet' | 'orc' | 'avro';

const reserved = (id: number, name: string, type = BIGINT): IdentifiedField => ({ id, name, type, children: [] });

/** A row's number in its file, from 0. */
export const ROW_POSITION = reserved(2147483645, 'row__position');
/** A row's lasting identity. Where a file has none, it counts up from the split's `firstRowId`. */
export const ROW_ID = reserved(2147483540, 'row__lineage__id');
/** The commit that last changed a row. Where a file has none, it is the split's `sequence`. */
export const ROW_SEQUENCE = reserved(2147483539, 'last__updated__sequence__number');

/** The columns of a file of position deletes. */
export const DELETED_PATH = reserved(2147483546, 'file_path', { kind: 'string' });
export const DELETED_POSITION = reserved(2147483545, 'pos');

/** A struct is its fields in order, an array its elements, and a map its `[key, value]` pairs. */
export type NestedValue = Value | readonly NestedValue[];

export type VersionedLayout =
  | { readonly format: 'by-id'; readonly container: Container; readonly fields: readonly IdentifiedField[] }
  /** Rows that the handler makes itself. One split stands for them, and its file is not read. */
  | { readonly format: 'listed'; readonly rows: (columns: readonly string[]) => Iterable<readonly NestedValue[]> };

/** A column, then the names that lead through its structs to a primitive field. */
export interface FieldPath {
  readonly column: IdentifiedField;
  readonly nested: readonly string[];
}

interface StoredDeletes {
  /** A local path. */
  readonly path: string;
  readonly container: Container;
  readonly bytes: number;
  readonly sequence: number;
}

/** Rows to leave out. Splits that share a file of deletes share its object. */
export type Deletes =
  /** A Puffin deletion vector for one split. */
  | { readonly kind: 'vector'; readonly path: string; readonly offset: number; readonly bytes: number }
  /** Positions in files that are named by their locations, and whose sequence is not above this one. */
  | (StoredDeletes & { readonly kind: 'positions' })
  /** Rows with these keys in files of a lower sequence: of one partition, or else of all. NULL equals NULL. */
  | (StoredDeletes & { readonly kind: 'equality'; readonly keys: readonly FieldPath[]; readonly partition?: number });

/** What such a format adds to a split. */
export interface VersionedSplit {
  /** The number of rows in the file, where the table's metadata has it. */
  readonly rows?: number;
  /** Orders the commits that wrote files. */
  readonly sequence?: number;
  /** Equal for the splits and deletes of one partition. */
  readonly partition?: number;
  readonly deletes?: readonly Deletes[];
  /** By field id, for fields outside lists and maps: the value in the rows for which the file has none. */
  readonly fallbacks?: ReadonlyMap<number, Value> | undefined;
  readonly firstRowId?: bigint | undefined;
}

export type VersionedOutput = {
  readonly format: Container;
  readonly compression: string;
  /** Empty for Parquet files without ids. */
  readonly fieldIds: readonly IdentifiedField[];
  /**
   * For Parquet: the types to store these columns in. They differ from the columns' own only in the letter case of
   * nested names, and in timestamps with a zone, which take those without one as UTC.
   */
  readonly storedTypes?: ReadonlyMap<string, HiveType>;
  /** For Parquet: store every decimal as the fewest bytes that hold its precision, as Avro's `fixed` does. */
  readonly hasFixedDecimals?: boolean;
};
