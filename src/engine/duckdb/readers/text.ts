import { classify } from '../../../formats/hive-formats.js';
import { delimitersOf, separatorAt, type Delimiters } from '../../../formats/text/delimiters.js';
import { keyword, sql, text } from '../../../functions/sql.js';
import type { HiveLayout } from '../../../spi/scan.js';
import { DelimitedSerde } from '../serdes/delimited.js';
import { decodeLines } from './lines.js';
import type { FileRows, FileScan } from './reader.js';
import { linesOf, prepareText, type TextFiles } from './text-lines.js';

/** DuckDB splits fields faster than an expression can, but it drops empty lines and knows no escapes. */
function splitsNatively(delimiters: Delimiters, files: TextFiles): boolean {
  const separator = separatorAt(delimiters, 0);
  return (
    /^\p{ASCII}$/u.test(separator) &&
    !'\0\r\n'.includes(separator) &&
    !delimiters.nullText.includes(separator) &&
    delimiters.escape === undefined &&
    !delimiters.lastColumnTakesRest &&
    !files.hasOffsets &&
    !files.profiles.some(({ hasEmptyLines, hasStandIns }) => hasEmptyLines || hasStandIns)
  );
}

export async function readText(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  const delimiters = classify(layout.storage).encoding === 'delimited' ? delimitersOf(layout.storage) : undefined;
  const files = await prepareText(layout, scan);
  if (!delimiters || !splitsNatively(delimiters, files)) return decodeLines(linesOf(files), layout, scan);

  const serde = new DelimitedSerde(delimiters, layout.columns.length, scan.connection.settings);
  const fieldOf = (name: string) => keyword(`f${layout.columns.findIndex((column) => column.name === name)}`);
  return {
    from: files.read(
      sql`columns = {${layout.columns.map((_, i) => sql`f${i}: 'VARCHAR'`)}}`,
      sql`delim = ${text(separatorAt(delimiters, 0))}, null_padding = true, nullstr = ${text(delimiters.nullText)}`,
    ),
    fileIndex: sql`file_index`,
    values: scan.columns.map(({ name, type }) => serde.decodeField(fieldOf(name), type)),
  };
}
