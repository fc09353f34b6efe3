// Makes a column of a host function's results.
import type { ColumnVector } from '../../../core/data/column-batch.js';
import { hasSurrogates, wellFormed } from '../../../core/data/surrogates.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import { bytesOf } from '../../../formats/vectors.js';
import type { HostResult, ResultType } from '../../../functions/host.js';

/** A longer string would cost V8 a fresh mapping of memory. */
const ROWS_PER_PIECE = 256;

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

function valuesColumn(results: readonly HostResult[], type: ResultType, length: number): ColumnVector {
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

/** `length` is that of all texts together. */
export const columnOf = (results: readonly HostResult[], type: ResultType, length: number): ColumnVector => ({
  ...valuesColumn(results, type, length),
  validity: validityOf(results),
});

/** `ends` has where each row's value ends in `bytes`, or NULL. */
export function writtenColumn(ends: readonly HostResult[], bytes: Buffer): ColumnVector {
  const offsets = new Uint32Array(ends.length + 1);
  for (let row = 0; row < ends.length; row++) offsets[row + 1] = Number(ends[row] ?? offsets[row]);
  return { bytes, offsets, validity: validityOf(ends) };
}
