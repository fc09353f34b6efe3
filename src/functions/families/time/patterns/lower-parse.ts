// Lowers reading text in a Java pattern: to the engine for text in its plainest form, and to the host for the rest.
import { NANOS_PER_MILLI, NANOS_PER_SECOND } from '../../../../core/data/datetime.js';
import { parseDecimal, powerOfTen } from '../../../../core/data/decimals.js';
import type { TimestampType } from '../../../../core/data/types.js';
import { invalid } from '../../../../core/errors.js';
import type { Settings } from '../../../../core/settings/settings.js';
import { fixedOffsetSeconds } from '../../../../core/settings/values.js';
import { floorDiv, fromEpochNanos, instantOf, makeTimestamp, wallClock } from '../../../duckdb/timestamps.js';
import { hostFunction } from '../../../host.js';
import { bind, join, sql, text, type Operand, type Sql } from '../../../sql.js';
import { dayNumber, monthLength, SECONDS_PER_DAY } from '../calendar.js';
import { instantAt, offsetAt } from '../zone-rules.js';
import { elementsOf, isSimple, PatternError, type Dialect, type Element, type OffsetElement } from './elements.js';
import { resolve } from './resolve.js';
import { scan, type Fields, type Scanned } from './scan.js';
import { parseSimple } from './simple-parse.js';
import { firstNativeYear, readCanonical, specifierOf } from './strftime.js';

const ORDERED_SPECIFIERS = [/^%Y$/, /^%-?m$|^%[bB]$/, /^%-?d$/, /^%-?H$/, /^%-?M$/, /^%-?S$/, /^%[gf]$/];

/** strptime's format for a pattern that has a whole date and a time with no part missing, each field once. */
function nativeFormat(elements: readonly Element[], dialect: Dialect): string | undefined {
  if (dialect === 'STRICT') return undefined;
  const all = elements.filter(({ kind }) => kind !== 'literal').map((element) => specifierOf(element) ?? '');
  const isTwelveHour = all.includes('%p') && all.some((field) => field.endsWith('I'));
  const fields = all
    .filter((field) => !/%[aA]/.test(field) && !(isTwelveHour && field === '%p'))
    .map((field) => (isTwelveHour ? field.replace('I', 'H') : field))
    // SimpleDateFormat's century depends on today's date.
    .map((field) => (field === '%y' && !isSimple(dialect) ? '%Y' : field));
  const wanted = ORDERED_SPECIFIERS.slice(0, Math.max(fields.length, 3));
  const isComplete =
    wanted.length === fields.length && wanted.every((form) => fields.some((field) => form.test(field)));
  const format = elements.map((element) => specifierOf(element) ?? '\0').join('');
  // Where a number of varying width meets a digit, the two parsers may split the text differently.
  return isComplete && !/\0|%-.[%\d]|%\w%-|%\w\d/.test(format) ? format : undefined;
}

/** Java takes a year of two digits for one from 2000 on, and the engine does so only for some. */
const firstYearOf = (format: string, dialect: Dialect) => (format.includes('%y') ? 2000 : firstNativeYear(dialect));

/** For `unix_timestamp`, which takes a month's name in any case. */
const readClock = (value: Sql, format: string, dialect: Dialect) =>
  readCanonical(value, format, firstYearOf(format, dialect), /%[bB]/.test(format));

const hasTimeOfDay = (format: string | undefined): format is string => /%-?[HI]/.test(format ?? '');

/** Hive goes by way of the session's clocks. */
const viaSessionClocks = (instant: Sql, dialect: Dialect, zone: string) =>
  dialect === 'SIMPLE' ? instant : instantOf(wallClock(instant, zone), zone);

const zonedInstant = ({ offset, zone }: Scanned, clock: number) =>
  offset !== undefined ? clock - offset : zone === undefined ? undefined : instantAt(zone, clock);

/** Longer text fits no sensible pattern, and would hold up the main thread. */
const LONGEST_TEXT = 2000;

