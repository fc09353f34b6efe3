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

function binaryColumn(results: readonly HostResult[], length: number): ColumnVector {
  const [sink, offsets] = [new ByteSink(length), new Uint32Array(results.length + 1)];
  for (let row = 0; row < results.length; row++) {
    const value = results[row];
    if (value instanceof Uint8Array) sink.bytes(value);
    offsets[row + 1] = sink.length;
  }
  return { bytes: sink.contents(), offsets };
}

/** A batch's results by row. A NULL's place is left as it was made. */
export type Values = HostResult[] | Int32Array | Float64Array | BigInt64Array;

export function valuesFor(type: ResultType, rows: number): Values {
  if (type === 'integer') return new Int32Array(rows);
  if (type === 'double') return new Float64Array(rows);
  return type === 'bigint' ? new BigInt64Array(rows) : new Array<HostResult>(rows).fill(null);
}

/** `length` is that of all texts together. */
export function columnOf(values: Values, type: ResultType, length: number): ColumnVector {
  if (!Array.isArray(values)) return { bytes: bytesOf(values) };
  if (type === 'text') return textColumn(values, length);
  if (type === 'binary') return binaryColumn(values, length);
  const flags = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) flags[row] = Number(values[row]);
  return { bytes: bytesOf(flags) };
}

/** `ends` has where each row's value ends in `bytes`, and 0 for a NULL. */
export function writtenColumn(ends: Values, bytes: Buffer): ColumnVector {
  const offsets = new Uint32Array(ends.length + 1);
  for (let row = 0, end = 0; row < ends.length; row++) offsets[row + 1] = end = Number(ends[row]) || end;
  return { bytes, offsets };
}
