// Turns the engine's vectors into those that an encoder takes, in the same memory where their layouts agree.
import { isNullAt } from '../../../core/data/column-batch.js';
import { childTypes, isTimestamp, type HiveType } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { asStored, type OwnStrings } from '../../../formats/byte-strings.js';
import {
  bytesOf,
  integerAt,
  MAX_INT64_DIGITS,
  wordsOf,
  type Batch,
  type Values,
  type Vector,
} from '../../../formats/vectors.js';
import { storedFields } from '../../../functions/duckdb/types.js';
import { readStrings } from '../vector-strings.js';
import { ENTRY_WORDS, type RawBatch, type RawVector } from './raw-batches.js';

/** Which rows of a raw vector to take, in order; undefined for all. */
type Selection = Int32Array | undefined;

type View<T> = { new (buffer: ArrayBufferLike, offset: number, length: number): T; readonly BYTES_PER_ELEMENT: number };

const viewAs = <T>(view: View<T>, { buffer, byteOffset, byteLength }: ArrayBufferView): T =>
  new view(buffer, byteOffset, byteLength / view.BYTES_PER_ELEMENT);

function gatherNarrow({ data }: RawVector, view: View<ArrayLike<number>>, rows: Selection): Int32Array {
  const values = new Int32Array(viewAs(view, data));
  return rows ? selectWords(values, 1, rows) : values;
}

function selectWords(source: Int32Array, width: number, rows: Int32Array): Int32Array {
  const words = new Int32Array(rows.length * width);
  for (let i = 0, next = 0; i < rows.length; i++) {
    for (let word = (rows[i] ?? 0) * width, end = word + width; word < end; word++) words[next++] = source[word] ?? 0;
  }
  return words;
}

/** Values of `width` 32-bit words each. */
const gatherWords = ({ data }: RawVector, width: number, rows: Selection): Int32Array =>
  rows ? selectWords(wordsOf(data), width, rows) : wordsOf(data);

function gatherDecimals(source: RawVector, precision: number, rows: Selection): Values {
  if (precision > 9) {
    const isWide = precision > MAX_INT64_DIGITS;
    return {
      kind: isWide ? 'int128' : 'int64',
      values: viewAs(BigInt64Array, gatherWords(source, isWide ? 4 : 2, rows)),
    };
  }
  const narrow = gatherNarrow(source, precision > 4 ? Int32Array : Int16Array, rows);
  const values = new BigInt64Array(narrow.length);
  const words = wordsOf(values);
  for (let i = 0; i < narrow.length; i++) words[2 * i + 1] = (words[2 * i] = narrow[i] ?? 0) >> 31;
  return { kind: 'int64', values };
}

/** A timestamp is microseconds, or a struct of those and the nanoseconds beyond them. */
function gatherTimes(source: RawVector, rows: Selection): Values {
  const [micros = source, rests] = source.children;
  const words = gatherWords(micros, 2, rows);
  const seconds = new Float64Array(words.length / 2);
  const nanos = rests ? gatherNarrow(rests, Int16Array, rows) : new Int32Array(seconds.length);
  for (let i = 0; i < seconds.length; i++) {
    const value = integerAt(words, 2, i);
    const whole = typeof value === 'number' ? Math.trunc(value / 1e6) : Number(value / 1_000_000n);
    const rest = typeof value === 'number' ? value - whole * 1e6 : Number(value % 1_000_000n);
    seconds[i] = rest < 0 ? whole - 1 : whole;
    nanos[i] = (nanos[i] ?? 0) + (rest < 0 ? rest + 1e6 : rest) * 1000;
  }
  return { kind: 'times', seconds, nanos };
}

const gatherStrings = (source: RawVector, rows: Selection): OwnStrings =>
  readStrings(bytesOf(gatherWords(source, ENTRY_WORDS, rows)), undefined);

function gatherLists(source: RawVector, parts: readonly HiveType[], rows: Selection): Values {
  const entries = gatherWords(source, ENTRY_WORDS, rows);
  const { first, length } = at(source.children, 0);
  const lengths = new Int32Array(entries.length / ENTRY_WORDS);
  let [total, areInOrder] = [0, true];
  for (let i = 0; i < lengths.length; i++) {
    const count = (lengths[i] = entries[ENTRY_WORDS * i + 2] ?? 0);
    if (count > 0 && entries[ENTRY_WORDS * i] !== first + total) areInOrder = false;
    total += count;
  }
  const items = areInOrder && total === length ? undefined : new Int32Array(total);
  for (let i = 0, next = 0; items && i < lengths.length; i++) {
    const start = (entries[ENTRY_WORDS * i] ?? 0) - first;
    for (let row = start; row < start + (lengths[i] ?? 0); row++) items[next++] = row;
  }
  return { kind: 'list', lengths, children: parts.map((part, i) => gather(at(source.children, i), part, items)) };
}

function gatherValues(source: RawVector, type: HiveType, rows: Selection): Values {
  if (isTimestamp(type)) return gatherTimes(source, rows);
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return { kind: 'int32', values: gatherNarrow(source, Int8Array, rows) };
    case 'smallint':
      return { kind: 'int32', values: gatherNarrow(source, Int16Array, rows) };
    case 'int':
    case 'date':
      return { kind: 'int32', values: gatherWords(source, 1, rows) };
    case 'bigint':
      return { kind: 'int64', values: viewAs(BigInt64Array, gatherWords(source, 2, rows)) };
    case 'float':
      return { kind: 'float', values: viewAs(Float32Array, gatherWords(source, 1, rows)) };
    case 'double':
      return { kind: 'double', values: viewAs(Float64Array, gatherWords(source, 2, rows)) };
    case 'decimal':
      return gatherDecimals(source, type.precision, rows);
    case 'string':
      return { kind: 'bytes', ...asStored(gatherStrings(source, rows)) };
    case 'varchar':
    case 'char':
    case 'binary':
      return { kind: 'bytes', ...gatherStrings(source, rows) };
    case 'array':
    case 'map':
      return gatherLists(source, childTypes(type), rows);
    case 'struct':
    case 'uniontype': {
      const children = storedFields(type).map((field, i) => gather(at(source.children, i), field.type, rows));
      return { kind: 'struct', children };
    }
    case 'interval_year_month':
    case 'interval_day_time':
      throw new Error('An interval cannot be stored in this format');
  }
}

function gather(source: RawVector, type: HiveType, rows: Selection): Vector {
  const { validity } = source;
  const { length } = rows ?? source;
  if (!validity) return { ...gatherValues(source, type, rows), length, present: undefined };
  const [present, valid, firstBit] = [new Uint8Array(length), new Int32Array(length), source.first & 7];
  let count = 0;
  for (let i = 0; i < length; i++) {
    const row = rows ? (rows[i] ?? 0) : i;
    if (isNullAt(validity, firstBit + row)) continue;
    present[i] = 1;
    valid[count++] = row;
  }
  const values = gatherValues(source, type, count < length ? valid.subarray(0, count) : rows);
  return { ...values, length, present: count < length ? present : undefined };
}

export const readBatch = ({ rowCount, columns }: RawBatch, types: readonly HiveType[]): Batch => ({
  rowCount,
  columns: types.map((type, i) => gather(at(columns, i), type, undefined)),
});
