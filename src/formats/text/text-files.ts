// The options of a table's text files.
import { createReadStream } from 'node:fs';
import { invalid } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { textCodingOf, type TextCoding } from './charsets.js';
import { recordDelimiterOf } from './record-delimiters.js';

export const CHUNK_BYTES = 1 << 20;

export const readChunks = (file: string, start = 0): AsyncIterable<Buffer> =>
  createReadStream(file, { start, highWaterMark: CHUNK_BYTES });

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
