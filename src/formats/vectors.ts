// Columns as codecs produce and take them: typed arrays, with no JavaScript value per cell.
//
// Each worker thread compiles a hot loop anew, twice, with all that its function calls, and again when it meets a new
// class, closure or line of code. That takes longer than a million values do. So a loop over values has a small
// top-level function to itself, which takes arrays of one class and does nothing after the loop.
import { childTypes, TINYINT, type HiveType } from '../core/data/types.js';

/** Entry `i` is `bytes` from `offsets[i]` to `offsets[i + 1]`. */
export interface ByteStrings {
  readonly bytes: Uint8Array;
  readonly offsets: Uint32Array;
}

/**
 * The values of a vector, without its NULLs.
 *
 * | type                                  | kind                                                               |
 * | ------------------------------------- | ------------------------------------------------------------------ |
 * | boolean, tinyint, smallint, int, date | int32                                                              |
 * | bigint; decimal, unscaled             | int64; int128 (low half, high half) above 18 digits                |
 * | string, varchar, char, binary         | bytes. With `indexes`, the entries are a dictionary.               |
 * | timestamp, timestamptz                | times: seconds since 1970, rounded down, and nanoseconds           |
 * | array; map                            | list, with one child; with the keys and the values                 |
 * | struct; uniontype                     | struct. A union is its tag, then each member: NULL unless tagged.  |
 */
export type Values =
  | { readonly kind: 'int32'; readonly values: Int32Array }
  | { readonly kind: 'int64' | 'int128'; readonly values: BigInt64Array }
  | { readonly kind: 'float'; readonly values: Float32Array }
  | { readonly kind: 'double'; readonly values: Float64Array }
  | ({ readonly kind: 'bytes'; readonly indexes?: Int32Array } & ByteStrings)
  | { readonly kind: 'times'; readonly seconds: Float64Array; readonly nanos: Int32Array }
  | { readonly kind: 'list'; readonly lengths: Int32Array; readonly children: readonly Vector[] }
  | { readonly kind: 'struct'; readonly children: readonly Vector[] };

/** A child has rows only for the values of its parent, so a NULL takes no room at any depth. */
export type Vector = Values & {
  readonly length: number;
  /** A byte for each row: 1 for a value, 0 for NULL. Undefined when no row is NULL. */
  readonly present: Uint8Array | undefined;
};

export type VectorOf<Kind extends Values['kind']> = Vector & { readonly kind: Kind };

export interface Batch {
  readonly rowCount: number;
  readonly columns: readonly Vector[];
}

export const MAX_INT64_DIGITS = 18;

export function expectKind<Kind extends Values['kind']>(vector: Vector, ...kinds: Kind[]): VectorOf<Kind> {
  if (!kinds.some((kind) => kind === vector.kind)) throw new TypeError(`Expected ${kinds[0]}, not ${vector.kind}`);
  return vector as VectorOf<Kind>;
}

export function sumRange(numbers: Uint8Array | Int32Array, from = 0, to = numbers.length): number {
  let sum = 0;
  for (let i = from; i < to; i++) sum += numbers[i] ?? 0;
  return sum;
}

/** The least of the values once these bits are flipped. Flipping all reverses their order. */
function leastFlipped(values: Int32Array, flip: number): number {
  let least = 2 ** 31 - 1;
  for (let i = 0; i < values.length; i++) {
    const value = (values[i] ?? 0) ^ flip;
    if (value < least) least = value;
  }
  return least;
}

/** The least and the greatest value. With no values, they are the ends of the type in reverse. */
export const int32Range = (values: Int32Array): [number, number] => [
  leastFlipped(values, 0),
  ~leastFlipped(values, -1),
];

/** Fills `steps` with the step from each of every `stride` words to the next, less `least`. */
export function subtractNeighbours(words: Int32Array, stride: number, least: number, steps: Int32Array): void {
  for (let i = 0, word = 0; i < steps.length; i++, word += stride)
    steps[i] = ((words[word + stride] ?? 0) - (words[word] ?? 0) - least) | 0;
}

export function lengthsOf(offsets: Uint32Array): Int32Array {
  const lengths = new Int32Array(offsets.length - 1);
  subtractNeighbours(wordsOf(offsets), 1, 0, lengths);
  return lengths;
}

export const valueCount = ({ length, present }: Vector): number => (present ? sumRange(present) : length);

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);

/** The same memory as 32-bit words, low word first. BigInt arithmetic is too slow for a loop over values. */
export const wordsOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Int32Array =>
  new Int32Array(buffer, byteOffset, byteLength / 4);

/** Stores a whole number that a double holds exactly as the 64-bit value number `index`. */
export function setWords(words: Int32Array, index: number, value: number): void {
  words[2 * index] = value;
  words[2 * index + 1] = Math.floor(value / 2 ** 32);
}

/** Copies the low word of `count` 64-bit values, from the value number `first` on. */
export function copyLowWords(words: Int32Array, first: number, target: Int32Array, to: number, count: number): void {
  for (let i = 0; i < count; i++) target[to + i] = words[2 * (first + i)] ?? 0;
}

