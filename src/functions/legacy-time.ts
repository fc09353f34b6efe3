// Hive's version 1 hash reads a timestamp through java.sql.Timestamp: in a time zone, and in Java's old calendar.
import { SECONDS_PER_DAY } from './families/time/calendar.js';
import { RECENT_YEAR, standardOffset } from './families/time/zone-rules.js';
import { sql, type Sql } from './sql.js';

/** How many days later the Julian calendar shows what the Gregorian one shows at `date`. For either engine. */
export function julianLag(date: Sql): Sql {
  const yearFromMarch = sql`(year(${date}) - CAST(month(${date}) < 3 AS INTEGER))`;
  return sql`CAST(floor(${yearFromMarch} / 100) - floor(${yearFromMarch} / 400) - 2 AS BIGINT)`;
}

interface TimeDialect {
  /** Whole seconds since 1970, rounded down. */
  readonly secondsOf: (time: Sql) => Sql;
  /** The instant at which clocks in a zone show a time; the later one when they show it twice. */
  readonly laterInstantOf: (clock: Sql, zone: string) => Sql;
}

/** The seconds since 1970 that java.sql.Timestamp makes of a clock. The caller shares `clock`. */
export function legacySeconds(clock: Sql, zone: string, { secondsOf, laterInstantOf }: TimeDialect): Sql {
  const lag = sql`CASE WHEN ${clock} < TIMESTAMP '1582-10-15 00:00:00' THEN ${julianLag(clock)} ELSE 0 END`;
  return sql`CASE WHEN ${clock} >= TIMESTAMP '1900-01-01 00:00:00' THEN ${secondsOf(laterInstantOf(clock, zone))}
    ELSE ${secondsOf(clock)} + ${lag} * ${SECONDS_PER_DAY} - ${standardOffset(zone, RECENT_YEAR)} END`;
}
