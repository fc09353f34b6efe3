// The values of a leaf column as Parquet stores them. Mostly that is the vector's own memory.
import { copyBytes } from '../../../core/data/column-batch.js';
import { escaped, hasEscapes, replaced } from '../../../core/data/stray-bytes.js';
import type { HiveType } from '../../../core/data/types.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import { allBytes, toValidUtf8 } from '../../../formats/byte-strings.js';
import { Converted, Physical } from '../../../formats/parquet/ids.js';
import type { ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { bytesOf, expectKind, MAX_INT64_DIGITS, setWords, wordsOf } from '../../../formats/vectors.js';
import type { ByteStrings, Vector, VectorOf } from '../../../formats/vectors.js';
import { bitPackedHeader, packBits } from './parquet-levels.js';

export interface LeafValues {
  readonly data: readonly Uint8Array[];
  /** When there is one, `data` refers to its entries. */
  readonly dictionary?: { readonly size: number; readonly data: Uint8Array };
  readonly hasEscapes?: boolean;
}

export interface Leaf {
  readonly physical: number;
  /** More fields of the SchemaElement. */
  readonly annotation?: ThriftStruct;
  encode(vector: Vector): LeafValues;
}

const MAX_INT32_DIGITS = 9;
const MAX_DICTIONARY_SIZE = 1 << 16;
// Beyond this many seconds, a double does not hold the microseconds.
const MAX_FAST_SECONDS = 9e9;

const plain = (values: ArrayBufferView): LeafValues => ({ data: [bytesOf(values)] });
const asStored = (vector: Vector) => plain(expectKind(vector, 'int32', 'int64', 'float', 'double').values);

/** Each string after its length. */
function lengthPrefixed({ bytes, offsets }: ByteStrings, indexes?: Int32Array): Uint8Array {
  const count = indexes?.length ?? offsets.length - 1;
  let size = 4 * count;
  for (let i = 0; i < count; i++) {
    const entry = indexes?.[i] ?? i;
    size += (offsets[entry + 1] ?? 0) - (offsets[entry] ?? 0);
  }
  const data = Buffer.allocUnsafe(size);
  for (let i = 0, at = 0; i < count; i++) {
    const entry = indexes?.[i] ?? i;
    const from = offsets[entry] ?? 0;
    const length = (offsets[entry + 1] ?? 0) - from;
    for (let shift = 0; shift < 32; shift += 8) data[at++] = length >> shift;
    copyBytes(bytes, from, data, at, length);
    at += length;
  }
  return data;
}

function encodeStrings(entries: ByteStrings, indexes: Int32Array | undefined): LeafValues {
  const size = entries.offsets.length - 1;
  if (!indexes || size > MAX_DICTIONARY_SIZE || size * 2 > indexes.length)
    return plain(lengthPrefixed(entries, indexes));
  const packed = new (size <= 256 ? Uint8Array : Uint16Array)(Math.ceil(indexes.length / 8) * 8);
  packed.set(indexes);
  const header = new ByteSink();
  header.byte(packed.BYTES_PER_ELEMENT * 8);
  header.varint(bitPackedHeader(indexes.length));
  return { data: [header.contents(), bytesOf(packed)], dictionary: { size, data: lengthPrefixed(entries) } };
}

/** Hive keeps a CHAR or a VARCHAR as a Java string. */
export const utf8RepairOf = ({ kind }: HiveType): ((bytes: Buffer) => Buffer) =>
  kind === 'string' ? escaped : replaced;

// A dictionary serves many batches, and is checked once.
const checked = new WeakMap<Uint32Array, ByteStrings>();

function encodeText(vector: VectorOf<'bytes'>, type: HiveType): LeafValues {
  const entries =
    checked.get(vector.offsets) ?? toValidUtf8({ bytes: vector.bytes, offsets: vector.offsets }, utf8RepairOf(type));
  if (vector.indexes) checked.set(vector.offsets, entries);
  return { ...encodeStrings(entries, vector.indexes), hasEscapes: hasEscapes(bytesOf(allBytes(entries))) };
}

function encodeBinary(vector: VectorOf<'bytes'>): LeafValues {
  return encodeStrings({ bytes: vector.bytes, offsets: vector.offsets }, vector.indexes);
}

function encodeMicros({ seconds, nanos }: VectorOf<'times'>): LeafValues {
  const micros = new BigInt64Array(seconds.length);
  const words = wordsOf(micros);
  for (let i = 0; i < seconds.length; i++) {
    const whole = seconds[i] ?? 0;
    const fraction = ((nanos[i] ?? 0) / 1000) | 0;
    if (Math.abs(whole) < MAX_FAST_SECONDS) setWords(words, i, whole * 1e6 + fraction);
    else micros[i] = BigInt(whole) * 1_000_000n + BigInt(fraction);
  }
  return plain(micros);
}

function encodeLowWords(vector: Vector): LeafValues {
  const words = wordsOf(expectKind(vector, 'int64').values);
  const narrow = new Int32Array(words.length / 2);
  for (let i = 0; i < narrow.length; i++) narrow[i] = words[2 * i] ?? 0;
  return plain(narrow);
}

function encodeBigEndian(vector: Vector): LeafValues {
  const bytes = bytesOf(expectKind(vector, 'int128').values);
  const reversed = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) reversed[i] = bytes[i ^ 15] ?? 0;
  return plain(reversed);
}

/** The nanoseconds that the leaf of a timestamp leaves out. */
export const NANOS_LEAF: Leaf = {
  physical: Physical.int32,
  annotation: { 6: Converted.int16 },
  encode: (vector) => plain(expectKind(vector, 'times').nanos.map((nanos) => nanos % 1000)),
};

export function leafOf(type: HiveType): Leaf {
  switch (type.kind) {
    case 'void':
    case 'boolean':
      return { physical: Physical.boolean, encode: (vector) => plain(packBits(expectKind(vector, 'int32').values, 1)) };
    case 'tinyint':
      return { physical: Physical.int32, annotation: { 6: Converted.int8 }, encode: asStored };
    case 'smallint':
      return { physical: Physical.int32, annotation: { 6: Converted.int16 }, encode: asStored };
    case 'date':
      return { physical: Physical.int32, annotation: { 6: Converted.date }, encode: asStored };
    case 'bigint':
      return { physical: Physical.int64, encode: asStored };
    case 'float':
    case 'double':
      return { physical: Physical[type.kind], encode: asStored };
    case 'decimal': {
      const annotation = { 6: Converted.decimal, 7: type.scale, 8: type.precision };
      if (type.precision <= MAX_INT32_DIGITS) return { physical: Physical.int32, annotation, encode: encodeLowWords };
      if (type.precision <= MAX_INT64_DIGITS) return { physical: Physical.int64, annotation, encode: asStored };
      return { physical: Physical.fixed, annotation: { 2: 16, ...annotation }, encode: encodeBigEndian };
    }
    case 'string':
    case 'varchar':
    case 'char':
      return {
        physical: Physical.bytes,
        annotation: { 6: Converted.utf8 },
        encode: (vector) => encodeText(expectKind(vector, 'bytes'), type),
      };
    case 'binary':
      return { physical: Physical.bytes, encode: (vector) => encodeBinary(expectKind(vector, 'bytes')) };
    case 'timestamp':
    case 'timestamptz': {
      const logical = { 8: { 1: type.kind === 'timestamptz', 2: { 2: {} } } };
      return {
        physical: Physical.int64,
        annotation: { 10: logical },
        encode: (vector) => encodeMicros(expectKind(vector, 'times')),
      };
    }
    default:
      return { physical: Physical.int32, encode: asStored };
  }
}
