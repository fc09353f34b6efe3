// Runs a host function over columns. Worker threads and the main thread share this.
import { isAscii } from 'node:buffer';
import { isNullAt, viewOf, type ColumnVector, type Encoding } from '../../../core/data/column-batch.js';
import { asStored } from '../../../formats/byte-strings.js';
import { bytesOf } from '../../../formats/vectors.js';
import type { ArgumentType, HostArgument, HostResult, ResultType } from '../../../functions/host.js';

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

/** Where each value starts in the decoded whole, which has two units for a character of four bytes. */
function utf16Offsets(bytes: Buffer, offsets: Uint32Array): Uint32Array {
  let [units, i] = [0, 0];
  return offsets.map((end) => {
    for (; i < end; i++) {
      const byte = bytes[i] ?? 0;
      if ((byte & 0xc0) !== 0x80) units += byte >= 0xf0 ? 2 : 1;
    }
    return units;
  });
}

function rangeReader(bytes: Uint8Array, offsets: Uint32Array): (row: number) => HostArgument {
  const range = { view: viewOf(bytes), start: 0, end: 0 };
  return (row) => {
    range.start = offsets[row] ?? 0;
    range.end = offsets[row + 1] ?? 0;
    return range;
  };
}

function readerOf(column: ColumnVector, type: ArgumentType): (row: number) => HostArgument {
  const [bytes, view, offsets = new Uint32Array()] = [bytesOf(column.bytes), viewOf(column.bytes), column.offsets];
  switch (type) {
    case 'text': {
      // One string that is cut into values costs a fraction of decoding each.
      const [whole, starts] = isAscii(bytes)
        ? [bytes.toString('latin1'), offsets]
        : [bytes.toString(), utf16Offsets(bytes, offsets)];
      return (row) => whole.slice(starts[row], starts[row + 1]);
    }
    case 'textBytes': {
      const stored = asStored({ bytes, offsets });
      return rangeReader(stored.bytes, stored.offsets);
    }
    case 'binaryBytes':
      return rangeReader(bytes, offsets);
    case 'binary': {
      const plain = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
      return (row) => plain.subarray(offsets[row], offsets[row + 1]);
    }
    case 'boolean':
      return (row) => bytes[row] !== 0;
    case 'integer':
      return (row) => view.getInt32(4 * row, true);
    case 'bigint':
      return (row) => view.getBigInt64(8 * row, true);
    case 'double':
      return (row) => view.getFloat64(8 * row, true);
  }
}

function offsetsOf(lengths: readonly number[]): Uint32Array {
  const offsets = new Uint32Array(lengths.length + 1);
  lengths.forEach((length, row) => (offsets[row + 1] = (offsets[row] ?? 0) + length));
  return offsets;
}

function textColumn(values: readonly string[]): ColumnVector {
  const whole = values.join('');
  if (Buffer.byteLength(whole) === whole.length)
    return { bytes: Buffer.from(whole, 'latin1'), offsets: offsetsOf(values.map(({ length }) => length)) };
  // Each on its own, or half a surrogate pair could meet the next value's.
  const offsets = offsetsOf(values.map((value) => Buffer.byteLength(value)));
  const bytes = Buffer.allocUnsafeSlow(offsets.at(-1) ?? 0);
  values.forEach((value, row) => bytes.write(value, offsets[row] ?? 0));
  return { bytes, offsets };
}

const NO_BYTES = new Uint8Array();

function columnOf(results: readonly HostResult[], type: ResultType): ColumnVector {
  if (type === 'text') return textColumn(results.map((result) => (typeof result === 'string' ? result : '')));
  if (type === 'binary') {
    const values = results.map((result) => (result instanceof Uint8Array ? result : NO_BYTES));
    return { bytes: Buffer.concat(values), offsets: offsetsOf(values.map(({ length }) => length)) };
  }
  if (type === 'bigint') {
    const longs = new BigInt64Array(results.length);
    results.forEach((result, row) => (longs[row] = typeof result === 'bigint' ? result : 0n));
    return { bytes: Buffer.from(longs.buffer) };
  }
  const numbers = new { boolean: Uint8Array, integer: Int32Array, double: Float64Array }[type](results.length);
  for (let row = 0; row < results.length; row++) numbers[row] = Number(results[row]);
  return { bytes: Buffer.from(numbers.buffer) };
}

function validityOf(results: readonly HostResult[]): Uint8Array | undefined {
  if (!results.includes(null)) return undefined;
  const validity = new Uint8Array(Math.ceil(results.length / 8));
  results.forEach((result, row) => {
    if (result !== null) validity[row >> 3] = (validity[row >> 3] ?? 0) | (1 << (row & 7));
  });
  return validity;
}

/** Undefined if `shouldStop`, which is asked before each row, said so. */
export function evaluate(
  { takes, returns, run }: Evaluator,
  { rowCount, columns }: Arguments,
  shouldStop: (row: number) => boolean,
): Results | undefined {
  const started = performance.now();
  const readers = columns.map((column, i) => readerOf(column, takes[i] ?? 'binary'));
  const args = readers.map((read) => read(0));
  const varying = columns.flatMap(({ isConstant, validity }, index) =>
    isConstant ? [] : { index, validity, read: readers[index] as (row: number) => HostArgument },
  );
  const results: HostResult[] = [];
  let length = 0;
  for (let row = 0; row < rowCount; row++) {
    if (shouldStop(row)) return undefined;
    let hasNull = false;
    for (const { index, validity, read } of varying) {
      if (isNullAt(validity, row)) hasNull = true;
      else args[index] = read(row);
    }
    const result = hasNull ? null : run(...args);
    if (typeof result === 'string' || result instanceof Uint8Array) checkBatchLength((length += result.length));
    results.push(result);
  }
  const column = { ...columnOf(results, returns), validity: validityOf(results) };
  return { rowCount, column, millis: performance.now() - started };
}
