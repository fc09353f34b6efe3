import { mapConcurrently } from '../../../core/lists.js';
import type { Field } from '../../../core/data/types.js';
import type { Settings } from '../../../core/settings/settings.js';
import { codecOfFile } from '../../../formats/hadoop-codecs.js';
import { classify } from '../../../formats/hive-formats.js';
import { isAscii } from '../../../formats/text/cells.js';
import { textCodingOf, UTF8 } from '../../../formats/text/charsets.js';
import { delimitersOf, separatorAt, type Delimiters } from '../../../formats/text/delimiters.js';
import { textOptionsOf } from '../../../formats/text/text-files.js';
import { keyword, sql, text } from '../../../functions/sql.js';
import { BLOCK_OFFSET, type HiveLayout, type Split } from '../../../spi/scan.js';
import { lineSerdeOf } from '../serdes/choose-serde.js';
import { DelimitedSerde } from '../serdes/delimited.js';
import { DecodedCache } from '../transcoding/decoded-cache.js';
import { namingFile } from '../transcoding/source-files.js';
import { PARALLEL_TASKS } from '../transcoding/worker-pool.js';
import { readCells } from './cells.js';
import { decodeLines } from './lines.js';
import type { FileRows, FileScan } from './reader.js';
import { decompress, linesOf, prepareText, type TextFiles } from './text-lines.js';

/** DuckDB splits fields faster than an expression can, but it drops empty lines and knows no escapes. */
function splitsNatively(delimiters: Delimiters, files: TextFiles): boolean {
  const separator = separatorAt(delimiters, 0);
  return (
    isAscii(separator) &&
    !'\0\r\n'.includes(separator) &&
    !delimiters.nullText.includes(separator) &&
    delimiters.escape === undefined &&
    !delimiters.lastColumnTakesRest &&
    !files.hasOffsets &&
    !files.profiles.some(({ hasEmptyLines, hasStandIns }) => hasEmptyLines || hasStandIns)
  );
}

/** Whether a worker cuts the lines of whole files into cells. The engine does so itself for delimited text. */
export function isCutInWorker({ storage, columns }: HiveLayout, wanted: readonly Field[], settings: Settings): boolean {
  if (!['csv', 'json'].includes(classify(storage).encoding)) return false;
  const { encoding, footerLines, recordDelimiter } = textOptionsOf(storage, settings);
  const isPlain = encoding === UTF8 && footerLines === 0 && recordDelimiter === undefined;
  return (
    isPlain && !wanted.some(({ name }) => name === BLOCK_OFFSET) && !!lineSerdeOf(storage, columns, settings).cells
  );
}

async function readInWorker(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  const { connection } = scan;
  const { signal, settings } = connection;
  const copies: string[] = [];
  const uncompressed = async (split: Split): Promise<Split> => {
    const codec = codecOfFile(split.path);
    if (!codec) return split;
    const copy = connection.scratchFile();
    await namingFile(split, signal, () => decompress(split.path, copy, codec, signal));
    copies.push(copy);
    connection.locations.set(copy, split.location);
    return { path: copy, location: copy, bytes: split.bytes, layout };
  };
  const files = await mapConcurrently(scan.splits, uncompressed, PARALLEL_TASKS);
  if (copies.length > 0) connection.onClose(() => DecodedCache.of(connection).discard(copies));
  const options = {
    coding: textCodingOf(layout.storage),
    headerLines: textOptionsOf(layout.storage, settings).headerLines,
  };
  return readCells((splitting) => ({ codec: 'text', options: { ...options, splitting } }), layout, scan, files);
}

export async function readText(layout: HiveLayout, scan: FileScan): Promise<FileRows> {
  if (!scan.splits[0]?.ranges && isCutInWorker(layout, scan.columns, scan.connection.settings))
    return readInWorker(layout, scan);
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
