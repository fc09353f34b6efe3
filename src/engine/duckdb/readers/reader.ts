import { unsupported } from '../../../core/errors.js';
import type { Predicate } from '../../../core/filters/predicate.js';
import type { Field } from '../../../core/data/types.js';
import { EMPTY, isLikeVariable, sql, text, type Sql } from '../../../functions/sql.js';
import type { Split } from '../../../spi/scan.js';
import type { Connection } from '../connection.js';

/** Files of one layout, and the columns wanted from them. Either all of the splits have ranges, or none has. */
export interface FileScan {
  readonly splits: readonly Split[];
  /** With a Hive layout: only columns that it has, in its types. */
  readonly columns: readonly Field[];
  /** Rows that fail it are not needed. A reader may use it to skip, and the engine still checks what it gives. */
  readonly predicate: Predicate;
  /** Only this many of the first rows are needed. A reader may ignore it. */
  readonly limit?: number | undefined;
  /** The statement's connection, for a reader that must look at the files first. */
  readonly connection: Connection;
}

export interface FileRows {
  /** A table expression. */
  readonly from: Sql;
  /** An expression over it for each of the wanted columns, of exactly the column's type. */
  readonly values: readonly Sql[];
  /** The position of a row's file among the splits. */
  readonly fileIndex: Sql;
}

/** DuckDB takes a path with `*`, `?` or `[` for a pattern, and in a pattern a backslash for a slash. */
function onlyMatching(path: string): Sql {
  const pattern = path.replace(/[*?[]/g, '[$&]');
  if (pattern !== path && path.includes('\\')) throw unsupported(`A path with a backslash and *, ? or [ (${path})`);
  return text(pattern);
}

export const fileList = (paths: readonly string[]): Sql => sql`[${paths.map(onlyMatching)}]`;

/** The columns that DuckDB adds to a file's, unless it has one of that name. */
export const VIRTUAL_COLUMNS = ['filename', 'file_index', 'file_row_number'];

/** A column of the FROM clause. Naming all of a wide file's columns would cost the engine's parser more than the rest of a scan. */
export const columnAt = (position: number): Sql => sql`#${position + 1}`;

/**
 * What follows a file's scan whose columns have these names in lower case. They are renamed if one would hide a virtual
 * column, or be mixed up with a lambda's variable, as DuckDB does within a struct and behind `columnAt`.
 */
export const renamingOf = (names: readonly string[]): Sql =>
  names.some((name) => VIRTUAL_COLUMNS.includes(name) || isLikeVariable(name))
    ? sql` AS stored(${names.map((_, i) => sql`stored${i}`)})`
    : EMPTY;

/** The one of `items` that belongs to a row's file. */
export const ofFile = (items: readonly Sql[], fileIndex: Sql): Sql => sql`[${items}][CAST(${fileIndex} AS BIGINT) + 1]`;
