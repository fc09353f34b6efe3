// The functions that take a Java date pattern.
import { NANOS_PER_SECOND } from '../../../core/data/datetime.js';
import type { Settings } from '../../../core/settings/settings.js';
import * as types from '../../../core/data/types.js';
import { floorDivide } from '../../../core/data/values.js';
import { literal } from '../../../spi/expr.js';
import { derivedFunction, scalarFunction } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { plainClockIn } from '../../duckdb/time-from-text.js';
import { floorDiv, instantOf } from '../../duckdb/timestamps.js';
import { literalOperand } from '../../duckdb/types.js';
import { accept, oneOf, onlyText, signature, type Matcher } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { PLAIN_TIMESTAMP } from '../../spellings.js';
import { sql, text, type Operand, type Sql } from '../../sql.js';
import { statementInstant } from './instants.js';
import { asTimestamp } from './parameters.js';
import { dialectOf } from './patterns/elements.js';
import { formatClock, formatEpochSeconds } from './patterns/lower-format.js';
import { parseEpochSeconds } from './patterns/lower-parse.js';

const { BIGINT, STRING, TIMESTAMP_MICROS } = types;

const defaultPattern = (settings: Settings) =>
  literalOperand(`${dialectOf(settings) === 'SIMPLE' ? 'yyyy' : 'uuuu'}-MM-dd HH:mm:ss`, STRING);

/** The fields that Spark's formatter prints as Java's does, and the punctuation that may stand between them. */
const PLAIN_ELEMENT = /^(yyyy|yy|M{1,4}|dd?|HH?|hh?|mm?|ss?|SSS|E{1,4}|a|[-/:., _]+|'T')$/;

const isPlainPattern = (letters: string) =>
  (letters.match(/'T'|(.)\1*/gs) ?? []).every((run) => PLAIN_ELEMENT.test(run));

function sparkFormat(instant: Sql, pattern: Operand | undefined, settings: Settings): Sql | undefined {
  const letters = pattern ? pattern.constant : 'yyyy-MM-dd HH:mm:ss';
  if (dialectOf(settings) === 'SIMPLE' || typeof letters !== 'string' || !isPlainPattern(letters)) return undefined;
  return spark.bind(
    spark.wallClock(instant, settings.timeZone),
    (time) => sql`CASE WHEN year(${time}) < 1 THEN ${spark.refuseRow('Formatting a year before 1')}
    ELSE date_format(${time}, ${spark.text(letters)}) END`,
  );
}

/** Only for text that prints back as it was, since Hive's resolver makes more of February 30 than Spark's. */
function sparkParse(value: Sql, { constant }: Operand, settings: Settings): Sql | undefined {
  if (typeof constant !== 'string' || !/^yyyy[-/.]?MM[-/.]?dd(( |'T')?HH(:?mm(:?ss)?)?)?$/.test(constant))
    return undefined;
  if (settings.text('hive.datetime.formatter.resolver.style').toUpperCase() === 'STRICT') return undefined;
  const clock = sql`try_to_timestamp(${value}, ${spark.text(constant)})`;
  return sql`CASE WHEN year(${clock}) > 0 AND date_format(${clock}, ${spark.text(constant)}) = ${value}
    THEN unix_seconds(${spark.instantOf(clock, settings.timeZone)})
    WHEN ${value} RLIKE '[0-9]' THEN ${spark.refuseRow('unix_timestamp of text that does not quite fit its pattern')} END`;
}