const parseInHost = hostFunction({
  name: 'parse_time',
  takes: ['text', 'text', 'text', 'text'],
  returns: 'bigint',
  run: (value, pattern, zone, dialect) => {
    const elements = elementsOf(pattern, dialect);
    if (elements instanceof PatternError) return null;
    if (dialect !== 'SMART' && dialect !== 'STRICT' && dialect !== 'LENIENT') {
      const instant = parseSimple(value.slice(0, LONGEST_TEXT), elements, zone, new Date());
      return instant === undefined ? null : BigInt(instant);
    }
    const scanned = value.length > LONGEST_TEXT ? undefined : scan(value, elements, { mindsCase: false, zone });
    const { days, second } = (scanned && resolve(scanned.fields, dialect)) ?? {};
    if (!scanned || days === undefined) return null;
    const clock = days * SECONDS_PER_DAY + (second ?? 0);
    // Hive goes by way of the session's clocks, and ignores a zone that comes with no time of day.
    const instant = second === undefined ? undefined : zonedInstant(scanned, clock);
    return BigInt(instantAt(zone, instant === undefined ? clock : instant + offsetAt(zone, instant)));
  },
});

function nativeInstant(value: Sql, elements: readonly Element[], dialect: Dialect, zone: string): Sql | undefined {
  const format = nativeFormat(elements, dialect);
  if (format === undefined) return undefined;
  const clock = readClock(value, format, dialect);
  const takesLater = dialect === 'SIMPLE' && fixedOffsetSeconds(zone) === undefined;
  return takesLater ? sql`timezone(${text(zone)}, ${clock})` : instantOf(clock, zone);
}

const OFFSET_SEPARATORS: Readonly<Partial<Record<OffsetElement['layout'], string>>> = {
  HHmm: '',
  HHMM: '',
  'HH:MM': ':',
};

/** For a pattern that has a time of day and ends with an offset, as those of ISO 8601 and of web servers do. */
function nativeOffsetInstant(
  value: Sql,
  elements: readonly Element[],
  dialect: Dialect,
  zone: string,
): Sql | undefined {
  const last = elements.at(-1);
  const separator = last?.kind === 'offset' && last.prefix === '' ? OFFSET_SEPARATORS[last.layout] : undefined;
  const format = separator === undefined ? undefined : nativeFormat(elements.slice(0, -1), dialect);
  if (last?.kind !== 'offset' || separator === undefined || !hasTimeOfDay(format)) return undefined;
  const width = 5 + separator.length;
  const whole =
    last.zero === 'Z'
      ? sql`CASE WHEN suffix(${value}, 'Z') THEN left(${value}, -1) || ${text(`+00${separator}00`)} ELSE ${value} END`
      : value;
  const instant = bind(whole, (spelled) =>
    bind(sql`right(${spelled}, ${width})`, (offset) => {
      const clock = bind(sql`left(${spelled}, ${-width})`, (head) => readClock(head, format, dialect));
      const hhmm = sql`CAST(replace(${offset}, ':', '') AS INTEGER)`;
      return sql`CASE WHEN regexp_full_match(${offset}, ${text(`[+-](?:0\\d|1[0-7])${separator}[0-5]\\d`)})
        THEN ${instantOf(sql`(${clock} - to_minutes(${bind(hhmm, (n) => sql`${n} // 100 * 60 + ${n} % 100`)}))`, 'UTC')} END`;
    }),
  );
  return viaSessionClocks(instant, dialect, zone);
}

function spellingsOfUtc(element: Element): readonly string[] {
  if (element.kind === 'zone') return element.form === 'full' ? [] : ['UTC', 'GMT'];
  return element.kind === 'offset' && element.prefix === '' && element.layout === 'HHMM' ? ['+0000'] : [];
}

/** For a pattern with a zone or an offset elsewhere, as in HTTP's dates and Java's own: the texts that are in UTC. */
function nativeUtcInstant(value: Sql, elements: readonly Element[], dialect: Dialect, zone: string): Sql | undefined {
  const position = elements.findIndex((element) => spellingsOfUtc(element).length > 0);
  const [element, next = { kind: 'literal', text: ' ' }] = [elements[position], elements[position + 1]];
  if (!element || next.kind !== 'literal' || !next.text.startsWith(' ')) return undefined;
  const branches = spellingsOfUtc(element).flatMap((spelled) => {
    const format = nativeFormat(elements.with(position, { kind: 'literal', text: spelled }), dialect);
    return hasTimeOfDay(format)
      ? sql`WHEN contains(${value}, ${text(spelled)}) THEN ${readClock(value, format, dialect)}`
      : [];
  });
  if (branches.length === 0) return undefined;
  return viaSessionClocks(instantOf(sql`(CASE ${join(branches, ' ')} END)`, 'UTC'), dialect, zone);
}

