// The options of a table's text files, and whether the engine can read one in place.
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { invalid } from '../../core/errors.js';
import { LruCache } from '../../core/runtime/lru-cache.js';
import type { Settings } from '../../core/settings/settings.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { hasEscapes } from '../../core/data/stray-bytes.js';
import { textCodingOf, type TextCoding } from './charsets.js';
import { CR, NO_DELIMITER, recordDelimiterOf, STAND_IN_PREFIX, wholeRecords } from './record-delimiters.js';

export const CHUNK_BYTES = 1 << 20;
const MAX_CACHED_PROFILES = 10_000;

export const readChunks = (file: string, start = 0): AsyncIterable<Buffer> =>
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
  for await (const chunk of wholeRecords(readChunks(file))) {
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
