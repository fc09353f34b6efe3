// Text files as rows. DuckDB reads plain UTF-8 in place; any other file is first copied to that form.
import path from 'node:path';
import { at, mapConcurrently } from '../../../core/lists.js';
import { codecOfFile, type HadoopCodec } from '../../../formats/hadoop-codecs.js';
import { UTF8 } from '../../../formats/text/charsets.js';
import { NO_DELIMITER, STAND_INS } from '../../../formats/text/record-delimiters.js';
import { copyRanges, OFFSET_DIGITS } from '../../../formats/text/text-copies.js';
import type { TextProfile } from '../../../formats/text/profile.js';
import { textOptionsOf } from '../../../formats/text/text-files.js';
import { sql, text, type Sql } from '../../../functions/sql.js';
import { BLOCK_OFFSET, type HiveLayout, type Split } from '../../../spi/scan.js';
import { copyText } from '../transcoding/copy-text.js';
import { namingFile } from '../transcoding/source-files.js';
import { PARALLEL_TASKS, runInWorker } from '../transcoding/worker-pool.js';
import { fileList, type FileScan } from './reader.js';
import { profileOf } from './text-profiles.js';

const FILES_AT_ONCE = Math.max(PARALLEL_TASKS, 4);
const DECOMPRESS_JOB = path.join(import.meta.dirname, 'decompress-job.js');

export interface TextFiles {
  readonly profiles: readonly TextProfile[];
  /** Whether each line starts with its offset. */
  readonly hasOffsets: boolean;
  /** `read_csv` over the files, with no quoting and these further options. */
  readonly read: (...options: Sql[]) => Sql;
}

interface PlainFile {
  readonly file: string;
  readonly profile: TextProfile;
}

function textFiles(files: readonly PlainFile[], hasOffsets: boolean, skippedLines: number): TextFiles {
  const profiles = files.map(({ profile }) => profile);
  const longest = profiles.reduce((bytes, { maxLineBytes }) => Math.max(bytes, maxLineBytes + 16), 2_000_000);
  return {
    profiles,
    hasOffsets,
    read: (...further) => sql`read_csv(${fileList(files.map(({ file }) => file))}, ${further}, quote = '', escape = '',
      header = false, skip = ${skippedLines}, auto_detect = false, strict_mode = false,
      hive_partitioning = false, compression = 'none', max_line_size = ${longest})`,
  };
}

export const decompress = (source: string, target: string, codec: HadoopCodec, signal: AbortSignal): Promise<void> =>
  runInWorker({ kind: 'job', module: DECOMPRESS_JOB, source, target, options: codec }, signal);

export async function prepareText(
  { storage }: HiveLayout,
  { splits, columns, connection }: FileScan,
): Promise<TextFiles> {
  const { signal } = connection;
  const options = textOptionsOf(storage, connection.settings);
  const hasDelimiter = options.recordDelimiter !== undefined;
  const hasOffsets = columns.some(({ name }) => name === BLOCK_OFFSET);
  const forEachSplit = (work: (split: Split, index: number) => Promise<PlainFile>) =>
    mapConcurrently(splits, (split, index) => namingFile(split, signal, () => work(split, index)), FILES_AT_ONCE);
  const profiled = async (file: string) => ({ file, profile: await profileOf(file, false, signal) });
  const copied = async (write: (copy: string) => Promise<void>) => {
    const copy = connection.scratchFile();
    await write(copy);
    const profile = await profileOf(copy, true, signal);
    if (profile.hasEscapes) connection.layoutsWithStrayBytes.add(at(splits, 0).layout);
    return { file: copy, profile };
  };
  if (at(splits, 0).ranges && !hasDelimiter) {
    const excerpts = await forEachSplit(({ path, ranges = [] }) =>
      copied((copy) => copyRanges(path, copy, ranges, options, signal)),
    );
    return textFiles(excerpts, true, 0);
  }

  const originals = await forEachSplit(({ path: file }) => {
    const codec = codecOfFile(file);
    if (!codec) return profiled(file);
    return copied((copy) => decompress(file, copy, codec, signal));
  });
  // DuckDB skips the same number of lines in every file, and does not count the empty ones.
  const copiesAll =
    hasOffsets ||
    hasDelimiter ||
    options.encoding !== UTF8 ||
    options.footerLines > 0 ||
    (options.headerLines > 0 && originals.some(({ profile }) => !profile.isPlain || profile.hasEmptyLines));
  const form = hasOffsets ? 'plain with offsets' : 'plain';
  const files = await forEachSplit(async (_, i) => {
    const original = at(originals, i);
    return copiesAll || !original.profile.isPlain
      ? copied((copy) => copyText(original.file, copy, { form, options }, signal))
      : original;
  });
  return textFiles(files, hasOffsets, copiesAll ? 0 : options.headerLines);
}

/** A query with the columns `line`, `line_offset` and `file_index`, and a row for every line, empty ones too. */
export function linesOf({ profiles, hasOffsets, read }: TextFiles): Sql {
  const delimiter = text(profiles.some(({ hasNul }) => hasNul) ? NO_DELIMITER : '');
  const from = read(sql`columns = {whole: 'VARCHAR'}`, sql`delim = ${delimiter}`, sql`force_not_null = ['whole']`);
  const record = (profiles.some(({ hasStandIns }) => hasStandIns) ? STAND_INS : []).reduce(
    (line, [cutting, standIn]) => sql`replace(${line}, ${text(standIn)}, ${text(cutting)})`,
    sql`whole`,
  );
  const items = hasOffsets
    ? sql`substr(${record}, ${OFFSET_DIGITS + 1}) AS line, CAST(left(whole, ${OFFSET_DIGITS}) AS BIGINT) AS line_offset`
    : sql`${record} AS line, NULL AS line_offset`;
  return sql`SELECT ${items}, file_index FROM ${from}`;
}
