// A look at the start of a file that is about to be loaded into a table.
import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import { constants, unzipSync } from 'node:zlib';
import type { StorageFormat } from '../core/data/storage-format.js';
import type { Field } from '../core/data/types.js';
import type { FileStore } from '../fs/file-store.js';
import { codecOfFile } from './hadoop-codecs.js';
import { classify, hasManifests } from './hive-formats.js';
import { loadCharset, UTF8 } from './text/charsets.js';
import { fitWarnings } from './text/fit.js';
import { textOptionsOf } from './text/text-files.js';

const SAMPLE_BYTES = 64 << 10;
const SAMPLE_LINES = 200;

async function textWarnings(
  file: string,
  storage: StorageFormat,
  columns: readonly Field[],
  fileStore: FileStore,
): Promise<string[]> {
  const codec = codecOfFile(file);
  if (classify(storage).container !== 'text' || (codec && codec !== 'gzip' && codec !== 'deflate')) return [];
  const start = await fileStore.read(file, { offset: 0, bytes: SAMPLE_BYTES });
  // Only a part, as it may expand a thousandfold.
  const packed = start.subarray(0, SAMPLE_BYTES / 8);
  const bytes = codec ? unzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, SAMPLE_BYTES) : start;
  const { encoding, headerLines, footerLines, recordDelimiter } = textOptionsOf(storage);
  const remedy = "Set the SerDe property 'serialization.encoding'";
  if (encoding === UTF8) {
    const opening = bytes.toString('hex', 0, 2);
    if (opening === '1f8b') return ['It is compressed with gzip, but its name does not end in .gz.'];
    if (opening === 'fffe' || opening === 'feff') return [`It is in UTF-16. ${remedy}='UTF-16'.`];
  }
  const lines = loadCharset(encoding)
    .decode(bytes)
    .split(recordDelimiter ?? /\r\n?|\n/);
  const isAll = (!codec || packed.length === start.length) && bytes.length < SAMPLE_BYTES;
  if (!isAll || lines.at(-1) === '') lines.pop();
  const sample = lines.slice(headerLines, Math.max(lines.length - footerLines, 0)).slice(0, SAMPLE_LINES);
  const isGarbled = encoding === UTF8 && !isUtf8(bytes) && sample.some((line) => line.includes('\uFFFD'));
  return [
    ...(isGarbled
      ? [`It has bytes that are not UTF-8, which are shown as U+FFFD. ${remedy}, such as to 'windows-1252'.`]
      : []),
    ...fitWarnings(sample, storage, columns, headerLines),
  ];
}

/** What is likely to surprise a user who queries the file through this table. A query reports what cannot be read at all. */
export async function loadWarnings(
  file: string,
  storage: StorageFormat,
  columns: readonly Field[],
  fileStore: FileStore,
): Promise<string[]> {
  if (hasManifests(storage)) return [];
  const warnings = await textWarnings(file, storage, columns, fileStore).catch(() => []);
  return warnings.map((warning) => `${path.basename(file)}: ${warning}`);
}
