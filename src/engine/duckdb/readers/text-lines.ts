// Text files as rows. DuckDB reads plain UTF-8 in place; any other file is first copied to that form.
import { executionError, HiveError, messageOf } from '../../../core/errors.js';
import { mapConcurrently } from '../../../core/lists.js';
import {
  copyAsPlainText,
  OFFSET_DIGITS,
  profileOf,
  textOptionsOf,
  type TextProfile,
} from '../../../formats/text/text-files.js';
import { sql, text, type Sql } from '../../../functions/sql.js';
import { BLOCK_OFFSET, type HiveLayout } from '../../../spi/scan.js';
import { fileList, type FileScan } from './reader.js';

// A noncharacter, for files in which the usual NUL could cut a line short.
const NO_DELIMITER = '\u{10FFFE}';

export interface TextFiles {
  readonly profiles: readonly TextProfile[];
  /** Whether each line starts with its offset. */
  readonly hasOffsets: boolean;
  /** `read_csv` over the files, with no quoting and these further options. */
  readonly read: (...options: Sql[]) => Sql;
}

export async function prepareText(
  { storage }: HiveLayout,
  { splits, columns, connection }: FileScan,
): Promise<TextFiles> {
  const { signal } = connection;
  const options = textOptionsOf(storage.properties);
  const hasOffsets = columns.some(({ name }) => name === BLOCK_OFFSET);
  const prepare = async (file: string) => {
    const profile = await profileOf(file, signal);
    return { file, profile, needsCopy: !profile.isPlain || (options.headerLines > 0 && profile.hasEmptyLines) };
  };
  const naming = <T>(file: string, work: Promise<T>) =>
    work.catch((error: unknown) => {
      throw error instanceof HiveError ? error : executionError(`Cannot read ${file}: ${messageOf(error)}`, error);
    });
  const originals = await mapConcurrently(splits, ({ path }) => naming(path, prepare(path)));
  const copiesAll =
    hasOffsets ||
    options.encoding !== 'utf-8' ||
    options.footerLines > 0 ||
    (options.headerLines > 0 && originals.some(({ needsCopy }) => needsCopy));
  const files = await mapConcurrently(originals, async (original) => {
    if (!copiesAll && !original.needsCopy) return original;
    const copy = connection.scratchFile();
    await naming(original.file, copyAsPlainText(original.file, copy, options, hasOffsets, signal));
    return prepare(copy);
  });
  const profiles = files.map(({ profile }) => profile);
  const longest = profiles.reduce((bytes, { maxLineBytes }) => Math.max(bytes, maxLineBytes + 16), 2_000_000);
  return {
    profiles,
    hasOffsets,
    read: (...further) => sql`read_csv(${fileList(files.map(({ file }) => file))}, ${further}, quote = '', escape = '',
      header = false, skip = ${copiesAll ? 0 : options.headerLines}, auto_detect = false, strict_mode = false,
      hive_partitioning = false, compression = 'none', max_line_size = ${longest})`,
  };
}

/** A query with the columns `line`, `line_offset` and `file_index`, and a row for every line, empty ones too. */
export function linesOf({ profiles, hasOffsets, read }: TextFiles): Sql {
  const delimiter = text(profiles.some(({ hasNul }) => hasNul) ? NO_DELIMITER : '');
  const from = read(sql`columns = {whole: 'VARCHAR'}`, sql`delim = ${delimiter}`, sql`force_not_null = ['whole']`);
  const items = hasOffsets
    ? sql`substr(whole, ${OFFSET_DIGITS + 1}) AS line, CAST(left(whole, ${OFFSET_DIGITS}) AS BIGINT) AS line_offset`
    : sql`whole AS line, NULL AS line_offset`;
  return sql`SELECT ${items}, file_index FROM ${from}`;
}
