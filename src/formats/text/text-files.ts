// Text files as Hadoop reads them, and copies of the odd ones in a form that the engine can read.
import { isUtf8 } from 'node:buffer';
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { invalid } from '../../core/errors.js';
import { LruCache } from '../../core/runtime/lru-cache.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { withOutputFile } from '../files.js';
import { charsetOf, loadCharset, UTF8 } from './charsets.js';
import { highDelimitersOf } from './delimiters.js';
import { readRanges, type LineRange } from './line-ranges.js';

const CHUNK_BYTES = 1 << 20;
const [LF, CR] = [0x0a, 0x0d];
const MAX_CACHED_PROFILES = 10_000;

/** The width of the offset that a copy can put before each line. */
export const OFFSET_DIGITS = 15;

const open = (file: string): AsyncIterable<Buffer> => createReadStream(file, { highWaterMark: CHUNK_BYTES });

/** Chunks that end where a line does, so that no character or line break is cut in two. */
async function* wholeLines(source: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pending: Buffer[] = [];
  for await (const chunk of source) {
    const end = Math.max(chunk.lastIndexOf(LF), chunk.subarray(0, -1).lastIndexOf(CR)) + 1;
    if (end > 0) yield Buffer.concat([...pending.splice(0), chunk.subarray(0, end)]);
    pending = [...pending, chunk.subarray(end)];
  }
  if (pending.some((piece) => piece.length > 0)) yield Buffer.concat(pending);
}

export interface TextProfile {
  /** Valid UTF-8 whose lines all end in LF or all in CRLF, which the engine can read in place. */
  readonly isPlain: boolean;
  readonly hasEmptyLines: boolean;
  readonly hasNul: boolean;
  /** No line is longer. */
  readonly maxLineBytes: number;
}

const profiles = new LruCache<TextProfile>(MAX_CACHED_PROFILES);

async function inspect(file: string, signal: AbortSignal): Promise<TextProfile> {
  const profile = {
    isPlain: true,
    hasEmptyLines: false,
    hasNul: false,
    maxLineBytes: 0,
  };
  let endsInCrLf: boolean | undefined;
  for await (const chunk of wholeLines(open(file))) {
    signal.throwIfAborted();
    const hasCr = chunk.includes(CR);
    const breaks = hasCr ? ['\n\n', '\n\r', '\r\r'] : ['\n\n'];
    endsInCrLf ??= hasCr;
    const isMixed = endsInCrLf ? /\r(?!\n)|(?<!\r)\n/.test(chunk.toString('latin1')) : hasCr;
    profile.isPlain &&= isUtf8(chunk) && !isMixed;
    profile.hasNul ||= chunk.includes(0);
    profile.hasEmptyLines ||=
      /^(\xef\xbb\xbf)?[\r\n]/.test(chunk.toString('latin1', 0, 4)) || breaks.some((pair) => chunk.includes(pair));
    profile.maxLineBytes = Math.max(profile.maxLineBytes, chunk.length);
  }
  return profile;
}

/** Reads the file once for as long as it stays the same. */
export async function profileOf(file: string, signal: AbortSignal): Promise<TextProfile> {
  // A file is read under several names, and giving it one moves the change time.
  const { dev, ino, size, birthtimeNs, mtimeNs } = await stat(file, { bigint: true });
  const key = [dev, ino, size, birthtimeNs, mtimeNs].join();
  return profiles.get(key) ?? profiles.set(key, await inspect(file, signal));
}

export interface TextOptions {
  readonly encoding: string;
  readonly headerLines: number;
  readonly footerLines: number;
  readonly highDelimiters: string;
}

export function textOptionsOf(storage: StorageFormat): TextOptions {
  const { properties } = storage;
  const count = (key: string) => {
    const value = properties.get(key) ?? '0';
    if (!/^\d+$/.test(value)) throw invalid(`${key} must be a whole number, not '${value}'`);
    return Number(value);
  };
  return {
    encoding: charsetOf(storage),
    headerLines: count('skip.header.line.count'),
    footerLines: count('skip.footer.line.count'),
    highDelimiters: highDelimitersOf(properties),
  };
}

