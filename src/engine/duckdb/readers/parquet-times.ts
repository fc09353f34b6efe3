// The dates and INT96 timestamps of Parquet files, in the zone and calendar that their writer used.
import { TIMESTAMP } from '../../../core/data/types.js';
import { FIRST_GREGORIAN_DAY, javaZone, START_OF_1900 } from '../../../formats/calendars.js';
import type { ParquetClock } from '../../../formats/writer-zones.js';
import { floorDiv, makeTimestamp, wallClock } from '../../../functions/duckdb/timestamps.js';
import { bind, sql, type Sql } from '../../../functions/sql.js';

const MICROS_PER_DAY = 86_400_000_000;

/** The days to add to a day of the hybrid calendar, for the proleptic day with the same year, month and day. */
const hybridShift = (days: Sql): Sql =>
  bind(days, (day) => {
    const shift = (year: Sql) => sql`2 - ${floorDiv(year, 100)} + ${floorDiv(year, 400)}`;
    const yearFromMarch = floorDiv(sql`4 * (${day} + 719470) + 3`, 1461);
    return sql`CASE WHEN ${day} < ${FIRST_GREGORIAN_DAY} THEN CAST(${bind(yearFromMarch, shift)} AS INTEGER) ELSE 0 END`;
  });

const daysOf = (date: Sql) => sql`CAST(${date} - DATE '1970-01-01' AS BIGINT)`;

export const fromHybridDate = (date: Sql): Sql => sql`(${date} + ${hybridShift(daysOf(date))})`;

/** DuckDB reads an INT96 as a date and a time of day in UTC. */
export function fromInt96(value: Sql, { zone, isLegacyZone, hasHybridInt96 }: ParquetClock): Sql {
  const nanosOfDay = sql`epoch_ns(struct_extract(${value}, 'time'))`;
  const stored = sql`${daysOf(sql`struct_extract(${value}, 'date')`)} * ${MICROS_PER_DAY} + ${nanosOfDay} // 1000`;
  const shifted = bind(stored, (micros) => {
    const clock = wallClock(sql`make_timestamptz(${micros})`, zone);
    if (!isLegacyZone || !zone.includes('/')) return clock;
    const standard = javaZone(zone)(START_OF_1900 - 1) * 1e6;
    return sql`CASE WHEN ${micros} < ${START_OF_1900 * 1e6} THEN make_timestamp(${micros} + ${standard}) ELSE ${clock} END`;
  });
  const relabelled = (clock: Sql) => sql`(${clock} + to_days(${hybridShift(daysOf(sql`CAST(${clock} AS DATE)`))}))`;
  return makeTimestamp(hasHybridInt96 ? bind(shifted, relabelled) : shifted, sql`${nanosOfDay} % 1000`, TIMESTAMP);
}
