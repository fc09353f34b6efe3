// Runs a host function over columns. Worker threads and the main thread share this.
import { isAscii } from 'node:buffer';
import { isNullAt, viewOf, type ColumnVector, type Encoding } from '../../../core/data/column-batch.js';
import { hasSurrogates, wellFormed } from '../../../core/data/surrogates.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import { asStored } from '../../../formats/byte-strings.js';
import { bytesOf } from '../../../formats/vectors.js';
import type { ArgumentType, ByteRange, HostArgument, HostResult, ResultType } from '../../../functions/host.js';

export const ENCODINGS: Readonly<Record<ArgumentType, Encoding>> = {
  text: 'text',
  integer: 'int32',
  bigint: 'int64',
  double: 'double',
  boolean: 'boolean',
  binary: 'binary',
  textBytes: 'text',
  binaryBytes: 'binary',
};

/** A batch's results are held together, outside the engine's memory limit. */
const MAX_BATCH_LENGTH = 256 * 1024 * 1024;

export function checkBatchLength(length: number): void {
  if (length > MAX_BATCH_LENGTH)
    throw new Error(`A function's results for one batch of rows have more than ${MAX_BATCH_LENGTH} characters`);
}

export interface Strings extends ColumnVector {
  /** Where each value ends, if they lie apart. Such text has no stray bytes. */
  readonly ends?: Uint32Array;
}

export interface ArgumentColumn extends Strings {
  /** It has one value, for all rows. */
  readonly isConstant: boolean;
}

export interface Arguments {
  readonly rowCount: number;
  readonly columns: readonly ArgumentColumn[];
}

export interface Results {
  readonly rowCount: number;
  readonly column: ColumnVector;
  readonly millis: number;
}

export interface Evaluator {
  readonly takes: readonly ArgumentType[];
  readonly returns: ResultType;
  readonly run: (...args: HostArgument[]) => HostResult;
}

/** V8 maps fresh memory for each string of more than 128 KB, which costs more than filling it. */
const MAX_PIECE_BYTES = 64 * 1024;
const ROWS_PER_PIECE = 256;

function textsOf(bytes: Buffer, offsets: Uint32Array): string[] {
  // Cutting one string into values costs a fraction of decoding each, so only those that are not ASCII are decoded.
  const [texts, view] = [new Array<string>(offsets.length - 1), viewOf(bytes)];
  let [piece, pieceStart, nextHighByte] = ['', 0, isAscii(bytes) ? bytes.length : -1];
  for (let row = 0; row < texts.length; row++) {
    const start = offsets[row] ?? 0;
    const end = offsets[row + 1] ?? 0;
    if (nextHighByte < start) nextHighByte = highByteFrom(view, start);
    if (nextHighByte < end) {
      texts[row] = bytes.toString('utf8', start, end);
      continue;
    }
    if (end > pieceStart + piece.length)
      piece = bytes.toString('latin1', (pieceStart = start), Math.max(end, start + MAX_PIECE_BYTES));
    texts[row] = piece.slice(start - pieceStart, end - pieceStart);
  }
  return texts;
}

function highByteFrom(view: DataView, start: number): number {
  const { byteLength } = view;
  let i = start;
  while (i + 4 <= byteLength && (view.getInt32(i) & 0x80808080) === 0) i += 4;
  while (i < byteLength && view.getInt8(i) >= 0) i++;
  return i;
}

function rangesIn({ bytes, offsets = new Uint32Array(1), ends = offsets.subarray(1) }: Strings): ByteRange[] {
  const [view, ranges] = [viewOf(bytes), new Array<ByteRange>(ends.length)];
  for (let row = 0; row < ranges.length; row++) ranges[row] = { view, start: offsets[row] ?? 0, end: ends[row] ?? 0 };
  return ranges;
}

/** A NULL's value is arbitrary. */
function valuesOf(column: ArgumentColumn, type: ArgumentType): ArrayLike<HostArgument> {
  const [bytes, offsets = new Uint32Array(1)] = [bytesOf(column.bytes), column.offsets];
  const { buffer, byteOffset, length } = bytes;
  switch (type) {
    case 'text':
      return textsOf(bytes, offsets);
    case 'textBytes':
      return rangesIn(column.ends ? column : asStored({ bytes, offsets }));
    case 'binaryBytes':
      return rangesIn(column);
    case 'binary':
      return rangesIn(column).map(({ start, end }) => new Uint8Array(buffer, byteOffset + start, end - start));
    case 'boolean':
      return Array.from(bytes, Boolean);
    case 'integer':
      return new Int32Array(buffer, byteOffset, length / 4);
    case 'bigint':
      return new BigInt64Array(buffer, byteOffset, length / 8);
    case 'double':
      return new Float64Array(buffer, byteOffset, length / 8);
  }
}

