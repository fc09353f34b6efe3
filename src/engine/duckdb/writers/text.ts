import { toHiveError } from '../../../core/errors.js';
import type { StorageFormat } from '../../../core/data/storage-format.js';
import { BINARY } from '../../../core/data/types.js';
import { compressFile, extensionOfCodec } from '../../../formats/hadoop-codecs.js';
import { UTF8 } from '../../../formats/text/charsets.js';
import { STAND_INS } from '../../../formats/text/record-delimiters.js';
import { textOptionsOf } from '../../../formats/text/text-files.js';
import { decodesBytes, replaceStrayBytes } from '../../../functions/duckdb/utf8.js';
import { sql, text, typed } from '../../../functions/sql.js';
import { lineSerdeOf } from '../serdes/choose-serde.js';
import { copyText } from '../transcoding/copy-text.js';
import { outputCodec } from './compression.js';
import { fieldsOf, rewritten, type FileWrite, type FileWriter } from './writer.js';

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
  const [codec, { signal }] = [outputCodec(connection.settings), connection];
  const isPlain =
    options.headerLines + options.footerLines === 0 &&
    options.encoding === UTF8 &&
    !options.highDelimiters &&
    options.recordDelimiter === undefined &&
    !connection.mayHaveStrayBytes &&
    !decodesBytes(line);
  return {
    writing: { codec: 'lines' },
    // As bytes, so that the escapes of stray bytes stay in them for `copyText`.
    columns: [{ name: 'line', value: typed(sql`encode(${line})`, BINARY) }],
    async finish(file) {
      const store = (copy: string) =>
        copyText(file.path, copy, { form: 'stored', options }, signal).catch((error: unknown) => {
          signal.throwIfAborted();
          throw toHiveError(error);
        });
      const stored = isPlain ? file : await rewritten(file, store);
      if (!codec) return stored;
      return rewritten(stored, (copy) => compressFile(stored.path, copy, codec, signal), extensionOfCodec(codec));
    },
  };
}
