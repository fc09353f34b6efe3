// Dates and timestamps in the proleptic Gregorian calendar, with no time zone.
import { floorDivide } from './values.js';

export const NANOS_PER_MICRO = 1000n;
export const NANOS_PER_MILLI = 1_000_000n;
export const NANOS_PER_SECOND = 1_000_000_000n;
export const NANOS_PER_DAY = 86_400n * NANOS_PER_SECOND;
const MILLIS_PER_DAY = 86_400_000;

/** Days since 1970 of `yyyy-m-d`; undefined when there is no such day. */
export function parseDate(text: string): number | undefined {
  const [year, month, day] = /^(\d{4})-(\d\d?)-(\d\d?)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (year === undefined || month === undefined || day === undefined) return undefined;
  const date = new Date(0);
  date.setUTCFullYear(year, month - 1, day);
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / MILLIS_PER_DAY : undefined;
}

/** Nanoseconds since 1970 of `yyyy-m-d[ h:m[:s[.fraction]]]`. */
export function parseTimestamp(text: string): bigint | undefined {
  const [, date = '', hour = '0', minute = '0', second = '0', fraction = ''] =
    /^([\d-]+)(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,9}))?)?)?$/.exec(text) ?? [];
  const days = parseDate(date);
  if (days === undefined || Number(hour) > 23 || Number(minute) > 59 || Number(second) > 59) return undefined;
  const seconds = days * 86_400 + Number(hour) * 3600 + Number(minute) * 60 + Number(second);
  return BigInt(seconds) * NANOS_PER_SECOND + BigInt(fraction.padEnd(9, '0'));
}

export const formatDate = (days: number): string => new Date(days * MILLIS_PER_DAY).toISOString().replace(/T.*/, '');

/** Hive's text: the fraction has no trailing zeros. */
export function formatTimestamp(nanos: bigint): string {
  const seconds = floorDivide(nanos, NANOS_PER_SECOND);
  const fraction = `.${String(nanos - seconds * NANOS_PER_SECOND).padStart(9, '0')}`.replace(/\.?0*$/, '');
  return new Date(Number(seconds) * 1000).toISOString().replace('T', ' ').replace('.000Z', fraction);
}

/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
