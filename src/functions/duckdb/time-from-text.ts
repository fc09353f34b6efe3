// The spellings of dates and timestamps that Hive reads. The usual one takes a short way through DuckDB's own cast.
import type { Settings } from '../../core/settings/settings.js';
import { serverTimeZone } from '../../core/settings/values.js';
import type { TimestampType } from '../../core/data/types.js';
import { DAY, LOCAL, PADDED, TIME_OF_DAY, USUAL, ZONE } from '../spellings.js';
import { bind, sql, text, type Sql } from '../sql.js';
import { instantOf, makeTimestamp, wallClock } from './timestamps.js';

const matches = (value: Sql, pattern: string) =>
  sql`regexp_full_match(${value}, ${text(String.raw`\s*(?:${pattern})\s*`)})`;

/** The day that the text starts with, whatever follows it. */
export function dateFromText(value: Sql): Sql {
  const day = sql`regexp_extract(${value}, ${text(String.raw`^\s*(${DAY})(?:\D|$)`)}, 1)`;
  const usual = sql`CASE WHEN ${value} LIKE '____-__-__' THEN ${value} WHEN ${value} LIKE '____-__-__ %' THEN left(${value}, 10) END`;
  return sql`coalesce(TRY_CAST(${usual} AS DATE), TRY_CAST(${day} AS DATE))`;
}

/** The TIMESTAMP that the text starts with, once its form has been checked. */
function clockIn(value: Sql): Sql {
  const start = String.raw`^\s*(${DAY}(?:[ Tt]\d+:\d+(?::\d+(?:\.\d{1,6})?)?)?)`;
  return sql`TRY_CAST(upper(regexp_extract(${value}, ${text(start)}, 1)) AS TIMESTAMP)`;
}

const nanosIn = (value: Sql) => sql`rpad(regexp_extract(${value}, '\.\d{6}(\d{1,3})', 1), 3, '0')`;

/** The TIMESTAMPTZ of text that ends in a zone; NULL for any other. */
function instantIn(value: Sql): Sql {
  const named = sql`regexp_extract(${value}, ${text(String.raw`^\s*${PADDED} ?(${ZONE})\s*$`)}, 1)`;
  const offset = sql`regexp_replace(regexp_replace(${named}, '^(GMT|UTC)([+-])', '\2'), '^([+-])(\d:)', '\10\2')`;
  const clock = sql`strftime(${clockIn(value)}, '%Y-%m-%d %H:%M:%S.%f')`;
  // DuckDB knows abbreviations such as PST, which Java does not.
  return bind(
    offset,
    (zone) => sql`TRY_CAST(${clock} || CASE WHEN regexp_matches(${zone}, '^([+-]|Z$)') THEN ${zone}
      WHEN NOT regexp_matches(${zone}, '^([A-Z][SD]T)?$') THEN ' ' || ${zone} END AS TIMESTAMPTZ)`,
  );
}

/** Whole seconds that print back as they were need no pattern match. */
const printsBack = (value: Sql, clock: Sql) => sql`strlen(${value}) = 19 AND CAST(${clock} AS VARCHAR) = ${value}`;

/** The TIMESTAMP of text such as `2024-01-31 12:00:00`; NULL for any other spelling. The caller shares `value`. */
export const plainClockIn = (value: Sql): Sql =>
  bind(sql`TRY_CAST(${value} AS TIMESTAMP)`, (clock) => sql`CASE WHEN ${printsBack(value, clock)} THEN ${clock} END`);

/** `usual` completes the clock of the usual spelling; `unusual` reads all others. */
function timestampOf(value: Sql, type: TimestampType, usual: (clock: Sql) => Sql, unusual: Sql): Sql {
  return bind(sql`TRY_CAST(${value} AS TIMESTAMP)`, (clock) => {
    const isUsual = sql`CASE WHEN ${printsBack(value, clock)} THEN true
      ELSE regexp_full_match(${value}, ${text(USUAL)}) END`;
    return sql`CASE WHEN ${isUsual} THEN ${makeTimestamp(usual(clock), sql`0`, type)}
      WHEN ${value} IS NOT NULL THEN ${unusual} END`;
  });
}

const localIn = (value: Sql, type: TimestampType) => makeTimestamp(clockIn(value), nanosIn(value), type);

/** As a text table holds one: with a time of day, and with no zone. */
export const storedTimestampFromText = (value: Sql, type: TimestampType): Sql =>
  timestampOf(
    value,
    type,
    (clock) => clock,
    sql`CASE WHEN ${matches(value, LOCAL)} AND NOT regexp_matches(${value}, '\.\d{10}') THEN ${localIn(value, type)} END`,
  );

export function timestampFromText(value: Sql, type: TimestampType, { timeZone }: Settings): Sql {
  if (type.kind === 'timestamptz') {
    const local = (clock: Sql) => instantOf(clock, timeZone);
    const instant = sql`CASE WHEN ${matches(value, PADDED)} THEN ${local(clockIn(value))} ELSE ${instantIn(value)} END`;
    return timestampOf(value, type, local, makeTimestamp(instant, nanosIn(value), type));
  }
  // The zone is dropped. Where the time of day is not understood, Hive takes midnight.
  const midnight = makeTimestamp(sql`CAST(${dateFromText(value)} AS TIMESTAMP)`, sql`0`, type);
  // Hive puts a time of day alone on the server's current date.
  const today = sql`strftime(${wallClock(sql`now()`, serverTimeZone())}, '%Y-%m-%dT')`;
  const unusual = sql`CASE WHEN contains(${value}, ':') AND ${matches(value, TIME_OF_DAY)}
    THEN ${makeTimestamp(clockIn(sql`${today} || regexp_extract(${value}, '\S+')`), nanosIn(value), type)}
    WHEN strlen(${value}) <= 10 THEN ${midnight}
    WHEN ${matches(value, LOCAL)} OR ${instantIn(value)} IS NOT NULL THEN ${localIn(value, type)} ELSE ${midnight} END`;
  return timestampOf(value, type, (clock) => clock, unusual);
}
