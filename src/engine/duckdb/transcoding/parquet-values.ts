// The values of a leaf column as Parquet stores them. Mostly that is the vector's own memory.
import { copyWords, viewOf } from '../../../core/data/column-batch.js';
import { sumOf } from '../../../core/lists.js';
import { escaped, hasEscapes, replaced } from '../../../core/data/stray-bytes.js';
import type { HiveType } from '../../../core/data/types.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import { allBytes, toValidUtf8 } from '../../../formats/byte-strings.js';
import { Converted, Encoding, Physical } from '../../../formats/parquet/ids.js';
import type { ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { bytesOf, copyLowWords, expectKind, MAX_INT64_DIGITS, setWords, wordsOf } from '../../../formats/vectors.js';
import type { ByteStrings, Vector } from '../../../formats/vectors.js';
import { packedIntegers, packedLengths } from './parquet-deltas.js';
import { packBits, writePackedRuns } from './parquet-levels.js';

export interface Page {
  readonly encoding: number;
  readonly data: readonly Uint8Array[];
  /** The values, if they are whole numbers. */
  readonly integers?: Int32Array | BigInt64Array;
}

export interface LeafValues {
  readonly pages: readonly Page[];
  /** When there is one, the pages refer to its entries. */
  readonly dictionary?: { readonly size: number; readonly data: readonly Uint8Array[] };
  readonly hasEscapes?: boolean;
}

export interface Leaf {
  readonly physical: number;
  /** More fields of the SchemaElement. */
  readonly annotation?: ThriftStruct;
  /** The vectors of one row group, a page for each. */
  encode(vectors: readonly Vector[]): LeafValues;
}

const MAX_INT32_DIGITS = 9;
// Beyond this many seconds, a double does not hold the microseconds.
const MAX_FAST_SECONDS = 9e9;

const plain = (values: ArrayBufferView): Page => ({ encoding: Encoding.plain, data: [bytesOf(values)] });

function integers(values: Int32Array | BigInt64Array): Page {
  const data = packedIntegers(values);
  return { ...(data ? { encoding: Encoding.deltas, data } : plain(values)), integers: values };
}

const eachBy =
  (encode: (vector: Vector) => Page) =>
  (vectors: readonly Vector[]): LeafValues => ({ pages: vectors.map(encode) });

const asIntegers = eachBy((vector) => integers(expectKind(vector, 'int32', 'int64').values));

/** Each string after its length. */
function lengthPrefixed({ bytes, offsets }: ByteStrings, indexes?: Int32Array): Uint8Array {
  const count = indexes?.length ?? offsets.length - 1;
  let size = 4 * count;
  for (let i = 0; i < count; i++) {
    const entry = indexes?.[i] ?? i;
    size += (offsets[entry + 1] ?? 0) - (offsets[entry] ?? 0);
  }
  const data = Buffer.allocUnsafe(size);
  const [source, target] = [viewOf(bytes), viewOf(data)];
  for (let i = 0, place = 0; i < count; i++) {
    const entry = indexes?.[i] ?? i;
    const from = offsets[entry] ?? 0;
    const length = (offsets[entry + 1] ?? 0) - from;
    target.setInt32(place, length, true);
    copyWords(source, from, target, place + 4, length);
    place += 4 + length;
  }
  return data;
}

interface Strings {
  readonly entries: ByteStrings;
  readonly indexes: Int32Array | undefined;
}

function indexPage(indexes: Int32Array, first: number, size: number): Page {
  const IndexArray = size <= 2 ** 8 ? Uint8Array : size <= 2 ** 16 ? Uint16Array : Uint32Array;
  const packed = new IndexArray(Math.ceil(indexes.length / 8) * 8);
  packed.set(first === 0 ? indexes : indexes.map((index) => index + first));
  const sink = new ByteSink();
  sink.byte(packed.BYTES_PER_ELEMENT * 8);
  writePackedRuns(sink, bytesOf(packed), packed.BYTES_PER_ELEMENT * 8);
  return { encoding: Encoding.dictionary, data: [sink.contents()] };
}

function spelledOut({ entries, indexes }: Strings): Page {
  const lengths = indexes || entries.offsets.length === 1 ? undefined : packedLengths(entries.offsets);
  if (!lengths) return plain(lengthPrefixed(entries, indexes));
  return { encoding: Encoding.deltaLengths, data: [...lengths, allBytes(entries)] };
}

/** Dictionaries stay, one after another, unless they have more entries than the pages have values. */
function encodeStrings(pages: readonly Strings[]): LeafValues {
  const dictionaries = new Map<Uint32Array, { readonly entries: ByteStrings; readonly first: number }>();
  let size = 0;
  for (const { entries } of pages) {
    if (dictionaries.has(entries.offsets)) continue;
    dictionaries.set(entries.offsets, { entries, first: size });
    size += entries.offsets.length - 1;
  }
  const indexed = pages.flatMap(({ entries, indexes }) => (indexes ? { entries, indexes } : []));
  if (indexed.length < pages.length || size === 0 || size > sumOf(indexed, ({ indexes }) => indexes.length))
    return { pages: pages.map(spelledOut) };
  return {
    pages: indexed.map(({ entries, indexes }) =>
      indexPage(indexes, dictionaries.get(entries.offsets)?.first ?? 0, size),
    ),
    dictionary: { size, data: [...dictionaries.values()].map(({ entries }) => lengthPrefixed(entries)) },
  };
}

/** Hive keeps a CHAR or a VARCHAR as a Java string. */
export const utf8RepairOf = ({ kind }: HiveType): ((bytes: Buffer) => Buffer) =>
  kind === 'string' ? escaped : replaced;

// A dictionary serves many batches, and is checked once.
const checked = new WeakMap<Uint32Array, { readonly entries: ByteStrings; readonly hasEscapes: boolean }>();

function checkText(stored: ByteStrings, type: HiveType) {
  const entries = toValidUtf8(stored, utf8RepairOf(type));
  return { entries, hasEscapes: hasEscapes(bytesOf(allBytes(entries))) };
}

function encodeText(vectors: readonly Vector[], type: HiveType): LeafValues {
  const pages = vectors.map((vector) => {
    const { bytes, offsets, indexes } = expectKind(vector, 'bytes');
    const text = checked.get(offsets) ?? checkText({ bytes, offsets }, type);
    if (indexes) checked.set(offsets, text);
    return { ...text, indexes };
  });
  return { ...encodeStrings(pages), hasEscapes: pages.some((page) => page.hasEscapes) };
}

function encodeBinary(vectors: readonly Vector[]): LeafValues {
  const pages = vectors.map((vector) => expectKind(vector, 'bytes'));
  return encodeStrings(pages.map((entries) => ({ entries, indexes: entries.indexes })));
}

function setMicros(seconds: Float64Array, nanos: Int32Array, micros: BigInt64Array, words: Int32Array): void {
  for (let i = 0; i < seconds.length; i++) {
    const whole = seconds[i] ?? 0;
    const fraction = ((nanos[i] ?? 0) / 1000) | 0;
    if (Math.abs(whole) < MAX_FAST_SECONDS) setWords(words, i, whole * 1e6 + fraction);
    else micros[i] = BigInt(whole) * 1_000_000n + BigInt(fraction);
  }
}

function encodeMicros(vector: Vector): Page {
  const { seconds, nanos } = expectKind(vector, 'times');
  const micros = new BigInt64Array(seconds.length);
  setMicros(seconds, nanos, micros, wordsOf(micros));
  return integers(micros);
}

function setRests(nanos: Int32Array, rests: Int32Array): void {
  for (let i = 0; i < rests.length; i++) rests[i] = (nanos[i] ?? 0) % 1000;
}

function encodeLowWords(vector: Vector): Page {
  const { values } = expectKind(vector, 'int64');
  const narrow = new Int32Array(values.length);
  copyLowWords(wordsOf(values), 0, narrow, 0, narrow.length);
  return integers(narrow);
}

function encodeBigEndian(vector: Vector): Page {
  const bytes = bytesOf(expectKind(vector, 'int128').values);
  const reversed = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) reversed[i] = bytes[i ^ 15] ?? 0;
  return plain(reversed);
}

