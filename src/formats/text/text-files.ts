// Text files as Hadoop reads them, and copies of the odd ones in a form that the engine can read.
import { isUtf8 } from 'node:buffer';
import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { invalid } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { LruCache } from '../../core/runtime/lru-cache.js';
import type { Settings } from '../../core/settings/settings.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { encodeUnescaping, hasEscapes, unescaped } from '../../core/data/stray-bytes.js';
import { withInputFile, withOutputFile, type InputFile } from '../files.js';
import { loadCharset, textCodingOf, textEncoders, utf8Decoder, UTF8, type TextCoding } from './charsets.js';
import { readRanges, type LineRange } from './line-ranges.js';
import {
  CR,
  LF,
  NO_DELIMITER,
  recordDelimiterOf,
  recordsIn,
  STAND_IN_PREFIX,
  STAND_INS,
  wholeRecords,
} from './record-delimiters.js';

const CHUNK_BYTES = 1 << 20;
const BYTE_ORDER_MARK = /^\uFEFF/;
const MAX_CACHED_PROFILES = 10_000;

/** The width of the offset that a copy can put before each line. */
export const OFFSET_DIGITS = 15;

const open = (file: string, start = 0): AsyncIterable<Buffer> =>
  createReadStream(file, { start, highWaterMark: CHUNK_BYTES });

export interface TextProfile {
  /** Valid UTF-8 whose lines all end in LF or all in CRLF, which the engine can read in place. */
  readonly isPlain: boolean;
  readonly hasEmptyLines: boolean;
  readonly hasNul: boolean;
  /** For stray bytes. Only a copy can have these, or stand-ins. */
  readonly hasEscapes: boolean;
  readonly hasStandIns: boolean;
  /** No line is longer. */
  readonly maxLineBytes: number;
}

const profiles = new LruCache<TextProfile>(MAX_CACHED_PROFILES);

