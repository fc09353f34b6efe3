// Rows from records of text that a worker cuts into cells.
import { at } from '../../../core/lists.js';
import { BIGINT, STRING } from '../../../core/data/types.js';
import { ALWAYS } from '../../../core/filters/predicate.js';
import type { Reading } from '../../../formats/codecs.js';
import { WHOLE_LINE, type Splitting } from '../../../formats/text/cells.js';
import { nullOf } from '../../../functions/duckdb/types.js';
import { sql, type Sql } from '../../../functions/sql.js';
import { BLOCK_OFFSET, type HiveLayout, type Split } from '../../../spi/scan.js';
import { lineSerdeOf } from '../serdes/choose-serde.js';
import { readDecoded } from '../transcoding/read-decoded.js';
import { decodeLines, failInFile, fileNameOf } from './lines.js';
import type { FileRows, FileScan } from './reader.js';

/** `files` are read in the place of the scan's splits. */
export async function readCells(
  readingOf: (splitting: Splitting) => Reading,
  layout: HiveLayout,
  scan: FileScan,
  files: readonly Split[] = scan.splits,
): Promise<FileRows> {
  const { cells } = lineSerdeOf(layout.storage, layout.columns, scan.connection.settings);
  const indexes = scan.columns.map((column) => layout.columns.findIndex(({ name }) => name === column.name));
  const stored = indexes.filter((index) => index >= 0);
  const names = stored.length > 0 ? [WHOLE_LINE, ...stored.flatMap((index) => cells?.numbersOf(index) ?? [])] : [];
  const columns = [
    ...names.map((name) => ({ name: String(name), type: STRING })),
    ...(stored.length < indexes.length ? [{ name: BLOCK_OFFSET, type: BIGINT }] : []),
  ];
  const reading = readingOf(cells?.splitting ?? { kind: 'none' });
  const rows = await readDecoded({ readingOf: () => reading }, { ...scan, splits: files, columns, predicate: ALWAYS });
  const valueOf = (name: string | number): Sql | undefined => {
    const place = columns.findIndex((column) => column.name === String(name));
    return rows.haveValues[place] ? at(rows.values, place) : undefined;
  };
  const [line, offset] = [valueOf(WHOLE_LINE), valueOf(BLOCK_OFFSET) ?? nullOf(BIGINT)];
  const items = sql`${line ?? nullOf(STRING)} AS line, ${offset} AS line_offset, ${rows.fileIndex} AS file_index`;
  const lines = sql`SELECT *, ${items} FROM ${rows.from}`;
  if (!cells) return decodeLines(lines, layout, scan);

  const fromCells = scan.columns.map((column, i) =>
    at(indexes, i) < 0
      ? sql`line_offset`
      : cells.column(cells.numbersOf(at(indexes, i)).map(valueOf), column, failInFile),
  );
  if (!line) {
    const from = sql`(SELECT *, ${fileNameOf(scan.splits)} AS file_name FROM (${lines}))`;
    return { from, values: fromCells, fileIndex: sql`file_index` };
  }
  const uncut = decodeLines(lines, layout, scan, true);
  const values = fromCells.map((value, i) => sql`CASE WHEN line IS NULL THEN ${value} ELSE ${at(uncut.values, i)} END`);
  return { ...uncut, values };
}
