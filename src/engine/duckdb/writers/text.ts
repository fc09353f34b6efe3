import type { StorageFormat } from '../../../core/data/storage-format.js';
import { BINARY } from '../../../core/data/types.js';
import { extensionOfCodec } from '../../../formats/hadoop-codecs.js';
import { loadCharset, UTF8 } from '../../../formats/text/charsets.js';
import { STAND_INS } from '../../../formats/text/record-delimiters.js';
import { textOptionsOf } from '../../../formats/text/text-files.js';
import { decodesBytes, replaceStrayBytes } from '../../../functions/duckdb/utf8.js';
import { sql, text, typed } from '../../../functions/sql.js';
import { lineSerdeOf } from '../serdes/choose-serde.js';
import { outputCodec } from './compression.js';
import { fieldsOf, type FileWrite, type FileWriter } from './writer.js';

export function textWriter(storage: StorageFormat, write: FileWrite): FileWriter {
  const { connection, columns } = write;
  const options = textOptionsOf(storage);
  const record = lineSerdeOf(storage, fieldsOf(write), connection.settings).encodeRow(
    columns.map(({ value }) => value),
  );
  const line = (options.recordDelimiter === undefined ? [] : STAND_INS).reduce(
    (whole, [cutting, standIn]) => sql`replace(${whole}, ${text(cutting)}, ${text(standIn)})`,
    options.keepsStrayBytes || !decodesBytes(record) ? record : replaceStrayBytes(record),
  );
  const codec = outputCodec(connection.settings);
  // A worker's error would lose its code.
  if (options.encoding !== UTF8) loadCharset(options.encoding);
  const isPlain =
    codec === undefined &&
    options.headerLines + options.footerLines === 0 &&
    options.encoding === UTF8 &&
    !options.highDelimiters &&
    options.recordDelimiter === undefined &&
    !connection.mayHaveStrayBytes &&
    !decodesBytes(line);
  return {
    writing: { codec: 'text', options: { text: options, codec } },
    // As bytes, so that stray ones stay escaped while the encoder works on the text.
    columns: [{ name: 'line', value: typed(sql`encode(concat(${line}, chr(10)))`, BINARY) }],
    plainLine: isPlain ? line : undefined,
    extension: codec && extensionOfCodec(codec),
  };
}
