// Reads values from text as Hive's casts do. Spark's own casts take more: 'inf', '2024', 'T10:00'.
import type { Settings } from '../../core/settings/settings.js';
import { serverTimeZone } from '../../core/settings/values.js';
import { isInteger, isTimestamp, typeName, type HiveType, type TimestampType } from '../../core/data/types.js';
import {
  DAY,
  FLOATING,
  INTEGER,
  LOCAL,
  LOOSE_INSTANT,
  NUMBER,
  PADDED,
  TIME_OF_DAY,
  USUAL,
  ZONE,
} from '../spellings.js';
import { sql, type Operand, type Sql } from '../sql.js';
import { bind, extract, matches, refuse, text } from './sql.js';
import { instantOf, makeTimestamp, wallClock } from './timestamps.js';
import { nativeCast, nullOf } from './types.js';

const spaced = (pattern: string) => String.raw`\s*(?:${pattern})\s*`;

const castIf = (value: Sql, pattern: string, type: HiveType) =>
  sql`CASE WHEN ${matches(value, pattern)} THEN ${nativeCast(value, type)} END`;

/** Spark wants four digits of a year. */
const withFullYear = (spelled: Sql) => extract(sql`concat('000', ${spelled})`, String.raw`(\d{4}-.*)`);

/** The day that the text starts with, whatever follows it. */
function dateFromText(value: Sql): Sql {
  const day = extract(value, String.raw`^\s*(${DAY})(?:\D|\z)`);
  return sql`CAST(CASE WHEN ${matches(value, String.raw`\d{4}-\d\d-\d\d`)} THEN ${value} ELSE ${withFullYear(day)} END AS DATE)`;
}

/** The time that the text starts with, once its form has been checked. */
function clockIn(value: Sql): Sql {
  const start = extract(value, String.raw`^\s*(${DAY}(?:[ Tt]\d+:\d+(?::\d+(?:\.\d{1,6})?)?)?)`);
  return sql`CAST(upper(${withFullYear(start)}) AS TIMESTAMP)`;
}

export const nanosIn = (value: Sql): Sql =>
  sql`CAST(rpad(${extract(value, String.raw`\.\d{6}(\d{1,3})`)}, 3, '0') AS INT)`;

/** The instant of text that ends in a zone; NULL for any other. Spark knows abbreviations such as PST; Hive does not. */
const instantIn = (value: Sql) =>
  bind(
    extract(value, String.raw`^\s*${PADDED} ?(${ZONE})\s*\z`),
    (zone) => sql`CASE WHEN NOT ${matches(zone, '([A-Z]{2}T)?')} OR ${zone} IN ('GMT', 'CET', 'EET', 'MET', 'WET')
      THEN CAST(concat(CAST(${clockIn(value)} AS STRING), ' ', ${zone}) AS TIMESTAMP) END`,
  );

/** `usual` completes the clock of the usual spelling; `unusual` reads all others. */
function timestampOf(value: Sql, type: TimestampType, usual: (clock: Sql) => Sql, unusual: Sql): Sql {
  const micros = usual(sql`CAST(${value} AS TIMESTAMP)`);
  return sql`CASE WHEN ${matches(value, USUAL)} THEN ${makeTimestamp(micros, sql`0`, type)} ELSE ${unusual} END`;
}

const localIn = (value: Sql, type: TimestampType) => makeTimestamp(clockIn(value), nanosIn(value), type);

function timestampFromText(value: Sql, type: TimestampType, { timeZone }: Settings): Sql {
  if (type.kind === 'timestamptz') {
    const local = (clock: Sql) => instantOf(clock, timeZone);
    const instant = sql`CASE WHEN ${matches(value, spaced(PADDED))} THEN ${local(clockIn(value))} ELSE ${instantIn(value)} END`;
    return timestampOf(value, type, local, makeTimestamp(instant, nanosIn(value), type));
  }
  // The zone is dropped. Where the time of day is not understood, Hive takes midnight.
  const midnight = makeTimestamp(sql`CAST(${dateFromText(value)} AS TIMESTAMP)`, sql`0`, type);
  const hasClock = sql`octet_length(${value}) > 10 AND (${matches(value, spaced(LOCAL))} OR ${instantIn(value)} IS NOT NULL)`;
  // Hive puts a time of day alone on the server's current date.
  const today = sql`CAST(CAST(${wallClock(sql`now()`, serverTimeZone())} AS DATE) AS STRING)`;
  const timeToday = clockIn(sql`concat(${today}, 'T', ${extract(value, String.raw`(\S+)`)})`);
  const unusual = sql`CASE WHEN ${matches(value, spaced(TIME_OF_DAY))} THEN ${makeTimestamp(timeToday, nanosIn(value), type)}
    WHEN ${hasClock} THEN ${localIn(value, type)} ELSE ${midnight} END`;
  return timestampOf(value, type, (clock) => clock, unusual);
}

/** NULL for text that is no value of `type`. The caller shares `value`. */
export function fromText(value: Operand, type: HiveType, settings: Settings): Sql {
  if (isInteger(type)) return castIf(value, spaced(INTEGER), type);
  if (isTimestamp(type)) return timestampFromText(value, type, settings);
  switch (type.kind) {
    case 'boolean':
      return sql`lower(${value}) NOT IN ('', 'false', 'off', 'no', '0')`;
    case 'float':
    case 'double':
      return castIf(value, spaced(FLOATING), type);
    case 'decimal':
      // Hive takes no exponent over 99.
      return castIf(value, spaced(String.raw`(?!.*[eE][+-]?0*[1-9]\d\d)${NUMBER}`), type);
    case 'binary':
      return nativeCast(value.type.kind === 'char' ? sql`rpad(${value}, ${value.type.length}, ' ')` : value, type);
    case 'date':
      return dateFromText(value);
    case 'interval_year_month':
    case 'interval_day_time':
      return refuse(`Reading text as ${typeName(type)}`);
    default:
      return nullOf(type);
  }
}

/** `fromText` for a field of a text table, whose reader is stricter than CAST. */
export function fromStoredText(value: Operand, type: HiveType, settings: Settings): Sql {
  if (isInteger(type)) return castIf(value, INTEGER, type);
  if (type.kind === 'timestamptz')
    return sql`CASE WHEN NOT ${value} RLIKE ${text(LOOSE_INSTANT)} THEN ${fromText(value, type, settings)} END`;
  if (type.kind !== 'timestamp') return fromText(value, type, settings);
  const isLocal = sql`${matches(value, spaced(LOCAL))} AND NOT ${value} RLIKE ${text(String.raw`\.\d{10}`)}`;
  return timestampOf(value, type, (clock) => clock, sql`CASE WHEN ${isLocal} THEN ${localIn(value, type)} END`);
}
