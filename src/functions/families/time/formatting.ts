// The functions that take a Java date pattern.
import { NANOS_PER_SECOND } from '../../../core/datetime.js';
import type { Settings } from '../../../core/settings.js';
import * as types from '../../../core/types.js';
import { floorDivide } from '../../../core/values.js';
import { literal } from '../../../spi/expr.js';
import { derivedFunction, scalarFunction } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { floorDiv, instantOf } from '../../duckdb/timestamps.js';
import { literalOperand } from '../../duckdb/types.js';
import { accept, oneOf, signature, type Matcher } from '../../parameters.js';
import { sql, text, type Operand, type Sql } from '../../sql.js';
import { statementInstant } from './instants.js';
import { anyText, asTimestamp } from './parameters.js';
import { dialectOf } from './patterns/elements.js';
import { formatClock, formatEpochSeconds } from './patterns/lower-format.js';
import { parseEpochSeconds } from './patterns/lower-parse.js';

const { BIGINT, STRING, TIMESTAMP_MICROS } = types;

const defaultPattern = (settings: Settings) =>
  literalOperand(`${dialectOf(settings) === 'SIMPLE' ? 'yyyy' : 'uuuu'}-MM-dd HH:mm:ss`, STRING);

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
      return [time, accept(anyText, pattern, site)];
    },
  },
  returns: STRING,
  duckdb: ([time, pattern], { settings }) =>
    formatClock(time, pattern, { dialect: dialectOf(settings), zone: settings.timeZone, onError: 'null' }),
});

const fromUnixTime = scalarFunction({
  names: ['from_unixtime'],
  usage: 'seconds[, pattern]',
  description: "Seconds since 1970 as text in the session's time zone, in a Java pattern.",
  takes: signature([BIGINT], { optional: [anyText] }),
  returns: STRING,
  duckdb: ([seconds, ...rest], { settings }) =>
    formatEpochSeconds(seconds, rest.at(0) ?? defaultPattern(settings), {
      dialect: dialectOf(settings),
      zone: settings.timeZone,
      onError: 'fail',
    }),
});

/** With no pattern, Hive takes less than its cast does: there must be a time of day, and no zone. */
const PLAIN_TIMESTAMP = text(
  String.raw`\s*(?:\d+-\d\d?-\d\d? (?:[01]?\d|2[0-3])(?::[0-5]?\d){2}|\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3])(?::[0-5]\d){1,2})(?:\.\d{1,9})?\s*`,
);

const epochSeconds = (instant: Sql) => floorDiv(sql`epoch_us(${instant})`, 1_000_000);

function secondsOfText(value: Operand, pattern: Operand | undefined, settings: Settings): Sql {
  const dialect = dialectOf(settings);
  if (pattern || dialect === 'SIMPLE') {
    return parseEpochSeconds(value, pattern ?? defaultPattern(settings), dialect, settings.timeZone);
  }
  const instant = instantOf(lowerCast(value, TIMESTAMP_MICROS, settings), settings.timeZone);
  return sql`CASE WHEN regexp_full_match(${value}, ${PLAIN_TIMESTAMP}) THEN ${epochSeconds(instant)} END`;
}

const asInstant: Matcher = {
  expects: 'a date or a timestamp',
  match: (type) => (types.isTemporal(type) ? types.TIMESTAMPTZ_MICROS : undefined),
};
const TIME_OR_TEXT = oneOf(anyText, asInstant);

const toUnixTimestamp = scalarFunction({
  names: ['to_unix_timestamp'],
  usage: 'time[, pattern]',
  description:
    "Seconds since 1970 of a time in the session's zone. Text is read in a Java pattern, and is NULL if it doesn't fit.",
  takes: signature([TIME_OR_TEXT], { optional: [anyText] }),
  returns: BIGINT,
  duckdb: ([time, ...rest], { settings }) =>
    types.isText(time.type) ? secondsOfText(time, rest.at(0), settings) : epochSeconds(time),
});

const unixTimestamp = derivedFunction({
  names: ['unix_timestamp'],
  usage: '[time[, pattern]]',
  description: 'As `to_unix_timestamp`; with no arguments, the second at which the statement started.',
  takes: signature([], { optional: [TIME_OR_TEXT, anyText] }),
  expand: (args, site) =>
    args.length > 0
      ? site.call('to_unix_timestamp', ...args)
      : literal(floorDivide(statementInstant(site), NANOS_PER_SECOND), BIGINT),
});

export const formatting = [dateFormat, fromUnixTime, toUnixTimestamp, unixTimestamp];
