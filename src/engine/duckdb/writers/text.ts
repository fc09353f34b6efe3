import type { StorageFormat } from '../../../core/storage-format.js';
import { UTF8 } from '../../../formats/text/charsets.js';
import { copyAsStored, textOptionsOf } from '../../../formats/text/text-files.js';
import { sql } from '../../../functions/sql.js';
import { lineSerdeOf } from '../serdes/choose-serde.js';
import { fieldsOf, rewritten, type FileWrite, type FileWriter } from './writer.js';

export function textWriter(storage: StorageFormat, write: FileWrite): FileWriter {
  const { settings, signal } = write.connection;
  const options = textOptionsOf(storage.properties);
  const line = lineSerdeOf(storage, fieldsOf(write), settings).encodeRow(write.columns.map(({ value }) => value));
  const isFinished = options.headerLines + options.footerLines === 0 && options.encoding === UTF8;
  return {
    items: [sql`${line} AS line`],
    options: [sql`FORMAT csv, HEADER false, QUOTE '', ESCAPE '', COMPRESSION none`],
    finish: async (file) => (isFinished ? file : rewritten(file, (copy) => copyAsStored(file.path, copy, options, signal))),
  };
}