async function* asUtf8(file: string, encoding: string): AsyncGenerator<Buffer> {
  const decoder = encoding === UTF8 ? undefined : (await loadCharset(encoding)).decoder();
  for await (const chunk of open(file)) yield decoder ? Buffer.from(decoder.write(chunk)) : chunk;
  yield Buffer.from(decoder?.end() ?? '');
}

const SEQUENCE_OR_STRAY_BYTE =
  /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

function decodeUtf8(bytes: Buffer, highDelimiters: string): string {
  if (highDelimiters === '' || isUtf8(bytes)) return bytes.toString();
  const decode = (piece: string) =>
    piece.length === 1 && highDelimiters.includes(piece) ? piece : Buffer.from(piece, 'latin1').toString();
  return bytes.toString('latin1').replace(SEQUENCE_OR_STRAY_BYTE, decode);
}

/** Hadoop drops its bytes whatever the encoding is. */
const BYTE_ORDER_MARK = /^(\uFEFF|\xef\xbb\xbf)/;

/** The lines of a chunk that is at the offset `start` of its file. */
function linesIn(chunk: Buffer, start: number, options: TextOptions, withOffsets: boolean): string[] {
  const whole = decodeUtf8(chunk, options.highDelimiters);
  const lines = (start === 0 ? whole.replace(BYTE_ORDER_MARK, '') : whole).split(/\r\n?|\n/);
  if (lines.at(-1) === '') lines.pop();
  if (!withOffsets) return lines;
  let position = 0;
  return lines.map((line) => {
    const offset = start + position;
    while (position < chunk.length && chunk[position] !== LF && chunk[position] !== CR) position++;
    position += chunk[position] === CR && chunk[position + 1] === LF ? 2 : 1;
    return String(offset).padStart(OFFSET_DIGITS, '0') + line;
  });
}

/** Copies the lines in some ranges of a UTF-8 file, each after its offset. */
export const copyRanges = (
  file: string,
  copy: string,
  ranges: readonly LineRange[],
  options: TextOptions,
  signal: AbortSignal,
): Promise<void> =>
  withOutputFile(copy, (output) =>
    readRanges(file, ranges, signal, (pieces) => {
      const lines = pieces.flatMap(({ start, bytes }) => linesIn(bytes, start, options, true));
      output.write(Buffer.from(lines.map((line) => `${line}\n`).join('')));
    }),
  );

/** Copies a file's records as UTF-8 lines, with U+FFFD for what doesn't decode, each after its offset if asked. */
export async function copyAsPlainText(
  file: string,
  copy: string,
  options: TextOptions,
  withOffsets: boolean,
  signal: AbortSignal,
): Promise<void> {
  async function* records(): AsyncGenerator<string> {
    let lines: string[] = [];
    let [start, toSkip] = [0, options.headerLines];
    for await (const chunk of wholeLines(asUtf8(file, options.encoding))) {
      const found = linesIn(chunk, start, options, withOffsets);
      lines = lines.concat(found.slice(toSkip));
      [start, toSkip] = [start + chunk.length, Math.max(toSkip - found.length, 0)];
      const ready = lines.splice(0, Math.max(lines.length - options.footerLines, 0));
      if (ready.length > 0) yield `${ready.join('\n')}\n`;
    }
  }
  await pipeline(records, createWriteStream(copy), { signal });
}

/** UTF-8, but for the delimiters, which are a byte each. */
function withByteDelimiters(highDelimiters: string): (lines: string) => Buffer {
  const delimiter = new RegExp(`([${highDelimiters}])`);
  return (lines) =>
    Buffer.concat(lines.split(delimiter).map((part, i) => Buffer.from(part, i % 2 ? 'latin1' : 'utf8')));
}

/** Copies UTF-8 lines into the table's encoding, with empty lines where a reader will skip a header and a footer. */
export async function copyAsStored(
  file: string,
  copy: string,
  options: TextOptions,
  signal: AbortSignal,
): Promise<void> {
  const { encoding, highDelimiters } = options;
  const encode =
    encoding === UTF8 && highDelimiters ? withByteDelimiters(highDelimiters) : (await loadCharset(encoding)).encoder();
  async function* contents(): AsyncGenerator<Buffer> {
    yield encode('\n'.repeat(options.headerLines));
    for await (const chunk of wholeLines(open(file))) yield encode(chunk.toString());
    yield encode('\n'.repeat(options.footerLines));
  }
  await pipeline(contents, createWriteStream(copy), { signal });
}
