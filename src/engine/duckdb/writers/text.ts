import { stat } from 'node:fs/promises';
import { unsupported } from '../../../core/errors.js';
import type { StorageFormat } from '../../../core/storage-format.js';
import { copyWithMargins, textOptionsOf } from '../../../formats/text/text-files.js';
import { sql, type Sql } from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import type { FileWriter } from './writer.js';

/** Writes the text of `line` for each row. */
export function textWriter(line: Sql, { properties }: StorageFormat): FileWriter {
  const options = textOptionsOf(properties);
  if (options.encoding !== 'utf-8') throw unsupported(`Writing text in ${options.encoding}`);
  const addMargins = async (file: WrittenFile) => {
    const path = `${file.path}.whole`;
    await copyWithMargins(file.path, path, options);
    return { ...file, path, bytes: (await stat(path)).size };
  };
  return {
    items: [sql`${line} AS line`],
    options: [sql`FORMAT csv, HEADER false, QUOTE '', ESCAPE '', COMPRESSION none`],
    finish: options.headerLines + options.footerLines > 0 ? addMargins : undefined,
  };
}