/** Where the UTF-8 at `start` ends that has this many UTF-16 units. */
function endOfUnits(bytes: Buffer, start: number, units: number): number {
  let end = start;
  for (let left = units; left > 0; left--) {
    const lead = bytes[end] ?? 0;
    end += lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead >= 0xf0) left--;
  }
  return end;
}

function textColumn(results: readonly HostResult[], length: number): ColumnVector {
  const [sink, offsets] = [new ByteSink(length), new Uint32Array(results.length + 1)];
  for (let first = 0; first < results.length; first += ROWS_PER_PIECE) {
    const texts = results.slice(first, first + ROWS_PER_PIECE);
    // A NULL joins as no text.
    const joined = texts.join('');
    // Value by value, or half a surrogate pair could meet the next value's.
    const whole = hasSurrogates(joined) ? texts.map((text) => text && wellFormed(String(text))).join('') : joined;
    const size = Buffer.byteLength(whole);
    const [bytes, isAllAscii] = [sink.reserve(size), size === whole.length];
    bytes.write(whole, sink.length, isAllAscii ? 'latin1' : 'utf8');
    for (let i = 0; i < texts.length; i++) {
      const text = texts[i];
      const units = typeof text === 'string' ? text.length : 0;
      offsets[first + i + 1] = sink.length = isAllAscii ? sink.length + units : endOfUnits(bytes, sink.length, units);
    }
  }
  return { bytes: sink.contents(), offsets };
}

function binaryColumn(results: readonly HostResult[]): ColumnVector {
  const offsets = new Uint32Array(results.length + 1);
  const values: Uint8Array[] = [];
  results.forEach((value, row) => {
    if (value instanceof Uint8Array) values.push(value);
    offsets[row + 1] = (offsets[row] ?? 0) + (value instanceof Uint8Array ? value.length : 0);
  });
  return { bytes: Buffer.concat(values), offsets };
}

function columnOf(results: readonly HostResult[], type: ResultType, length: number): ColumnVector {
  if (type === 'text') return textColumn(results, length);
  if (type === 'binary') return binaryColumn(results);
  if (type === 'bigint') {
    const longs = new BigInt64Array(results.length);
    results.forEach((result, row) => (longs[row] = typeof result === 'bigint' ? result : 0n));
    return { bytes: bytesOf(longs) };
  }
  const numbers = new { boolean: Uint8Array, integer: Int32Array, double: Float64Array }[type](results.length);
  for (let row = 0; row < results.length; row++) numbers[row] = Number(results[row]);
  return { bytes: bytesOf(numbers) };
}

function validityOf(results: readonly HostResult[]): Uint8Array | undefined {
  if (!results.includes(null)) return undefined;
  const validity = new Uint8Array(Math.ceil(results.length / 8));
  for (let row = 0; row < results.length; row++)
    if (results[row] !== null) validity[row >> 3] = (validity[row >> 3] ?? 0) | (1 << (row & 7));
  return validity;
}

/** The rows in which no argument is NULL, as a column's validity gives them. */
function completeRows(columns: readonly ArgumentColumn[]): Uint8Array | undefined {
  const [first, ...others] = columns.flatMap(({ validity }) => (validity ? [validity] : []));
  return first?.map((bits, i) => others.reduce((all, other) => all & (other[i] ?? 0), bits));
}

function callerOf({ takes, run }: Evaluator, columns: readonly ArgumentColumn[]): (row: number) => HostResult {
  const decoded = columns.map((column, i) => valuesOf(column, takes[i] ?? 'binary'));
  const args = decoded.map((values) => values[0] as HostArgument);
  const varying = decoded.flatMap((values, index) => (columns[index]?.isConstant ? [] : { index, values }));
  const only = args.length === 1 && varying[0]?.values;
  // Spreading the arguments takes as long as a hash does.
  if (only) return (row) => run(only[row] as HostArgument);
  return (row) => {
    for (const { index, values } of varying) args[index] = values[row] as HostArgument;
    return run(...args);
  };
}

/** Undefined if `shouldStop`, which is asked after every `rowsPerCheck` rows, said so. */
export function evaluate(
  evaluator: Evaluator,
  { rowCount, columns }: Arguments,
  rowsPerCheck = Infinity,
  shouldStop = () => false,
): Results | undefined {
  const started = performance.now();
  const runAt = callerOf(evaluator, columns);
  const complete = completeRows(columns);
  const results = new Array<HostResult>(rowCount).fill(null);
  let length = 0;
  for (let row = 0, nextCheck = rowsPerCheck; row < rowCount; row++) {
    if (row === nextCheck) {
      if (shouldStop()) return undefined;
      nextCheck += rowsPerCheck;
    }
    if (isNullAt(complete, row)) continue;
    const result = (results[row] = runAt(row));
    if (typeof result === 'string' || result instanceof Uint8Array) checkBatchLength((length += result.length));
  }
  const column = { ...columnOf(results, evaluator.returns, length), validity: validityOf(results) };
  return { rowCount, column, millis: performance.now() - started };
}
