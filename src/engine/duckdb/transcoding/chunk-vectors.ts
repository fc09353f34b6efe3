// Copies the engine's vectors into those that a codec takes.
import bindings, { type DataChunk, type Vector as EngineVector } from '@duckdb/node-bindings';
import { copyBytes, isNullAt } from '../../../core/data/column-batch.js';
import { isTimestamp, type HiveType, type TimestampType } from '../../../core/data/types.js';
import { asStored, type OwnStrings } from '../../../formats/byte-strings.js';
import { MAX_INT64_DIGITS, numberAt, sumRange, wordsOf, type Values, type Vector } from '../../../formats/vectors.js';
import { storedFields } from '../../../functions/duckdb/types.js';

/** Which of the `size` rows of an engine vector to copy, in order. */
interface Selection {
  readonly rows: Int32Array;
  readonly size: number;
}

type View<T> = { new (buffer: ArrayBufferLike, offset: number, length: number): T; readonly BYTES_PER_ELEMENT: number };

function dataOf<T>(source: EngineVector, view: View<T>, count: number): T {
  if (count === 0) return new view(new ArrayBuffer(0), 0, 0);
  const { buffer, byteOffset } = bindings.vector_get_data(source, count * view.BYTES_PER_ELEMENT);
  return new view(buffer, byteOffset, count);
}

function gatherNarrow(source: EngineVector, view: View<ArrayLike<number>>, { rows, size }: Selection): Int32Array {
  const data = dataOf(source, view, size);
  const values = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) values[i] = data[rows[i] ?? 0] ?? 0;
  return values;
}

/** Values of `width` 32-bit words each. */
function gatherWords(source: EngineVector, width: number, { rows, size }: Selection): ArrayBuffer {
  const data = dataOf(source, Int32Array, size * width);
  const words = new Int32Array(rows.length * width);
  for (let i = 0, next = 0; i < rows.length; i++) {
    for (let word = (rows[i] ?? 0) * width, end = word + width; word < end; word++) words[next++] = data[word] ?? 0;
  }
  return words.buffer;
}

function gatherDecimals(source: EngineVector, precision: number, selection: Selection): Values {
  if (precision > 9) {
    const isWide = precision > MAX_INT64_DIGITS;
    return {
      kind: isWide ? 'int128' : 'int64',
      values: new BigInt64Array(gatherWords(source, isWide ? 4 : 2, selection)),
    };
  }
  const narrow = gatherNarrow(source, precision > 4 ? Int32Array : Int16Array, selection);
  const values = new BigInt64Array(narrow.length);
  const words = wordsOf(values);
  for (let i = 0; i < narrow.length; i++) words[2 * i + 1] = (words[2 * i] = narrow[i] ?? 0) >> 31;
  return { kind: 'int64', values };
}

function gatherTimes(source: EngineVector, type: TimestampType, selection: Selection): Values {
  const hasNanos = type.precision === 'nanos';
  const micros = new BigInt64Array(
    gatherWords(hasNanos ? bindings.struct_vector_get_child(source, 0) : source, 2, selection),
  );
  const nanos = hasNanos
    ? gatherNarrow(bindings.struct_vector_get_child(source, 1), Int16Array, selection)
    : new Int32Array(micros.length);
  const words = wordsOf(micros);
  const seconds = new Float64Array(micros.length);
  for (let i = 0; i < seconds.length; i++) {
    const near = numberAt(words, i);
    const isExact = Number.isSafeInteger(near);
    const rest = isExact ? near % 1e6 : Number((micros[i] ?? 0n) % 1_000_000n);
    const whole = isExact ? (near - rest) / 1e6 : Number((micros[i] ?? 0n) / 1_000_000n);
    seconds[i] = rest < 0 ? whole - 1 : whole;
    nanos[i] = (nanos[i] ?? 0) + (rest < 0 ? rest + 1e6 : rest) * 1000;
  }
  return { kind: 'times', seconds, nanos };
}

// A string is four words: its length, then the bytes themselves when they fit, or else a prefix and a pointer.
const MAX_INLINE = 12;
const MAX_GAP = 64;

