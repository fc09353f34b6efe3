// Rows from records that are text, whatever file holds them.
import { sql, raise, text, unlessNull, type Sql } from '../../../functions/sql.js';
import { BLOCK_OFFSET, type HiveLayout, type Split } from '../../../spi/scan.js';
import { lineSerdeOf } from '../serdes/choose-serde.js';
import type { Fail } from '../serdes/line-serde.js';
import { ofFile, type FileRows, type FileScan } from './reader.js';

/** Each problem carries the column `file_name`, so that the list of files is in the statement only once. */
export const failInFile: Fail = (problem) => raise(sql`'Cannot read ' || file_name || '. ' || ${problem}`);

export const fileNameOf = (splits: readonly Split[]): Sql =>
  ofFile(
    splits.map(({ location }) => text(location)),
    sql`file_index`,
  );

/** `lines` is a query with the columns `line`, `line_offset` and `file_index`. With `hasGaps`, a line may be NULL. */
export function decodeLines(
  lines: Sql,
  layout: HiveLayout,
  { splits, columns, connection }: FileScan,
  hasGaps = false,
): FileRows {
  const serde = lineSerdeOf(layout.storage, layout.columns, connection.settings);
  const parsed = serde.parse(sql`line`, failInFile);
  const values = columns.map((column) => {
    const index = layout.columns.findIndex(({ name }) => name === column.name);
    return column.name === BLOCK_OFFSET ? sql`line_offset` : serde.column(sql`parsed`, column, index, failInFile);
  });
  return {
    from: sql`(SELECT ${hasGaps ? unlessNull(sql`line`, parsed) : parsed} AS parsed, * FROM (SELECT *, ${fileNameOf(splits)} AS file_name FROM (${lines})))`,
    fileIndex: sql`file_index`,
    values,
  };
}
