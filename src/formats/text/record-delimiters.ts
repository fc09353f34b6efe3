// Where the records of a text file end: at any line break, or at `textinputformat.record.delimiter`.
import type { Settings } from '../../core/settings/settings.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { MARK } from '../../core/data/stray-bytes.js';
import type { InputFile } from '../files.js';
import type { FileRange } from '../pieces.js';

export const RECORD_DELIMITER = 'textinputformat.record.delimiter';

const LINES_AT_ONCE_BYTES = 256 << 10;

export const [LF, CR] = [0x0a, 0x0d];

/** What the engine splits fields at to read whole lines, in files where the usual NUL could cut one short. */
export const NO_DELIMITER = '\u{10FFFE}';

/** Random, so that no text has it, and the same in every thread. */
export const STAND_IN_PREFIX = Buffer.from(MARK).toString('hex');

/** The characters at which the engine would cut a record, each with what stands in for it in a copy. */
export const STAND_INS = ['\n', '\r', NO_DELIMITER].map((cutting, i) => [cutting, STAND_IN_PREFIX + i] as const);

/** Undefined for a line break, since any ends a line. The setting serves the tables that name no delimiter. */
export function recordDelimiterOf({ properties }: StorageFormat, settings?: Settings): string | undefined {
  const named = properties.get(RECORD_DELIMITER) ?? settings?.text(RECORD_DELIMITER) ?? '';
  return /^(\\r|\r)?(\\n|\n)?$/.test(named) ? undefined : named;
}

/** Past the last whole record of a chunk, or 0. */
function endOfRecords(chunk: Buffer, delimiter: Buffer | undefined): number {
  // A final CR may be half of a CRLF.
  if (!delimiter) {
    const end = chunk.lastIndexOf(LF) + 1;
    return end + chunk.subarray(end, -1).lastIndexOf(CR) + 1;
  }
  // From the front, since a delimiter such as `||` can overlap itself.
  let end = 0;
  for (let found; (found = chunk.indexOf(delimiter, end)) >= 0;) end = found + delimiter.length;
  return end;
}

/** Chunks that end where a record does, so that no character or delimiter is cut in two. */
export async function* wholeRecords(source: AsyncIterable<Buffer>, recordDelimiter?: string): AsyncGenerator<Buffer> {
  const delimiter = recordDelimiter === undefined ? undefined : Buffer.from(recordDelimiter);
  const pending: Buffer[] = [];
  // The bytes that may be the start of a delimiter.
  let undecided: Buffer = Buffer.alloc(0);
  for await (const next of source) {
    const chunk = undecided.length > 0 ? Buffer.concat([undecided, next]) : next;
    const end = endOfRecords(chunk, delimiter);
    if (end > 0) yield Buffer.concat([...pending.splice(0), chunk.subarray(0, end)]);
    const decided = Math.max(end, chunk.length - (delimiter?.length ?? 1) + 1);
    pending.push(chunk.subarray(end, decided));
    undecided = chunk.subarray(decided);
  }
  const rest = Buffer.concat([...pending, undecided]);
  if (rest.length > 0) yield rest;
}

/** The same for a range that ends where a line does, read without a copy. */
export function* wholeLines(file: InputFile, { start, end }: FileRange): Generator<Buffer> {
  for (let size = LINES_AT_ONCE_BYTES; start < end;) {
    const chunk = file.read(start, Math.min(size, end - start));
    const length = start + chunk.length === end ? chunk.length : endOfRecords(chunk, undefined);
    if (length > 0) yield chunk.subarray(0, length);
    [start, size] = [start + length, length > 0 ? LINES_AT_ONCE_BYTES : 2 * size];
  }
}

/** Where each record of a chunk starts and ends, without its delimiter. */
export function recordsIn(chunk: Buffer, recordDelimiter: string | undefined): [start: number, end: number][] {
  const delimiter = recordDelimiter === undefined ? /\r\n?|\n/ : Buffer.from(recordDelimiter).toString('latin1');
  const pieces = chunk.toString('latin1').split(delimiter);
  if (pieces.at(-1) === '') pieces.pop();
  let next = 0;
  return pieces.map(({ length }) => {
    const [start, end] = [next, next + length];
    next =
      end + (typeof delimiter === 'string' ? delimiter.length : chunk[end] === CR && chunk[end + 1] === LF ? 2 : 1);
    return [start, end];
  });
}
