// Runs a host function over columns. Worker threads and the main thread share this.
import { isAscii } from 'node:buffer';
import { isNullAt, viewOf, type ColumnVector, type Encoding } from '../../../core/data/column-batch.js';
import { wellFormed } from '../../../core/data/surrogates.js';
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

export interface ArgumentColumn extends ColumnVector {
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

function textsOf(bytes: Buffer, offsets: Uint32Array): string[] {
  // Cutting one string into values costs a fraction of decoding each, so only those that are not ASCII are decoded.
  const [whole, view] = [bytes.toString('latin1'), viewOf(bytes)];
  const texts = new Array<string>(offsets.length - 1);
  let nextHighByte = isAscii(bytes) ? bytes.length : -1;
  for (let row = 0; row < texts.length; row++) {
    const [start, end] = [offsets[row] ?? 0, offsets[row + 1] ?? 0];
    if (nextHighByte < start) nextHighByte = highByteFrom(view, start);
    texts[row] = nextHighByte < end ? bytes.toString('utf8', start, end) : whole.slice(start, end);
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

function rangesIn(bytes: Uint8Array, offsets: Uint32Array): ByteRange[] {
  const [view, ranges] = [viewOf(bytes), new Array<ByteRange>(offsets.length - 1)];
  for (let row = 0; row < ranges.length; row++)
    ranges[row] = { view, start: offsets[row] ?? 0, end: offsets[row + 1] ?? 0 };
  return ranges;
}

/** A NULL's value is arbitrary. */
function valuesOf(
  { bytes: given, offsets = new Uint32Array(1) }: ColumnVector,
  type: ArgumentType,
): ArrayLike<HostArgument> {
  const bytes = bytesOf(given);
  const { buffer, byteOffset, length } = bytes;
  switch (type) {
    case 'text':
      return textsOf(bytes, offsets);
    case 'textBytes': {
      const stored = asStored({ bytes, offsets });
      return rangesIn(stored.bytes, stored.offsets);
    }
    case 'binaryBytes':
      return rangesIn(bytes, offsets);
    case 'binary':
      return rangesIn(bytes, offsets).map(({ start, end }) => new Uint8Array(buffer, byteOffset + start, end - start));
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

function textColumn(results: readonly HostResult[]): ColumnVector {
  // A NULL joins as no text.
  const whole = results.join('');
  const [length, offsets] = [Buffer.byteLength(whole), new Uint32Array(results.length + 1)];
  const isAllAscii = length === whole.length;
  // Other text is written value by value, or half a surrogate pair could meet the next value's.
  const bytes = isAllAscii ? Buffer.from(whole, 'latin1') : Buffer.allocUnsafeSlow(length);
  let end = 0;
  for (let row = 0; row < results.length; row++) {
    const text = results[row];
    if (typeof text === 'string') end += isAllAscii ? text.length : bytes.write(wellFormed(text), end);
    offsets[row + 1] = end;
  }
  return { bytes: bytes.subarray(0, end), offsets };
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

function columnOf(results: readonly HostResult[], type: ResultType): ColumnVector {
  if (type === 'text') return textColumn(results);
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

/** Undefined if `shouldStop`, which is asked after every `rowsPerCheck` rows, said so. */
export function evaluate(
  { takes, returns, run }: Evaluator,
  { rowCount, columns }: Arguments,
  rowsPerCheck = Infinity,
  shouldStop = () => false,
): Results | undefined {
  const started = performance.now();
  const decoded = columns.map((column, i) => valuesOf(column, takes[i] ?? 'binary'));
  const args = decoded.map((values) => values[0] as HostArgument);
  const varying = decoded.flatMap((values, index) => (columns[index]?.isConstant ? [] : { index, values }));
  const complete = completeRows(columns);
  const results = new Array<HostResult>(rowCount).fill(null);
  for (let row = 0, length = 0, nextCheck = rowsPerCheck; row < rowCount; row++) {
    if (row === nextCheck) {
      if (shouldStop()) return undefined;
      nextCheck += rowsPerCheck;
    }
    if (isNullAt(complete, row)) continue;
    for (const { index, values } of varying) args[index] = values[row] as HostArgument;
    const result = (results[row] = run(...args));
    if (typeof result === 'string' || result instanceof Uint8Array) checkBatchLength((length += result.length));
  }
  const column = { ...columnOf(results, returns), validity: validityOf(results) };
  return { rowCount, column, millis: performance.now() - started };
}