async function inspect(file: string, isCopy: boolean, signal: AbortSignal): Promise<TextProfile> {
  const profile = {
    isPlain: true,
    hasEmptyLines: false,
    hasNul: false,
    hasEscapes: false,
    hasStandIns: false,
    maxLineBytes: 0,
  };
  let endsInCrLf: boolean | undefined;
  for await (const chunk of wholeRecords(open(file))) {
    signal.throwIfAborted();
    const hasCr = chunk.includes(CR);
    const breaks = hasCr ? ['\n\n', '\n\r', '\r\r'] : ['\n\n'];
    endsInCrLf ??= hasCr;
    const isMixed = endsInCrLf ? /\r(?!\n)|(?<!\r)\n/.test(chunk.toString('latin1')) : hasCr;
    profile.isPlain &&= isUtf8(chunk) && !isMixed && !chunk.includes(NO_DELIMITER);
    profile.hasNul ||= chunk.includes(0);
    profile.hasEscapes ||= hasEscapes(chunk);
    profile.hasStandIns ||= isCopy && chunk.includes(STAND_IN_PREFIX);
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
  return profiles.get(key) ?? profiles.set(key, await inspect(file, false, signal));
}

export const profileOfCopy = (copy: string, signal: AbortSignal): Promise<TextProfile> => inspect(copy, true, signal);

export interface TextOptions extends TextCoding {
  readonly headerLines: number;
  readonly footerLines: number;
  readonly recordDelimiter: string | undefined;
}

/** The session's settings count only for reading. */
export function textOptionsOf(storage: StorageFormat, settings?: Settings): TextOptions {
  const { properties } = storage;
  const count = (key: string) => {
    const value = properties.get(key) ?? '0';
    if (!/^\d+$/.test(value)) throw invalid(`${key} must be a whole number, not '${value}'`);
    return Number(value);
  };
  return {
    ...textCodingOf(storage),
    headerLines: count('skip.header.line.count'),
    footerLines: count('skip.footer.line.count'),
    recordDelimiter: recordDelimiterOf(storage, settings),
  };
}

/**
 * Hive encodes each line by itself and ends it with the one byte LF, even in UTF-16. That shows in its lines being whole
 * characters, where those of any other program's file have a part of the line break.
 */
function hasHiveLines(file: InputFile, unitBytes: number): boolean {
  if (unitBytes === 1 || file.size === 0 || file.read(file.size - 1, 1)[0] !== LF) return false;
  const lines = file.read(0, Math.min(file.size, CHUNK_BYTES)).toString('latin1').split('\n').slice(0, -1);
  return lines.length > 0 && lines.every(({ length }) => length % unitBytes === 0);
}

async function* asUtf8(file: string, encoding: string): AsyncGenerator<Buffer> {
  const charset = loadCharset(encoding);
  const { isByLine, start } = await withInputFile(file, (input) => {
    // Hadoop drops UTF-8's mark whatever the encoding is.
    const opening = input.read(0, Math.min(input.size, 3));
    const start = BYTE_ORDER_MARK.test(opening.toString()) ? opening.length : 0;
    return Promise.resolve({ isByLine: hasHiveLines(input, charset.unitBytes), start });
  });
  if (isByLine) {
    for await (const chunk of wholeRecords(open(file), '\n')) {
      const lines = recordsIn(chunk, '\n').map((range) => `${charset.decode(chunk.subarray(...range))}\n`);
      yield Buffer.from(lines.join(''));
    }
    return;
  }
  const decoder = charset.decoder();
  for await (const chunk of open(file, start)) yield Buffer.from(decoder.write(chunk));
  yield Buffer.from(decoder.end());
}

const onOneLine = (record: string) =>
  STAND_INS.reduce((text, [cutting, standIn]) => text.replaceAll(cutting, standIn), record);

/** The records of a chunk that is at the offset `start` of its file, a line each. */
function linesIn(chunk: Buffer, start: number, options: TextOptions, withOffsets: boolean): string[] {
  const [{ recordDelimiter }, decode] = [options, utf8Decoder(options)];
  const ranges = withOffsets || recordDelimiter !== undefined ? recordsIn(chunk, recordDelimiter) : [];
  const records =
    recordDelimiter === undefined
      ? decode(chunk).split(/\r\n?|\n/)
      : [...ranges.map((range) => decode(chunk.subarray(...range))), ''];
  if (start === 0) records[0] = at(records, 0).replace(BYTE_ORDER_MARK, '');
  if (records.at(-1) === '') records.pop();
  const lines = recordDelimiter !== undefined || chunk.includes(NO_DELIMITER) ? records.map(onOneLine) : records;
  if (!withOffsets) return lines;
  return lines.map((line, i) => String(start + at(ranges, i)[0]).padStart(OFFSET_DIGITS, '0') + line);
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

/** Copies a file's records as UTF-8 lines, each after its offset if asked. */
export async function copyAsPlainText(
  file: string,
  copy: string,
  options: TextOptions,
  withOffsets: boolean,
  signal: AbortSignal,
): Promise<void> {
  const source = options.encoding === UTF8 ? open(file) : asUtf8(file, options.encoding);
  async function* records(): AsyncGenerator<string> {
    let lines: string[] = [];
    let [start, toSkip] = [0, options.headerLines];
    for await (const chunk of wholeRecords(source, options.recordDelimiter)) {
      const found = linesIn(chunk, start, options, withOffsets);
      lines = lines.concat(found.slice(toSkip));
      [start, toSkip] = [start + chunk.length, Math.max(toSkip - found.length, 0)];
      const ready = lines.splice(0, Math.max(lines.length - options.footerLines, 0));
      if (ready.length > 0) yield `${ready.join('\n')}\n`;
    }
  }
  await pipeline(records, createWriteStream(copy), { signal });
}

/** The reverse of `copyAsPlainText`, with empty records where a reader will skip a header and a footer. */
export async function copyAsStored(
  file: string,
  copy: string,
  options: TextOptions,
  signal: AbortSignal,
): Promise<void> {
  const { recordDelimiter } = options;
  const encode = textEncoders(options)();
  const stored = (lines: Buffer) => {
    if (recordDelimiter === undefined) return encode(unescaped(lines));
    const records = STAND_INS.reduce(
      (text, [cutting, standIn]) => text.replaceAll(standIn, cutting),
      lines.toString().replaceAll('\n', () => recordDelimiter),
    );
    return encode(encodeUnescaping(records));
  };
  async function* contents(): AsyncGenerator<Uint8Array> {
    yield stored(Buffer.alloc(options.headerLines, LF));
    for await (const chunk of wholeRecords(open(file))) yield stored(chunk);
    yield stored(Buffer.alloc(options.footerLines, LF));
  }
  await pipeline(contents, createWriteStream(copy), { signal });
}
