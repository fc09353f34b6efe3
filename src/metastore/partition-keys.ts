// The index of partition values. A key is a partition's values as bytes that sort as the values do. Each partition has
// one key for each rotation of its columns, so that a filter on any column has a key that begins with it.
import type { Field } from '../core/data/types.js';
import { toBytes, type Value } from '../core/data/values.js';
import type { ColumnTest, Predicate } from '../core/filters/predicate.js';
import { at } from '../core/lists.js';
import { DEFAULT_PARTITION, partitionValue, partitionValues } from '../spi/partition-values.js';

/** A filter that would take more ranges than this is tested by its simpler parts. */
const MAX_RANGES = 10_000;
const NULL = Buffer.of(0);
const PRESENT = Buffer.of(1);
/** No value's bytes begin with it. */
const PAST_ALL = Buffer.of(2);
const END_OF_BYTES = Buffer.of(0, 0);

/** Large numbers may share their bytes with a neighbour, so a range can hold too much and never too little. */
function numberBytes(value: number): Buffer {
  const bytes = Buffer.alloc(8, 0xff);
  if (Number.isNaN(value)) return bytes;
  bytes.writeDoubleBE(-Math.abs(value));
  return value < 0 ? Buffer.from(bytes.map((byte) => ~byte)) : bytes;
}

function valueBytes(value: Value): Buffer {
  if (value === null) return NULL;
  if (typeof value !== 'string' && !(value instanceof Uint8Array))
    return Buffer.concat([PRESENT, numberBytes(Number(value))]);
  const bytes = toBytes(value);
  const escaped = bytes.includes(0) ? Buffer.from([...bytes].flatMap((byte) => (byte ? byte : [0, 1]))) : bytes;
  return Buffer.concat([PRESENT, escaped, END_OF_BYTES]);
}

const rotated = <T>(items: readonly T[], by: number) => [...items.slice(by), ...items.slice(0, by)];

/** By rotation. */
export function keysOf(texts: readonly string[], columns: readonly Field[]): Buffer[] {
  const parts = partitionValues(texts, columns).map(valueBytes);
  return parts.map((_, rotation) => Buffer.concat(rotated(parts, rotation)));
}

/** Both ends belong to it. */
interface Interval {
  readonly low: Buffer;
  readonly high: Buffer;
}

const EVERY_VALUE: Interval = { low: NULL, high: PAST_ALL };

/** An interval for each column. */
type Box = readonly Interval[];

function intervalsOf(test: ColumnTest): Interval[] {
  const point = (value: Value) => ({ low: valueBytes(value), high: valueBytes(value) });
  switch (test.kind) {
    case 'is-null':
      return [point(partitionValue(DEFAULT_PARTITION, test.type))];
    case 'in':
      return test.values.map(point);
    case 'starts-with': {
      const low = valueBytes(test.prefix).subarray(0, -END_OF_BYTES.length);
      // UTF-8 has no such byte.
      return [{ low, high: Buffer.concat([low, Buffer.of(0xff)]) }];
    }
    case 'compare': {
      const { operator, value } = test;
      const low = ['=', '>', '>='].includes(operator) ? valueBytes(value) : PRESENT;
      return [{ low, high: ['=', '<', '<='].includes(operator) ? valueBytes(value) : PAST_ALL }];
    }
    case 'not-in':
    case 'not-null':
      return [EVERY_VALUE];
  }
}

function intersection(a: Box, b: Box): Box[] {
  const box = a.map(({ low, high }, i) => {
    const other = at(b, i);
    return {
      low: low.compare(other.low) > 0 ? low : other.low,
      high: high.compare(other.high) < 0 ? high : other.high,
    };
  });
  return box.every(({ low, high }) => low.compare(high) <= 0) ? [box] : [];
}

function boxesOf(filter: Predicate, columns: readonly Field[]): Box[] {
  const whole = columns.map(() => EVERY_VALUE);
  if ('column' in filter) {
    const index = columns.findIndex(({ name }) => name === filter.column);
    return index < 0 ? [whole] : intervalsOf(filter).map((interval) => whole.with(index, interval));
  }
  const parts = filter.parts.map((part) => boxesOf(part, columns));
  if (filter.kind === 'or') return parts.flat();
  return parts.reduce(
    (boxes, part) =>
      boxes.length * part.length > Math.max(MAX_RANGES, boxes.length, part.length)
        ? boxes
        : boxes.flatMap((a) => part.flatMap((b) => intersection(a, b))),
    [whole],
  );
}

export interface KeyRange {
  readonly rotation: number;
  readonly low: Buffer;
  /** Past the last key. */
  readonly high: Buffer;
}

/** In the rotation that fixes the most leading values. Undefined when none narrows anything. */
function rangeOf(box: Box): KeyRange | undefined {
  const choices = box.map((_, rotation) => {
    const intervals = rotated(box, rotation);
    const firstOpen = intervals.findIndex(({ low, high }) => !low.equals(high));
    const fixed = intervals.slice(0, firstOpen < 0 ? undefined : firstOpen).map(({ low }) => low);
    const { low, high } = intervals[firstOpen] ?? { low: Buffer.alloc(0), high: PAST_ALL };
    const score = 3 * fixed.length + Number(low.length > 1) + Number(high.length > 1);
    return { score, rotation, low: Buffer.concat([...fixed, low]), high: Buffer.concat([...fixed, high, PAST_ALL]) };
  });
  const [best] = choices.sort((a, b) => b.score - a.score);
  return best?.score ? best : undefined;
}

/** Ranges that hold the key of each partition that passes the filter. Undefined when that may be any. */
export function keyRanges(filter: Predicate, columns: readonly Field[]): KeyRange[] | undefined {
  const ranges = boxesOf(filter, columns).map(rangeOf);
  return ranges.every((range) => range !== undefined) ? ranges : undefined;
}