/** The nanoseconds that the leaf of a timestamp leaves out. */
export const NANOS_LEAF: Leaf = {
  physical: Physical.int32,
  annotation: { 6: Converted.int16 },
  encode: eachBy((vector) => {
    const { nanos } = expectKind(vector, 'times');
    const rests = new Int32Array(nanos.length);
    setRests(nanos, rests);
    return integers(rests);
  }),
};

export function leafOf(type: HiveType): Leaf {
  switch (type.kind) {
    case 'void':
    case 'boolean':
      return {
        physical: Physical.boolean,
        encode: eachBy((vector) => plain(packBits(expectKind(vector, 'int32').values, 1))),
      };
    case 'tinyint':
      return { physical: Physical.int32, annotation: { 6: Converted.int8 }, encode: asIntegers };
    case 'smallint':
      return { physical: Physical.int32, annotation: { 6: Converted.int16 }, encode: asIntegers };
    case 'date':
      return { physical: Physical.int32, annotation: { 6: Converted.date }, encode: asIntegers };
    case 'bigint':
      return { physical: Physical.int64, encode: asIntegers };
    case 'float':
    case 'double':
      return {
        physical: Physical[type.kind],
        encode: eachBy((vector) => plain(expectKind(vector, 'float', 'double').values)),
      };
    case 'decimal': {
      const annotation = { 6: Converted.decimal, 7: type.scale, 8: type.precision };
      if (type.precision <= MAX_INT32_DIGITS)
        return { physical: Physical.int32, annotation, encode: eachBy(encodeLowWords) };
      if (type.precision <= MAX_INT64_DIGITS) return { physical: Physical.int64, annotation, encode: asIntegers };
      return { physical: Physical.fixed, annotation: { 2: 16, ...annotation }, encode: eachBy(encodeBigEndian) };
    }
    case 'string':
    case 'varchar':
    case 'char':
      return {
        physical: Physical.bytes,
        annotation: { 6: Converted.utf8 },
        encode: (vectors) => encodeText(vectors, type),
      };
    case 'binary':
      return { physical: Physical.bytes, encode: encodeBinary };
    case 'timestamp':
    case 'timestamptz': {
      const logical = { 8: { 1: type.kind === 'timestamptz', 2: { 2: {} } } };
      return {
        physical: Physical.int64,
        annotation: { 10: logical },
        encode: eachBy(encodeMicros),
      };
    }
    default:
      return { physical: Physical.int32, encode: asIntegers };
  }
}
