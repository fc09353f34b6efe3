// Decodes the streams of one column in one stripe.
import { structOf, type HiveType } from '../../core/data/types.js';
import { withoutTrailingBlanks } from '../byte-strings.js';
import { FIRST_GREGORIAN_DAY, fromHybridDay, fromHybridSecond, javaZone, type ZoneOffset } from '../calendars.js';
import { corrupt } from '../codec.js';
import { bytesOf, expectKind, int32Range, nestPresence, nullVector, numberAt, sumRange, wordsOf } from '../vectors.js';
import type { ByteStrings, Values, Vector } from '../vectors.js';
import { BooleanDecoder, ByteDecoder } from './byte-decoders.js';
import { Stream, TIMESTAMP_BASE } from './constants.js';
import { readDecimals } from './decimal-decoder.js';
import type { InputStream, Positions } from './input-stream.js';
import type { IntegerDecoder } from './integer-decoder.js';
import type { Projection } from './projection.js';
import type { OrcColumn } from './schema.js';
import type { Stripe } from './stripe.js';

interface ColumnReader {
  read(rowCount: number): Vector;
  /** Goes to the start of a row group. */
  seek(group: number): void;
}

export interface StripeContext {
  readonly stripe: Stripe;
  readonly timeZone: string;
  readonly isHybridCalendar: boolean;
}

interface ValueReader {
  /** In the order of their positions in the row index. */
  readonly streams: readonly { seek(positions: Positions): void }[];
  read(count: number): Values & { readonly fits?: Uint8Array | undefined };
}

// Lengths come from the file, and a few bytes of a run can claim any number of values.
const MAX_VALUES = 1 << 26;
const MAX_TEXT_BYTES = 2 ** 30;
const MAX_SECONDS = 9e12;
const NANO_FACTORS = Float64Array.of(1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8);

/** Lengths have no sign, so a negative one is too large. */
function totalLength(lengths: Int32Array, limit: number): number {
  const total = int32Range(lengths)[0] < 0 ? Infinity : sumRange(lengths);
  if (total > limit) throw corrupt(`the lengths of ${lengths.length} values add up to over ${limit}`);
  return total;
}

function addUp(lengths: Int32Array, offsets: Uint32Array): void {
  for (let i = 0, end = 0; i < lengths.length; i++) offsets[i + 1] = end += lengths[i] ?? 0;
}

function readStrings(lengthDecoder: IntegerDecoder, data: InputStream, count: number, type: HiveType): ByteStrings {
  const lengths = lengthDecoder.readInt32(count);
  const strings = { bytes: data.take(totalLength(lengths, MAX_TEXT_BYTES)), offsets: new Uint32Array(count + 1) };
  addUp(lengths, strings.offsets);
  return type.kind === 'char' ? withoutTrailingBlanks(strings) : strings;
}

function stringReader(column: OrcColumn, stripe: Stripe): ValueReader {
  const lengths = stripe.integers(column, Stream.length, 'unsigned');
  const size = stripe.dictionarySize(column);
  if (size === undefined) {
    const data = stripe.stream(column, Stream.data);
    return {
      streams: [data, lengths],
      read: (count) => ({ kind: 'bytes', ...readStrings(lengths, data, count, column.type) }),
    };
  }
  if (size > MAX_VALUES) throw corrupt(`a dictionary claims ${size} entries`);
  const dictionary =
    stripe.dictionaries.get(column.id) ??
    readStrings(lengths, stripe.stream(column, Stream.dictionaryData), size, column.type);
  stripe.dictionaries.set(column.id, dictionary);
  const data = stripe.integers(column, Stream.data, 'unsigned');
  const read = (count: number): Values => {
    const indexes = data.readInt32(count);
    const [least, greatest] = int32Range(indexes);
    if (least < 0 || greatest >= size) throw corrupt('a value is not in its dictionary');
    return { kind: 'bytes', ...dictionary, indexes };
  };
  return { streams: [data], read };
}

function setInstants(stored: Int32Array, packed: Int32Array, base: number, seconds: Float64Array, nanos: Int32Array) {
  for (let i = 0; i < seconds.length; i++) {
    const instant = numberAt(stored, i) + base;
    const fraction = Math.floor(numberAt(packed, i) / 8) * (NANO_FACTORS[(packed[2 * i] ?? 0) & 7] ?? 1);
    if (!(Math.abs(instant) < MAX_SECONDS && Math.abs(fraction) < 1e9)) throw corrupt('a timestamp is out of range');
    // Java rounds the milliseconds towards 1970. Other writers may keep the sign in the fraction.
    seconds[i] = fraction < 0 || (instant < 0 && fraction > 999_999) ? instant - 1 : instant;
    nanos[i] = fraction < 0 ? fraction + 1e9 : fraction;
  }
}

function toClocks(seconds: Float64Array, offsetAt: ZoneOffset, isHybridCalendar: boolean): void {
  for (let i = 0; i < seconds.length; i++) {
    const clock = (seconds[i] ?? 0) + offsetAt(seconds[i] ?? 0);
    seconds[i] = isHybridCalendar ? fromHybridSecond(clock) : clock;
  }
}

function timestampReader(column: OrcColumn, { stripe, timeZone, isHybridCalendar }: StripeContext): ValueReader {
  const data = stripe.integers(column, Stream.data, 'signed');
  const fractions = stripe.integers(column, Stream.secondary, 'unsigned');
  const zone = column.type.kind === 'timestamp' ? (stripe.timeZone ?? timeZone) : 'UTC';
  const offsetAt = javaZone(zone);
  const base = TIMESTAMP_BASE - offsetAt(TIMESTAMP_BASE - offsetAt(TIMESTAMP_BASE));
  const read = (count: number): Values => {
    const [seconds, nanos] = [new Float64Array(count), new Int32Array(count)];
    setInstants(wordsOf(data.readInt64(count)), wordsOf(fractions.readInt64(count)), base, seconds, nanos);
    if (zone !== 'UTC' || isHybridCalendar) toClocks(seconds, offsetAt, isHybridCalendar);
    return { kind: 'times', seconds, nanos };
  };
  return { streams: [data, fractions], read };
}