const dateFormat = scalarFunction({
  names: ['date_format'],
  usage: 'timestamp, pattern',
  description: "Text in a Java pattern such as `'yyyy-MM-dd HH:mm'`; NULL when the pattern is wrong.",
  takes: {
    min: 2,
    max: 2,
    convert: (args, site) => {
      const [{ type }, pattern] = args;
      const mayPrintNanos = pattern.kind !== 'literal' || /S{7}|[nN]/.test(String(pattern.value));
      const mayHaveNanos = types.isText(type) || (types.isTimestamp(type) && type.precision === 'nanos');
      const time = mayPrintNanos && mayHaveNanos ? types.TIMESTAMP : accept(asTimestamp, args[0], site);
      return [time, accept(onlyText, pattern, site)];
    },
  },
  returns: STRING,
  duckdb: ([time, pattern], { settings }) =>
    formatClock(time, pattern, { dialect: dialectOf(settings), zone: settings.timeZone, onError: 'null' }),
  spark: ([time, pattern], { settings }) =>
    sparkFormat(spark.instantOf(spark.microsOf(time), settings.timeZone), pattern, settings),
});

const fromUnixTime = scalarFunction({
  names: ['from_unixtime'],
  usage: 'seconds[, pattern]',
  description: "Seconds since 1970 as text in the session's time zone, in a Java pattern.",
  takes: signature([BIGINT], { optional: [onlyText] }),
  returns: STRING,
  duckdb: ([seconds, ...rest], { settings }) =>
    formatEpochSeconds(seconds, rest.at(0) ?? defaultPattern(settings), {
      dialect: dialectOf(settings),
      zone: settings.timeZone,
      onError: 'fail',
    }),
  spark: ([seconds, ...rest], { settings }) => sparkFormat(sql`timestamp_seconds(${seconds})`, rest.at(0), settings),
});

const epochSeconds = (instant: Sql) => floorDiv(sql`epoch_us(${instant})`, 1_000_000);

function secondsOfText(value: Operand, pattern: Operand | undefined, settings: Settings): Sql {
  const dialect = dialectOf(settings);
  if (pattern || dialect === 'SIMPLE') {
    return parseEpochSeconds(value, pattern ?? defaultPattern(settings), dialect, settings.timeZone);
  }
  const clock = sql`coalesce(${plainClockIn(value)}, CASE WHEN regexp_full_match(${value}, ${text(PLAIN_TIMESTAMP)})
    THEN ${lowerCast(value, TIMESTAMP_MICROS, settings)} END)`;
  return epochSeconds(instantOf(clock, settings.timeZone));
}

const asInstant: Matcher = {
  expects: 'a date or a timestamp',
  match: (type) => (types.isTemporal(type) ? types.TIMESTAMPTZ_MICROS : undefined),
};
const TIME_OR_TEXT = oneOf(onlyText, asInstant);

const toUnixTimestamp = scalarFunction({
  names: ['to_unix_timestamp'],
  usage: 'time[, pattern]',
  description:
    "Seconds since 1970 of a time in the session's zone. Text is read in a Java pattern, and is NULL if it doesn't fit.",
  takes: signature([TIME_OR_TEXT], { optional: [onlyText] }),
  returns: BIGINT,
  duckdb: ([time, ...rest], { settings }) =>
    types.isText(time.type) ? secondsOfText(time, rest.at(0), settings) : epochSeconds(time),
  spark([time, ...rest], { settings }) {
    if (!types.isText(time.type)) return sql`unix_seconds(${time})`;
    if (dialectOf(settings) === 'SIMPLE') return undefined;
    if (rest.length > 0) return sparkParse(time, rest[0], settings);
    const instant = spark.instantOf(spark.lowerCast(time, TIMESTAMP_MICROS, settings), settings.timeZone);
    return sql`CASE WHEN ${spark.matches(time, PLAIN_TIMESTAMP)} THEN unix_seconds(${instant}) END`;
  },
});

const unixTimestamp = derivedFunction({
  names: ['unix_timestamp'],
  usage: '[time[, pattern]]',
  description: 'As `to_unix_timestamp`; with no arguments, the second at which the statement started.',
  takes: signature([], { optional: [TIME_OR_TEXT, onlyText] }),
  expand: (args, site) =>
    args.length > 0
      ? site.call('to_unix_timestamp', ...args)
      : literal(floorDivide(statementInstant(site), NANOS_PER_SECOND), BIGINT),
});

export const formatting = [dateFormat, fromUnixTime, toUnixTimestamp, unixTimestamp];