/** Seconds since 1970, as `unix_timestamp` reads them; NULL when text or pattern is wrong. The caller shares `value`. */
export function parseEpochSeconds(value: Sql, pattern: Operand, dialect: Dialect, zone: string): Sql {
  const slow = parseInHost(value, pattern, text(zone), text(dialect));
  const elements = typeof pattern.constant === 'string' ? elementsOf(pattern.constant, dialect) : undefined;
  if (!elements || elements instanceof PatternError) return slow;
  const instant =
    nativeInstant(value, elements, dialect, zone) ??
    nativeOffsetInstant(value, elements, dialect, zone) ??
    nativeUtcInstant(value, elements, dialect, zone);
  if (!instant) return slow;
  return sql`coalesce(${floorDiv(sql`epoch_us(${instant})`, 1_000_000)}, CASE WHEN ${value} <> '' THEN ${slow} END)`;
}

const ANY_FRACTION = [9, 8, 7, 6, 5, 4, 3, 2, 1].map((digits) => `[.${'S'.repeat(digits)}]`).join('');
const NAMED_FORMATS = new Map([
  ['iso8601', `uuuu-MM-dd'T'HH:mm:ss${ANY_FRACTION}XXX`],
  ['rfc1123', '[EEE, ]d MMM uuuu HH:mm[:ss] [xx][O]'],
]);

/** A table's pattern may lack any field; 1 January 1970 supplies it. */
function defaultedDay(fields: Fields): number | undefined {
  const { year = 1970, month = 1, day = 1 } = Object.fromEntries(fields);
  return month >= 1 && month <= 12 && day >= 1 && day <= monthLength(year, month)
    ? dayNumber(year, month, day)
    : undefined;
}

function storedNanos(value: string, pattern: string, zone: string, isInstant: boolean): bigint | undefined {
  if (pattern === 'millis') {
    const millis = parseDecimal(value);
    return millis && (millis.unscaled / powerOfTen(millis.scale)) * NANOS_PER_MILLI;
  }
  const elements = elementsOf(pattern, 'SMART');
  const scanned = elements instanceof PatternError ? undefined : scan(value, elements, { mindsCase: true, zone });
  const resolved = scanned && resolve(scanned.fields, 'SMART');
  const days = resolved?.days ?? (resolved && !isInstant ? defaultedDay(resolved.fields) : undefined);
  if (!scanned || !resolved || days === undefined) return undefined;
  const { hour = 0, minute = 0, second = 0, nano = 0 } = Object.fromEntries(resolved.fields);
  const clock = days * SECONDS_PER_DAY + (resolved.second ?? hour * 3600 + minute * 60 + second);
  const seconds = zonedInstant(scanned, clock) ?? (isInstant ? instantAt(zone, clock) : clock);
  return BigInt(seconds) * NANOS_PER_SECOND + BigInt(isInstant ? nano : nano - (nano % 1e6));
}

/** Nanoseconds since 1970, as text since they outgrow a BIGINT. */
const parseStoredInHost = hostFunction({
  name: 'parse_stored_time',
  takes: ['text', 'text', 'text', 'boolean'],
  returns: 'text',
  run: (value, pattern, zone, isInstant) =>
    value.length > LONGEST_TEXT ? null : (storedNanos(value, pattern, zone, isInstant)?.toString() ?? null),
});

/**
 * Reads text in one entry of a table's `timestamp.formats`: a Java pattern, `millis`, `iso8601` or `rfc1123`. NULL when
 * it doesn't fit. As in Hive, a plain timestamp keeps only milliseconds, and is in UTC when the text names a zone.
 */
export function parseWithPattern(value: Sql, format: string, type: TimestampType, settings: Settings): Sql {
  const pattern = NAMED_FORMATS.get(format) ?? format;
  const elements = pattern === 'millis' ? [] : elementsOf(pattern, 'SMART');
  if (elements instanceof PatternError) throw invalid(`${elements.message} (in timestamp.formats)`);
  const isInstant = type.kind === 'timestamptz';
  return bind(value, (shared) => {
    const nanos = parseStoredInHost(shared, text(pattern), text(settings.timeZone), isInstant ? sql`true` : sql`false`);
    const slow = fromEpochNanos(sql`TRY_CAST(${nanos} AS HUGEINT)`, type);
    const native = nativeFormat(elements, 'SMART');
    if (native === undefined || native.includes('%f')) return slow;
    const clock = readCanonical(shared, native, firstYearOf(native, 'SMART'));
    return sql`coalesce(${makeTimestamp(isInstant ? instantOf(clock, settings.timeZone) : clock, sql`0`, type)}, ${slow})`;
  });
}
