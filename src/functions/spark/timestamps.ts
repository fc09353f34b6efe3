// Times in Spark, whose session is always in UTC. Spark stops at microseconds, so a value that may have nanoseconds
// is a decimal count of them since 1970.
import { isTimestamp, type TimestampType } from '../../core/data/types.js';
import { sql, type Operand, type Sql } from '../sql.js';
import { text } from './sql.js';

/** Holds any timestamp or day-time interval in nanoseconds. */
export const NANOS = sql`DECIMAL(28, 0)`;

export const hasNanos = ({ type }: Operand): boolean => isTimestamp(type) && type.precision === 'nanos';

const wholeMicros = (nanos: Sql) => sql`CAST(floor(${nanos} * 0.001) AS BIGINT)`;

/** A date or a timestamp as Spark's TIMESTAMP, rounded down to microseconds. */
export const microsOf = (value: Operand): Sql =>
  hasNanos(value) ? sql`timestamp_micros(${wholeMicros(value)})` : sql`CAST(${value} AS TIMESTAMP)`;

/** The nanoseconds past `microsOf`, 0 to 999. */
export const nanosOf = (value: Operand): Sql => (hasNanos(value) ? sql`CAST(pmod(${value}, 1000) AS INT)` : sql`0`);

/** The reverse of `microsOf` and `nanosOf`. */
export const makeTimestamp = (micros: Sql, nanos: Sql, { precision }: TimestampType): Sql =>
  precision === 'micros'
    ? micros
    : sql`CAST(CAST(unix_micros(${micros}) AS DECIMAL(19, 0)) * 1000 + ${nanos} AS ${NANOS})`;

export const epochNanos = (value: Operand): Sql =>
  hasNanos(value) ? value : makeTimestamp(microsOf(value), sql`0`, { kind: 'timestamp', precision: 'nanos' });

/** As a DOUBLE, with the fraction. */
export const epochSeconds = (value: Operand): Sql =>
  sql`(unix_seconds(${microsOf(value)}) + CAST(pmod(${epochNanos(value)}, 1000000000) AS DOUBLE) / 1e9)`;

export const fromEpochNanos = (nanos: Sql, { precision }: TimestampType): Sql =>
  precision === 'nanos'
    ? sql`CAST(${nanos} AS ${NANOS})`
    : sql`timestamp_micros(${wholeMicros(sql`CAST(${nanos} AS ${NANOS})`)})`;

/** The time that clocks in `zone` show at an instant. */
export const wallClock = (instant: Sql, zone: string): Sql =>
  zone === 'UTC' ? instant : sql`from_utc_timestamp(${instant}, ${text(zone)})`;

/** The instant at which clocks in `zone` show a time; the earlier one when they show it twice. */
export const instantOf = (clock: Sql, zone: string): Sql =>
  zone === 'UTC' ? clock : sql`to_utc_timestamp(${clock}, ${text(zone)})`;

/** As `instantOf`, but the later one. The caller shares `clock`. */
export function laterInstantOf(clock: Sql, zone: string): Sql {
  if (zone === 'UTC') return clock;
  const later = sql`(${instantOf(sql`${clock} + INTERVAL 24 HOURS`, zone)} - INTERVAL 24 HOURS)`;
  return sql`CASE WHEN ${wallClock(later, zone)} = ${clock} THEN ${later} ELSE ${instantOf(clock, zone)} END`;
}
