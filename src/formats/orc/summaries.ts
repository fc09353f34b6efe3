// A file's statistics as the pruner takes them, leaving out what a writer is known to have got wrong.
import { isUtf8 } from 'node:buffer';
import { NANOS_PER_MILLI, NANOS_PER_SECOND } from '../../core/data/datetime.js';
import { parseDecimal, powerOfTen } from '../../core/data/decimals.js';
import type { ColumnSummary } from '../../core/filters/pruner.js';
import { isInteger, isTimestamp, sameType, type HiveType } from '../../core/data/types.js';
import type { PresentValue } from '../../core/data/values.js';
import { FIRST_GREGORIAN_DAY, SECONDS_PER_DAY } from '../calendars.js';
import { WriterVersion } from './constants.js';
import type { Message } from '../protobuf.js';
import { UNBOUNDED_DECIMAL } from './schema.js';
import type { Tail } from './tail.js';

type Bounds = readonly [lower?: PresentValue | undefined, upper?: PresentValue | undefined];

/** Whether a column read as `wanted` has the values that the file's statistics describe. */
export function keepsValues(stored: HiveType, wanted: HiveType): boolean {
  if (stored === UNBOUNDED_DECIMAL) return false;
  if (isInteger(stored) && isInteger(wanted)) return stored.kind === wanted.kind || wanted.kind === 'bigint';
  if (isTimestamp(stored)) return stored.kind === wanted.kind;
  return sameType(stored, wanted) || (stored.kind === 'varchar' && wanted.kind === 'string');
}

function boundsOf(statistics: Message, type: HiveType, { isFromJava, writerVersion }: Tail): Bounds {
  const both = <T extends PresentValue>(field: number, read: (facts: Message, n: number) => T | undefined): Bounds => {
    const facts = statistics.message(field);
    return facts ? [read(facts, 1), read(facts, 2)] : [];
  };
  switch (type.kind) {
    case 'boolean': {
      const [trues] = statistics.message(5)?.numbers(1) ?? [];
      return trues === undefined ? [] : [trues === statistics.number(1), trues > 0];
    }
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return both(2, (facts, n) => facts.signed(n));
    case 'float':
    case 'double':
      // After a NaN, Java's minimum and maximum stop changing.
      return Number.isNaN(statistics.message(3)?.double(3)) ? [] : both(3, (facts, n) => facts.double(n));
    case 'string':
    case 'varchar':
      if (isFromJava && writerVersion < WriterVersion.stringBounds) return [];
      return both(4, (facts, n) => {
        const bytes = facts.bytes(n);
        // Bytes that are not UTF-8 read as U+FFFD, which orders elsewhere.
        return bytes && isUtf8(bytes) && !bytes.includes('\ufffd') ? bytes.toString() : undefined;
      });
    case 'decimal':
      if (isFromJava && writerVersion < WriterVersion.decimalBounds) return [];
      return both(6, (facts, n) => {
        const bound = parseDecimal(facts.text(n) ?? '');
        return bound && bound.scale <= type.scale ? bound.unscaled * powerOfTen(type.scale - bound.scale) : undefined;
      });
    case 'date': {
      const [lower, upper] = both(7, (facts, n) => facts.signed(n));
      return lower !== undefined && Number(lower) >= FIRST_GREGORIAN_DAY ? [lower, upper] : [];
    }
    case 'timestamp':
    case 'timestamptz': {
      const facts = statistics.message(9);
      const [lower, upper] = [facts?.signed(3), facts?.signed(4)];
      if (writerVersion < WriterVersion.utcTimestampBounds || lower === undefined || upper === undefined) return [];
      if (lower < FIRST_GREGORIAN_DAY * SECONDS_PER_DAY * 1000) return [];
      // Writers differ in how they round to milliseconds, and the last second of 1969 reads back a second late.
      const slack = NANOS_PER_SECOND + NANOS_PER_MILLI;
      return [lower * NANOS_PER_MILLI - slack, upper * NANOS_PER_MILLI + slack];
    }
    default:
      return [];
  }
}

export function summaryOf(statistics: Message | undefined, type: HiveType, tail: Tail): ColumnSummary {
  const count = statistics?.number(1);
  if (!statistics || count === undefined) return {};
  const hasNull = statistics.number(10);
  const hasNulls = hasNull === undefined || count === 0 ? undefined : hasNull !== 0;
  if (count === 0) return { onlyNulls: hasNull === 1 };
  const [lower, upper] = boundsOf(statistics, type, tail);
  const sum = statistics.message(3)?.double(3);
  return { lower, upper, hasNulls, hasNaNs: sum === undefined || Number.isNaN(sum) ? undefined : false };
}