function listReader(column: OrcColumn, stripe: Stripe, readers: readonly ColumnReader[]): ValueReader {
  const data = stripe.integers(column, Stream.length, 'unsigned');
  const read = (count: number): Values => {
    const lengths = data.readInt32(count);
    const total = totalLength(lengths, MAX_VALUES);
    return { kind: 'list', lengths, children: readers.map((reader) => reader.read(total)) };
  };
  return { streams: [data], read };
}

function unionReader(column: OrcColumn, stripe: Stripe, readers: readonly ColumnReader[]): ValueReader {
  const data = new ByteDecoder(stripe.stream(column, Stream.data));
  const read = (length: number): Values => {
    const tags = data.read(length);
    if (tags.some((tag) => tag >= column.children.length)) throw corrupt('a union has an unknown tag');
    const members = readers.map((reader, member): Vector => {
      const isTagged = tags.map((tag) => Number(tag === member));
      const vector = reader.read(sumRange(isTagged));
      return { ...vector, length, present: nestPresence(isTagged, vector.present) };
    });
    const tag: Vector = { kind: 'int32', values: new Int32Array(tags), length, present: undefined };
    return { kind: 'struct', children: [tag, ...members] };
  };
  return { streams: [data], read };
}

/** A copy, since a typed array needs aligned memory. */
function takeAligned(data: InputStream, byteCount: number): ArrayBuffer {
  const bytes = data.take(byteCount);
  const copy = new ArrayBuffer(byteCount);
  bytesOf(bytes).copy(new Uint8Array(copy));
  return copy;
}

function valueReader(type: HiveType, column: OrcColumn, context: StripeContext, children: ColumnReader[]): ValueReader {
  const { stripe } = context;
  const raw = stripe.stream(column, Stream.data);
  switch (type.kind) {
    case 'boolean': {
      const data = new BooleanDecoder(raw);
      return { streams: [data], read: (count) => ({ kind: 'int32', values: new Int32Array(data.read(count)) }) };
    }
    case 'tinyint': {
      const data = new ByteDecoder(raw);
      const signed = (count: number) => new Int32Array(new Int8Array(data.read(count).buffer));
      return { streams: [data], read: (count) => ({ kind: 'int32', values: signed(count) }) };
    }
    case 'smallint':
    case 'int':
    case 'date':
    case 'bigint': {
      const data = stripe.integers(column, Stream.data, 'signed');
      const read = (count: number): Values => {
        if (type.kind === 'bigint') return { kind: 'int64', values: data.readInt64(count) };
        const values = data.readInt32(count);
        const isJulian =
          type.kind === 'date' && context.isHybridCalendar && int32Range(values)[0] < FIRST_GREGORIAN_DAY;
        return { kind: 'int32', values: isJulian ? values.map(fromHybridDay) : values };
      };
      return { streams: [data], read };
    }
    case 'float':
      return {
        streams: [raw],
        read: (count) => ({ kind: 'float', values: new Float32Array(takeAligned(raw, 4 * count)) }),
      };
    case 'double':
      return {
        streams: [raw],
        read: (count) => ({ kind: 'double', values: new Float64Array(takeAligned(raw, 8 * count)) }),
      };
    case 'decimal': {
      const scales = stripe.integers(column, Stream.secondary, 'signed');
      return { streams: [raw, scales], read: (count) => readDecimals(raw, scales.readInt32(count), type) };
    }
    case 'timestamp':
    case 'timestamptz':
      return timestampReader(column, context);
    case 'array':
    case 'map':
      return listReader(column, stripe, children);
    case 'struct':
      return {
        streams: [],
        read: (count) => ({ kind: 'struct', children: children.map((child) => child.read(count)) }),
      };
    case 'uniontype':
      return unionReader(column, stripe, children);
    default:
      return stringReader(column, stripe);
  }
}

function columnReader({ type, column, children }: Projection, context: StripeContext): ColumnReader {
  if (!column) return { read: (rowCount) => nullVector(type, rowCount), seek: () => undefined };
  const { stripe } = context;
  const childReaders = children.map((child) => columnReader(child, context));
  const presence = stripe.has(column, Stream.present)
    ? [new BooleanDecoder(stripe.stream(column, Stream.present))]
    : [];
  const values = valueReader(type, column, context, childReaders);
  return {
    read(length) {
      const present = presence[0]?.read(length);
      const count = present ? sumRange(present) : length;
      const { fits, ...read } = values.read(count);
      return { ...read, length, present: nestPresence(count < length ? present : undefined, fits) };
    },
    seek(group) {
      const positions = stripe.positions(column, group);
      for (const stream of [...presence, ...values.streams]) stream.seek(positions);
      for (const child of childReaders) child.seek(group);
    },
  };
}

/** Reads columns side by side. A row that is NULL as a whole is NULL in each. */
export function rowReader(root: OrcColumn, projections: readonly Projection[], context: StripeContext) {
  // A root of another type is itself the only column, so the struct around it has no streams.
  const column = root.type.kind === 'struct' ? root : { ...root, id: -1 };
  const reader = columnReader({ type: structOf([]), column, children: projections }, context);
  return {
    seek: (group: number): void => reader.seek(group),
    read(length: number): Vector[] {
      const { children, present } = expectKind(reader.read(length), 'struct');
      return children.map((child) => ({ ...child, length, present: nestPresence(present, child.present) }));
    },
  };
}