/** The 64-bit value number `index`; exact up to 2^53. */
export const numberAt = (words: Int32Array, index: number): number =>
  (words[2 * index + 1] ?? 0) * 2 ** 32 + ((words[2 * index] ?? 0) >>> 0);

/** The value number `index` of those with `width` words each; a number when that is exact. */
export function integerAt(words: Int32Array, width: number, index: number): number | bigint {
  const first = index * width;
  let top = first + width - 1;
  while (top > first && words[top] === (words[top - 1] ?? 0) >> 31) top--;
  const high = words[top] ?? 0;
  if (top === first) return high;
  if (top === first + 1 && Math.abs(high) < 2 ** 21) return high * 2 ** 32 + ((words[first] ?? 0) >>> 0);
  let value = BigInt(high);
  while (top > first) value = (value << 32n) | BigInt((words[--top] ?? 0) >>> 0);
  return value;
}

export const int128At = (values: BigInt64Array, index: number): bigint =>
  ((values[2 * index + 1] ?? 0n) << 64n) | BigInt.asUintN(64, values[2 * index] ?? 0n);

function noValues(type: HiveType): Values {
  const children = (types: readonly HiveType[]) => types.map((child) => nullVector(child, 0));
  switch (type.kind) {
    case 'bigint':
      return { kind: 'int64', values: new BigInt64Array() };
    case 'decimal':
      return { kind: type.precision > MAX_INT64_DIGITS ? 'int128' : 'int64', values: new BigInt64Array() };
    case 'float':
      return { kind: 'float', values: new Float32Array() };
    case 'double':
      return { kind: 'double', values: new Float64Array() };
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary':
      return { kind: 'bytes', bytes: new Uint8Array(), offsets: new Uint32Array(1) };
    case 'timestamp':
    case 'timestamptz':
      return { kind: 'times', seconds: new Float64Array(), nanos: new Int32Array() };
    case 'array':
    case 'map':
      return { kind: 'list', lengths: new Int32Array(), children: children(childTypes(type)) };
    case 'struct':
      return { kind: 'struct', children: children(childTypes(type)) };
    case 'uniontype':
      return { kind: 'struct', children: children([TINYINT, ...type.members]) };
    default:
      return { kind: 'int32', values: new Int32Array() };
  }
}

export const nullVector = (type: HiveType, length: number): Vector => ({
  ...noValues(type),
  length,
  present: new Uint8Array(length),
});

/** Spreads `inner`, which has a byte for each 1 of `outer`, over the rows of `outer`. */
export function nestPresence(outer: Uint8Array | undefined, inner: Uint8Array | undefined): Uint8Array | undefined {
  if (!outer || !inner) return outer ?? inner;
  let next = 0;
  return outer.map((isPresent) => (isPresent ? (inner[next++] ?? 0) : 0));
}

function sliceValues(vector: Vector, from: number, to: number): Values {
  switch (vector.kind) {
    case 'int32':
      return { kind: 'int32', values: vector.values.subarray(from, to) };
    case 'int64':
      return { kind: 'int64', values: vector.values.subarray(from, to) };
    case 'int128':
      return { kind: 'int128', values: vector.values.subarray(2 * from, 2 * to) };
    case 'float':
      return { kind: 'float', values: vector.values.subarray(from, to) };
    case 'double':
      return { kind: 'double', values: vector.values.subarray(from, to) };
    case 'bytes':
      return vector.indexes
        ? { ...vector, indexes: vector.indexes.subarray(from, to) }
        : { ...vector, offsets: vector.offsets.subarray(from, to + 1) };
    case 'times':
      return { kind: 'times', seconds: vector.seconds.subarray(from, to), nanos: vector.nanos.subarray(from, to) };
    case 'list': {
      const [first, end] = [sumRange(vector.lengths, 0, from), sumRange(vector.lengths, 0, to)];
      const children = vector.children.map((child) => sliceVector(child, first, end));
      return { kind: 'list', lengths: vector.lengths.subarray(from, to), children };
    }
    case 'struct':
      return { kind: 'struct', children: vector.children.map((child) => sliceVector(child, from, to)) };
  }
}

/** Rows `from` up to `to`, in the same memory. */
export function sliceVector(vector: Vector, from: number, to: number): Vector {
  if (from === 0 && to === vector.length) return vector;
  const { present } = vector;
  const [first, end] = present ? [sumRange(present, 0, from), sumRange(present, 0, to)] : [from, to];
  return { ...sliceValues(vector, first, end), length: to - from, present: present?.subarray(from, to) };
}

/** About how much memory the vectors take. */
export function sizeOf(vectors: readonly Vector[]): number {
  let size = 0;
  for (const vector of vectors) {
    size += vector.present?.length ?? 0;
    if ('values' in vector) size += vector.values.byteLength;
    else if (vector.kind === 'times') size += vector.seconds.length * 12;
    else if (vector.kind !== 'bytes') size += vector.length + sizeOf(vector.children);
    else {
      const { offsets, indexes } = vector;
      const entries = offsets.length - 1;
      const entryBytes = 4 + ((offsets[entries] ?? 0) - (offsets[0] ?? 0)) / Math.max(entries, 1);
      size += (indexes?.length ?? entries) * entryBytes;
    }
  }
  return size;
}
