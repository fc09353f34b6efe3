// A look at the start of a file that is about to be loaded into a table.
import { isUtf8 } from 'node:buffer';
import { open } from 'node:fs/promises';
import path from 'node:path';
import { constants, unzipSync } from 'node:zlib';
import { invalid } from '../core/errors.js';
import type { StorageFormat } from '../core/storage-format.js';
import type { Field } from '../core/types.js';
import { codecOfFile } from './hadoop-codecs.js';
import { classify, type Container } from './hive-formats.js';
import { loadCharset, UTF8 } from './text/charsets.js';
import { fitWarnings } from './text/fit.js';
import { textOptionsOf } from './text/text-files.js';

const SAMPLE_BYTES = 64 << 10;
const SAMPLE_LINES = 200;

/** The control characters keep text that merely starts with such a word from matching. */
const SIGNATURES: readonly (readonly [Container, (start: string, end: string) => boolean])[] = [
  [
    'rc',
    (start) => start.startsWith('RCF\x01') || (start.startsWith('SEQ\x06') && start.slice(0, 60).includes('RCFile$')),
  ],
  ['sequence', (start) => start.startsWith('SEQ\x06')],
  ['avro', (start) => start.startsWith('Obj\x01') && start.includes('avro.')],
  ['parquet', (start, end) => start.startsWith('PAR1') && end.endsWith('PAR1')],
  ['orc', (start, end) => start.startsWith('ORC') && end.slice(0, -1).endsWith('\x03ORC')],
];

const NAMES: Readonly<Record<Container, string>> = {
  text: 'TEXTFILE',
  sequence: 'SEQUENCEFILE',
  rc: 'RCFILE',
  avro: 'AVRO',
  parquet: 'PARQUET',
  orc: 'ORC',
};

async function endsOf(file: string): Promise<{ start: Buffer; end: Buffer; isWhole: boolean }> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const read = async (position: number, length: number) =>
      (await handle.read(Buffer.alloc(length), 0, length, position)).buffer;
    const tail = Math.min(size, 8);
    return {
      start: await read(0, Math.min(size, SAMPLE_BYTES)),
      end: await read(size - tail, tail),
      isWhole: size <= SAMPLE_BYTES,
    };
  } finally {
    await handle.close();
  }
}

/** Throws unless the file is empty or in the table's format. */
export async function checkFileFormat(file: string, storage: StorageFormat): Promise<void> {
  const { container } = classify(storage);
  const ends = await endsOf(file);
  const [start, end] = [ends.start.toString('latin1'), ends.end.toString('latin1')];
  const found = SIGNATURES.find(([, matches]) => matches(start, end))?.[0] ?? 'text';
  // The oldest ORC files have their name only at the start.
  if (start === '' || found === container || (container === 'orc' && start.startsWith('ORC'))) return;
  const seen = found === 'text' ? 'is not' : `is ${NAMES[found]}`;
  throw invalid(
    'Unable to load data to destination table. Error: The file that you are trying to load does not match the file ' +
      `format of the destination table. The table is ${NAMES[container]}, and ${path.basename(file)} ${seen}.`,
  );
}

async function textWarnings(file: string, storage: StorageFormat, columns: readonly Field[]): Promise<string[]> {
  const codec = codecOfFile(file);
  if (classify(storage).container !== 'text' || (codec && codec !== 'gzip' && codec !== 'deflate')) return [];
  const { start, isWhole } = await endsOf(file);
  // Only a part, as it may expand a thousandfold.
  const packed = start.subarray(0, SAMPLE_BYTES / 8);
  const bytes = codec ? unzipSync(packed, { finishFlush: constants.Z_SYNC_FLUSH }).subarray(0, SAMPLE_BYTES) : start;
  const { encoding, headerLines, footerLines } = textOptionsOf(storage.properties);
  const remedy = "Set the SerDe property 'serialization.encoding'";
  if (encoding === UTF8) {
    const opening = bytes.toString('hex', 0, 2);
    if (opening === '1f8b') return ['It is compressed with gzip, but its name does not end in .gz.'];
    if (opening === 'fffe' || opening === 'feff') return [`It is in UTF-16. ${remedy}='UTF-16'.`];
  }
  const lines = (await loadCharset(encoding))
    .decoder()
    .write(bytes)
    .split(/\r\n?|\n/);
  const isAll = isWhole && (!codec || packed.length === start.length) && bytes.length < SAMPLE_BYTES;
  if (!isAll || lines.at(-1) === '') lines.pop();
  const sample = lines.slice(headerLines, Math.max(lines.length - footerLines, 0)).slice(0, SAMPLE_LINES);
  const isGarbled = encoding === UTF8 && !isUtf8(bytes) && sample.some((line) => line.includes('\uFFFD'));
  return [
    ...(isGarbled
      ? [`It has bytes that are not UTF-8, which are read as U+FFFD. ${remedy}, such as to 'windows-1252'.`]
      : []),
    ...fitWarnings(sample, storage, columns, headerLines),
  ];
}

/** What is likely to surprise a user who queries the file through this table. A query reports what cannot be read at all. */
export async function loadWarnings(file: string, storage: StorageFormat, columns: readonly Field[]): Promise<string[]> {
  const warnings = await textWarnings(file, storage, columns).catch(() => []);
  return warnings.map((warning) => `${path.basename(file)}: ${warning}`);
}
