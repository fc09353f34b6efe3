// From text files as Hadoop has them to the plain UTF-8 lines that the engine reads.
import { at } from '../../core/lists.js';
import { withInputFile, withOutputFile, type InputFile } from '../files.js';
import { loadCharset, utf8Repair, UTF8 } from './charsets.js';
import { readRanges, type LineRange } from './line-ranges.js';
import { CR, LF, NO_DELIMITER, recordsIn, STAND_INS, wholeRecords } from './record-delimiters.js';
import { CHUNK_BYTES, readChunks, type TextOptions } from './text-files.js';

// Lines are handled as strings with a character for each byte, which spares decoding them.
const bytewise = (text: string) => Buffer.from(text).toString('latin1');
const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
const BYTEWISE_STAND_INS = STAND_INS.map(([cutting, standIn]) => [bytewise(cutting), standIn] as const);
const asLines = (lines: readonly string[]) => Buffer.from(lines.length > 0 ? `${lines.join('\n')}\n` : '', 'latin1');

/** The width of the offset that a copy can put before each line. */
export const OFFSET_DIGITS = 15;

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
    const start = BYTE_ORDER_MARK.test(opening.toString('latin1')) ? opening.length : 0;
    return Promise.resolve({ isByLine: hasHiveLines(input, charset.unitBytes), start });
  });
  if (isByLine) {
    for await (const chunk of wholeRecords(readChunks(file), '\n')) {
      const lines = recordsIn(chunk, '\n').map((range) => `${charset.decode(chunk.subarray(...range))}\n`);
      yield Buffer.from(lines.join(''));
    }
    return;
  }
  const decoder = charset.decoder();
  for await (const chunk of readChunks(file, start)) yield Buffer.from(decoder.write(chunk));
  yield Buffer.from(decoder.end());
}

const onOneLine = (record: string) =>
  BYTEWISE_STAND_INS.reduce((text, [cutting, standIn]) => text.replaceAll(cutting, standIn), record);

/** The records of a chunk that is at the offset `start` of its file, a line each. */
function linesIn(chunk: Buffer, start: number, options: TextOptions, withOffsets: boolean): string[] {
  const [{ recordDelimiter }, repair] = [options, utf8Repair(options)];
  const decode = (bytes: Buffer) => repair(bytes).toString('latin1');
  const ranges = withOffsets || recordDelimiter !== undefined ? recordsIn(chunk, recordDelimiter) : [];
  const records =
    recordDelimiter === undefined
      ? decode(chunk).split(chunk.includes(CR) ? /\r\n?|\n/ : '\n')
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
      output.write(asLines(pieces.flatMap(({ start, bytes }) => linesIn(bytes, start, options, true))));
    }),
  );

/** A file's records as UTF-8 lines, each after its offset if asked. */
export async function* plainLines(file: string, options: TextOptions, withOffsets: boolean): AsyncGenerator<Buffer> {
  const source = options.encoding === UTF8 ? readChunks(file) : asUtf8(file, options.encoding);
  let lines: string[] = [];
  let [start, toSkip] = [0, options.headerLines];
  for await (const chunk of wholeRecords(source, options.recordDelimiter)) {
    const found = linesIn(chunk, start, options, withOffsets);
    lines = lines.concat(found.slice(toSkip));
    [start, toSkip] = [start + chunk.length, Math.max(toSkip - found.length, 0)];
    yield asLines(lines.splice(0, Math.max(lines.length - options.footerLines, 0)));
  }
}