function gatherStrings(source: EngineVector, selection: Selection): OwnStrings {
  const strings = gatherWords(source, 4, selection);
  const [inline, words] = [new Uint8Array(strings), new Uint32Array(strings)];
  const count = selection.rows.length;
  const lengthOf = (i: number) => words[4 * i] ?? 0;
  const addressOf = (i: number) => (words[4 * i + 3] ?? 0) * 2 ** 32 + (words[4 * i + 2] ?? 0);
  const offsets = new Uint32Array(count + 1);
  let total = 0;
  for (let i = 0; i < count; i++) offsets[i + 1] = total += lengthOf(i);
  if (total >= 2 ** 31) throw new Error('The values are too large to encode');
  const bytes = Buffer.allocUnsafe(total);

  // Long strings tend to lie side by side, so one native call fetches a whole run of them.
  let [run, runStart]: [Uint8Array, number] = [new Uint8Array(), 0];
  for (let i = 0; i < count; i++) {
    const length = lengthOf(i);
    if (length <= MAX_INLINE) {
      copyBytes(inline, 16 * i + 4, bytes, offsets[i] ?? 0, length);
      continue;
    }
    const address = addressOf(i);
    if (address < runStart || address + length > runStart + run.length) {
      let end = address + length;
      for (let next = i + 1; next < count; next++) {
        if (lengthOf(next) <= MAX_INLINE) continue;
        if (addressOf(next) < end || addressOf(next) > end + MAX_GAP) break;
        end = addressOf(next) + lengthOf(next);
      }
      [run, runStart] = [bindings.get_data_from_pointer(strings, 16 * i + 8, end - address), address];
    }
    copyBytes(run, address - runStart, bytes, offsets[i] ?? 0, length);
  }
  return { bytes, offsets };
}

function gatherLists(source: EngineVector, parts: readonly HiveType[], selection: Selection): Values {
  // An entry is a 64-bit offset and a 64-bit length.
  const entries = new Int32Array(gatherWords(source, 4, selection));
  const lengths = selection.rows.map((_, i) => entries[4 * i + 2] ?? 0);
  const rows = new Int32Array(sumRange(lengths));
  for (let i = 0, next = 0; i < lengths.length; i++) {
    for (let row = entries[4 * i] ?? 0, end = row + (lengths[i] ?? 0); row < end; row++) rows[next++] = row;
  }
  const child = bindings.list_vector_get_child(source);
  const elements = { rows, size: bindings.list_vector_get_size(source) };
  const children = parts.map((part, i) =>
    gather(parts.length > 1 ? bindings.struct_vector_get_child(child, i) : child, part, elements),
  );
  return { kind: 'list', lengths, children };
}

function gatherValues(source: EngineVector, type: HiveType, selection: Selection): Values {
  if (isTimestamp(type)) return gatherTimes(source, type, selection);
  switch (type.kind) {
    case 'void':
    case 'boolean':
    case 'tinyint':
      return { kind: 'int32', values: gatherNarrow(source, Int8Array, selection) };
    case 'smallint':
      return { kind: 'int32', values: gatherNarrow(source, Int16Array, selection) };
    case 'int':
    case 'date':
      return { kind: 'int32', values: new Int32Array(gatherWords(source, 1, selection)) };
    case 'bigint':
      return { kind: 'int64', values: new BigInt64Array(gatherWords(source, 2, selection)) };
    case 'float':
      return { kind: 'float', values: new Float32Array(gatherWords(source, 1, selection)) };
    case 'double':
      return { kind: 'double', values: new Float64Array(gatherWords(source, 2, selection)) };
    case 'decimal':
      return gatherDecimals(source, type.precision, selection);
    case 'string':
      return { kind: 'bytes', ...asStored(gatherStrings(source, selection)) };
    case 'varchar':
    case 'char':
    case 'binary':
      return { kind: 'bytes', ...gatherStrings(source, selection) };
    case 'array':
      return gatherLists(source, [type.element], selection);
    case 'map':
      return gatherLists(source, [type.key, type.value], selection);
    case 'struct':
    case 'uniontype': {
      const children = storedFields(type).map((field, i) =>
        gather(bindings.struct_vector_get_child(source, i), field.type, selection),
      );
      return { kind: 'struct', children };
    }
    case 'interval_year_month':
    case 'interval_day_time':
      throw new Error('An interval cannot be stored in this format');
  }
}

function gather(source: EngineVector, type: HiveType, { rows, size }: Selection): Vector {
  const { length } = rows;
  const validity: Uint8Array | null =
    length > 0 ? bindings.vector_get_validity(source, Math.ceil(size / 64) * 8) : null;
  if (!validity) return { ...gatherValues(source, type, { rows, size }), length, present: undefined };
  const [present, valid] = [new Uint8Array(length), new Int32Array(length)];
  let count = 0;
  for (let i = 0; i < length; i++) {
    if (isNullAt(validity, rows[i] ?? 0)) continue;
    present[i] = 1;
    valid[count++] = rows[i] ?? 0;
  }
  const values = gatherValues(source, type, { rows: valid.subarray(0, count), size });
  return { ...values, length, present: count < length ? present : undefined };
}

export function readChunk(chunk: DataChunk, types: readonly HiveType[]): Vector[] {
  const size = bindings.data_chunk_get_size(chunk);
  const rows = new Int32Array(size).map((_, i) => i);
  return types.map((type, i) => gather(bindings.data_chunk_get_vector(chunk, i), type, { rows, size }));
}
