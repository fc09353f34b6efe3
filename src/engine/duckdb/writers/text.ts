import { unsupported } from '../../../core/errors.js';
import type { StorageFormat } from '../../../core/storage-format.js';
import { copyWithMargins, textOptionsOf } from '../../../formats/text/text-files.js';
import { identifier, sql, text, typed, type Operand, type Sql } from '../../../functions/sql.js';
import type { WrittenFile } from '../../../spi/write.js';
import { fileList } from '../readers/reader.js';
import { parquetWriter } from './parquet.js';
import { rewritten, type FileWrite, type FileWriter } from './writer.js';

const AS_LINES = sql`FORMAT csv, HEADER false, QUOTE '', ESCAPE '', COMPRESSION none`;

/** Writes the line that `encode` makes of each row. */
export function textWriter(
  encode: (row: readonly Operand[]) => Sql,
  { properties }: StorageFormat,
  write: FileWrite,
): FileWriter {
  const { columns, connection, isSorted } = write;
  const options = textOptionsOf(properties);
  if (options.encoding !== 'utf-8') throw unsupported(`Writing text in ${options.encoding}`);
  const addMargins = async (file: WrittenFile) =>
    options.headerLines + options.footerLines > 0
      ? rewritten(file, (copy) => copyWithMargins(file.path, copy, options))
      : file;
  if (!isSorted)
    return {
      items: [sql`${encode(columns.map(({ value }) => value))} AS line`],
      options: [AS_LINES],
      finish: addMargins,
    };

  const line = encode(columns.map(({ name, value }) => typed(identifier(name), value.type)));
  const toLines = ({ path }: WrittenFile, copy: string) =>
    connection.rows(
      sql`COPY (SELECT ${line} FROM read_parquet(${fileList([path])}, hive_partitioning = false)) TO ${text(copy)} (${AS_LINES})`,
    );
  return {
    ...parquetWriter({ compression: 'lz4' }, write),
    finish: async (file) => addMargins(await rewritten(file, (copy) => toLines(file, copy))),
  };
}
