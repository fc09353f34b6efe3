// Partition transforms, on single values and on predicates. The engine has its own for whole columns.
import { bucketOf } from '../../../core/data/murmur3.js';
import { formatDate, NANOS_PER_DAY, NANOS_PER_MICRO, NANOS_PER_SECOND } from '../../../core/data/datetime.js';
import { decimalToBytes } from '../../../core/data/decimals.js';
import { ALWAYS, type ColumnTest, type Predicate } from '../../../core/filters/predicate.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { formatValue } from '../../../core/data/value-text.js';
import { floorDivide, toBigInt, toBytes, type PresentValue, type Value } from '../../../core/data/values.js';

export type Transform =
  | { readonly kind: 'identity' | 'year' | 'month' | 'day' | 'hour' | 'void' | 'unknown' }
  | { readonly kind: 'bucket' | 'truncate'; readonly size: number };

const PLAIN_KINDS = ['identity', 'year', 'month', 'day', 'hour', 'void'] as const;
const NANOS_PER_HOUR = 3600n * NANOS_PER_SECOND;
const MILLIS_PER_DAY = 86_400_000;

export function parseTransform(text: string): Transform {
  const [, kind, size] = /^(bucket|truncate)\[(\d+)\]$/i.exec(text) ?? [];
  if (kind) return { kind: kind.toLowerCase() === 'bucket' ? 'bucket' : 'truncate', size: Number(size) };
  return { kind: PLAIN_KINDS.find((each) => each === text.toLowerCase()) ?? 'unknown' };
}

export const transformText = (transform: Transform): string =>
  'size' in transform ? `${transform.kind}[${transform.size}]` : transform.kind;

export function canTransform({ kind }: Transform, type: HiveType): boolean {
  const isTruncatable = ['int', 'bigint', 'decimal', 'string', 'binary'].includes(type.kind);
  if (kind === 'truncate') return isTruncatable;
  if (kind === 'bucket') return isTruncatable || types.isTemporal(type);
  if (kind === 'identity' || kind === 'void') return types.isPrimitive(type);
  return kind === 'hour' ? types.isTimestamp(type) : kind !== 'unknown' && types.isTemporal(type);
}

export function resultType({ kind }: Transform, source: HiveType): HiveType {
  if (kind === 'identity' || kind === 'truncate' || kind === 'void') return source;
  return kind === 'day' ? types.DATE : types.INT;
}

function hashedBytes(value: PresentValue, type: HiveType): Uint8Array {
  if (type.kind === 'string' || type.kind === 'binary') return toBytes(value);
  if (type.kind === 'decimal') return decimalToBytes(toBigInt(value));
  const long = types.isTimestamp(type) ? floorDivide(toBigInt(value), NANOS_PER_MICRO) : toBigInt(value);
  return new Uint8Array(BigInt64Array.of(long).buffer);
}

function truncate(value: PresentValue, width: number): PresentValue {
  if (typeof value === 'string') return [...value].slice(0, width).join('');
  if (value instanceof Uint8Array) return value.subarray(0, width);
  const rounded = floorDivide(BigInt(value), BigInt(width)) * BigInt(width);
  return typeof value === 'number' ? Number(rounded) : rounded;
}

function applyTransform(transform: Transform, value: PresentValue, type: HiveType): PresentValue {
  if ('size' in transform) {
    const { kind, size } = transform;
    return kind === 'bucket' ? bucketOf(hashedBytes(value, type), size) : truncate(value, size);
  }
  if (transform.kind === 'hour') return Number(floorDivide(toBigInt(value), NANOS_PER_HOUR));
  const days = Number(type.kind === 'date' ? value : floorDivide(toBigInt(value), NANOS_PER_DAY));
  if (transform.kind === 'day') return days;
  const date = new Date(days * MILLIS_PER_DAY);
  const years = date.getUTCFullYear() - 1970;
  return transform.kind === 'year' ? years : years * 12 + date.getUTCMonth();
}

const shifted = (value: PresentValue, step: number) =>
  typeof value === 'number' ? value + step : typeof value === 'bigint' ? value + BigInt(step) : value;

/** What a test on a column implies about its transform, which goes by the name `column`. */
export function projectTest(test: ColumnTest, transform: Transform, column: string): Predicate {
  const { kind } = transform;
  if (kind === 'identity') return { ...test, column };
  if (kind === 'void' || !canTransform(transform, test.type)) return ALWAYS;
  const result = { column, type: resultType(transform, test.type) };
  const apply = (value: PresentValue) => applyTransform(transform, value, test.type);
  switch (test.kind) {
    case 'is-null':
    case 'not-null':
      return { ...result, kind: test.kind };
    case 'in':
      return { ...result, kind: 'in', values: test.values.map(apply) };
    case 'not-in':
      return ALWAYS;
    case 'starts-with':
      return kind === 'truncate' ? { ...result, kind: 'starts-with', prefix: String(apply(test.prefix)) } : ALWAYS;
    case 'compare': {
      const { operator, value } = test;
      if (operator === '=') return { ...result, kind: 'compare', operator, value: apply(value) };
      if (operator === '<>' || kind === 'bucket') return ALWAYS;
      // `ts < midnight` rules out the day that starts then.
      const nearest = shifted(value, operator === '<' ? -1 : operator === '>' ? 1 : 0);
      return { ...result, kind: 'compare', operator: operator.startsWith('<') ? '<=' : '>=', value: apply(nearest) };
    }
  }
}

/** A partition value as directory names and SHOW PARTITIONS give it. */
export function humanText({ kind }: Transform, value: Value, type: HiveType): string {
  if (value === null) return 'null';
  if (value instanceof Uint8Array) return toBytes(value).toString('base64');
  const padded = (number: number, length: number) => String(number).padStart(length, '0');
  const count = Number(value);
  const [years, days] = [Math.floor(count / 12), Math.floor(count / 24)];
  if (kind === 'year') return padded(1970 + count, 4);
  if (kind === 'month') return `${padded(1970 + years, 4)}-${padded(count - years * 12 + 1, 2)}`;
  if (kind === 'hour') return `${formatDate(days)}-${padded(count - days * 24, 2)}`;
  const text = formatValue(value, type);
  if (!types.isTimestamp(type)) return text;
  return text.replace(' ', 'T').replace(' UTC', '+00:00');
}
