import { delimitersOf, separatorAt } from '../../../formats/text/delimiters.js';
import { keyword, sql, text } from '../../../functions/sql.js';
import { BLOCK_OFFSET, type HiveLayout } from '../../../spi/scan.js';
import { DelimitedSerde } from '../serdes/delimited.js';
import type { FileRows, FileScan } from './reader.js';
import { linesOf, prepareText } from './text-lines.js';

export async function readDelimited(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  const delimiters = delimitersOf(layout.storage.properties);
  const serde = new DelimitedSerde(delimiters, scan.connection.settings);
  const files = await prepareText(layout, scan);
  const positionOf = (name: string) => layout.columns.findIndex((column) => column.name === name) + 1;
  const fileIndex = sql`file_index`;

  // DuckDB splits fields faster than an expression can, but it drops empty lines and knows no escapes.
  const separator = separatorAt(delimiters, 0);
  const splitsNatively =
    /^[\p{ASCII}]$/u.test(separator) &&
    !'\0\r\n'.includes(separator) &&
    delimiters.escape === undefined &&
    !delimiters.lastColumnTakesRest &&
    !files.hasOffsets &&
    !files.profiles.some(({ hasEmptyLines }) => hasEmptyLines);
  if (splitsNatively) {
    const names = layout.columns.map((_, i) => `f${i + 1}`);
    const from = files.read(
      sql`columns = {${names.map((name) => sql`${keyword(name)}: 'VARCHAR'`)}}`,
      sql`delim = ${text(separator)}, null_padding = true, nullstr = chr(10)`,
    );
    return {
      from,
      fileIndex,
      values: scan.columns.map(({ name, type }) => serde.decode(sql`f${positionOf(name)}`, type)),
    };
  }
  const values = scan.columns.map(({ name, type }) => {
    if (name === BLOCK_OFFSET) return sql`line_offset`;
    const position = positionOf(name);
    const takesRest = delimiters.lastColumnTakesRest && position === layout.columns.length;
    return serde.decode(takesRest ? serde.rest(sql`pieces`, position, 0) : sql`pieces[${position}]`, type);
  });
  return { from: sql`(SELECT ${serde.split(sql`line`, 0)} AS pieces, * FROM (${linesOf(files)}))`, fileIndex, values };
}
