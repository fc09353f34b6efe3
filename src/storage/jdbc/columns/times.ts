// The ways in which databases give a date or a time.
import { NANOS_PER_DAY, NANOS_PER_MILLI, NANOS_PER_SECOND, parseTimestamp } from '../../../core/data/datetime.js';
import { parseDecimal, rescale } from '../../../core/data/decimals.js';

/** The Julian day numbers of 0001-01-01, 1970-01-01 and 10000-01-01. */
const JulianDay = { first: 1_721_425.5, epoch: 2_440_587.5, end: 5_373_484.5 };
const MILLIS_PER_DAY = Number(NANOS_PER_DAY / NANOS_PER_MILLI);
/** As seconds it is in the year 5138, and as milliseconds in 1973. */
const LEAST_MILLIS = 1e11;

const nanosOfJulianDay = (day: number) =>
  BigInt(Math.round((day - JulianDay.epoch) * MILLIS_PER_DAY)) * NANOS_PER_MILLI;

const [FIRST, END] = [nanosOfJulianDay(JulianDay.first), nanosOfJulianDay(JulianDay.end)];

const inRange = (nanos: bigint) => (nanos >= FIRST && nanos < END ? nanos : undefined);

/** SQLite's own functions store Julian days or Unix seconds, and its JDBC driver milliseconds. Only the size tells. */
export function unitOf(number: number): 'days' | 'seconds' | 'millis' {
  if (number >= JulianDay.first && number < JulianDay.end) return 'days';
  return Math.abs(number) < LEAST_MILLIS ? 'seconds' : 'millis';
}

/** Nanoseconds since 1970. */
export function timeOfNumber(number: number): bigint | undefined {
  const unit = unitOf(number);
  if (unit === 'days') return nanosOfJulianDay(number);
  const exact = parseDecimal(String(number));
  return exact && inRange(rescale(exact, unit === 'seconds' ? 9 : 6));
}

/** Nanoseconds since 1970. A time with an offset is taken to UTC. */
export function timeOfText(text: string): bigint | undefined {
  const zone = /(?<=:[\d.]{1,12}) ?(?:Z|UTC|([+-])([01]\d)(?::?([0-5]\d))?)$/i.exec(text);
  if (!zone) return parseTimestamp(text);
  const [, sign, hours = 0, minutes = 0] = zone;
  const offset = BigInt(Number(hours) * 3600 + Number(minutes) * 60) * NANOS_PER_SECOND;
  const local = parseTimestamp(text.slice(0, zone.index));
  return local === undefined ? undefined : inRange(sign === '-' ? local + offset : local - offset);
}
