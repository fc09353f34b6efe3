// CAST(x AS type FORMAT 'pattern').
import * as types from '../../../../core/data/types.js';
import { literal } from '../../../../spi/expr.js';
import { derivedFunction, scalarFunction } from '../../../definition.js';
import { floorMod, fromEpochNanos, makeTimestamp, microsOf, nanosOf } from '../../../duckdb/timestamps.js';
import { hostFunction } from '../../../host.js';
import { anyType } from '../../../parameters.js';
import { sql, text, type Operand, type Sql } from '../../../sql.js';
import { memoize } from '../../memoize.js';
import { statementDay } from '../instants.js';
import { concatenate, escapePercent, readCanonical } from '../patterns/strftime.js';
import { readSqlTimestamp } from './read.js';
import { problemForPrinting, problemForReading, readSqlPattern } from './tokens.js';
import type { FieldToken, SqlField, SqlPattern, Token } from './tokens.js';

const { STRING, TIMESTAMP, TIMESTAMP_MICROS } = types;

const checkedPattern = memoize((pattern: string): SqlPattern => {
  const result = readSqlPattern(pattern);
  if (typeof result === 'string') throw new Error(result);
  return result;
});

const SPECIFIERS = new Map(Object.entries({ yyyy: '%Y', mm: '%m', dd: '%d', hh24: '%H', mi: '%M', ss: '%S' }));

function specifierOf(token: Token): string | undefined {
  if (token.kind !== 'field') return token.text.includes('\0') ? undefined : escapePercent(token.text);
  return token.isBare ? undefined : SPECIFIERS.get(token.text.toLowerCase());
}

const NUMBERS: Readonly<Partial<Record<SqlField, (clock: Sql) => Sql>>> = {
  year: (clock) => sql`year(${clock})`,
  quarter: (clock) => sql`quarter(${clock})`,
  month: (clock) => sql`month(${clock})`,
  alignedWeekOfYear: (clock) => sql`(dayofyear(${clock}) + 6) // 7`,
  alignedWeekOfMonth: (clock) => sql`(day(${clock}) + 6) // 7`,
  dayOfYear: (clock) => sql`dayofyear(${clock})`,
  day: (clock) => sql`day(${clock})`,
  weekdayFromSunday: (clock) => sql`dayofweek(${clock}) + 1`,
  isoYear: (clock) => sql`isoyear(${clock})`,
  isoWeek: (clock) => sql`week(${clock})`,
  weekday: (clock) => sql`isodow(${clock})`,
  hourOfHalfDay: (clock) => sql`(hour(${clock}) + 11) % 12 + 1`,
  hour: (clock) => sql`hour(${clock})`,
  minute: (clock) => sql`minute(${clock})`,
  second: (clock) => sql`second(${clock})`,
  secondOfDay: (clock) => sql`hour(${clock}) * 3600 + minute(${clock}) * 60 + second(${clock})`,
};

function printName({ field, text: spelling, width, isBare }: FieldToken, clock: Sql): Sql {
  const name = sql`left(${field === 'month' ? sql`monthname` : sql`dayname`}(${clock}), ${width})`;
  const cased = /^[a-z]/.test(spelling) ? sql`lower(${name})` : /^.[A-Z]/.test(spelling) ? sql`upper(${name})` : name;
  return isBare ? cased : sql`rpad(${cased}, ${width}, ' ')`;
}

function printField(token: FieldToken, time: Operand): Sql {
  const { field, text: spelling, width, isBare } = token;
  const clock = microsOf(time);
  if (token.isName) return printName(token, clock);
  if (field === 'halfDay') {
    const names = (width === 2 ? ['am', 'pm'] : ['a.m.', 'p.m.']).map((name) =>
      /^[AP]/.test(spelling) ? name.toUpperCase() : name,
    );
    return sql`[${names.map(text)}][hour(${clock}) // 12 + 1]`;
  }
  const value = NUMBERS[field]?.(clock);
  if (value) return sql`printf(${text(isBare ? '%d' : `%0${width}d`)}, abs(${value}) % ${10 ** width})`;
  const nine = sql`printf('%09d', ${floorMod(sql`epoch_us(${clock})`, 1_000_000)} * 1000 + ${nanosOf(time)})`;
  return spelling.length > 2 ? sql`left(${nine}, ${width})` : sql`(left(${nine}, 1) || rtrim(substr(${nine}, 2), '0'))`;
}

const printSqlPattern = scalarFunction({
  names: ['print_sql_pattern'],
  usage: 'timestamp, pattern',
  description: 'A timestamp as text in a SQL:2016 pattern.',
  internal: true,
  takes: [anyType, STRING],
  returns: STRING,
  duckdb: ([time, pattern]) => {
    const pieces = checkedPattern(String(pattern.constant)).tokens.map((token) => {
      if (token.kind !== 'field') return specifierOf(token) ?? text(token.text);
      // Unlike strftime, Hive keeps the last four digits of a longer year.
      return (token.field === 'year' ? undefined : specifierOf(token)) ?? printField(token, time);
    });
    return sql`CASE WHEN ${time} IS NOT NULL THEN ${concatenate(pieces, microsOf(time))} END`;
  },
});

/** Nanoseconds since 1970, as text since they outgrow a BIGINT. */
const readInHost = hostFunction({
  name: 'read_sql_pattern',
  takes: ['text', 'text', 'integer'],
  returns: 'text',
  run: (value, pattern, today) => readSqlTimestamp(value, checkedPattern(pattern), today)?.toString() ?? null,
});

const readSqlPatternFunction = scalarFunction({
  names: ['read_sql_pattern'],
  usage: 'text, pattern, today',
  description: 'The timestamp that text stands for in a SQL:2016 pattern.',
  internal: true,
  takes: [STRING, STRING, types.INT],
  returns: ([, pattern]) =>
    pattern.kind === 'literal' && !/ff/i.test(String(pattern.value)) ? TIMESTAMP_MICROS : TIMESTAMP,
  duckdb: ([value, pattern, today], { returns }) => {
    const type = types.isTimestamp(returns) ? returns : TIMESTAMP;
    const slow = fromEpochNanos(sql`CAST(${readInHost(value, pattern, today)} AS HUGEINT)`, type);
    const { tokens } = checkedPattern(String(pattern.constant));
    const specifiers = tokens.map((token) =>
      token.kind === 'literal' && token.text.length > 1 ? undefined : specifierOf(token),
    );
    if (specifiers.includes(undefined)) return slow;
    return sql`coalesce(${makeTimestamp(readCanonical(value, specifiers.join(''), 1000), sql`0`, type)}, ${slow})`;
  },
});

const castFormat = derivedFunction({
  names: ['cast_format'],
  usage: 'value, typed null, pattern',
  description: '`CAST(value AS type FORMAT pattern)`.',
  internal: true,
  takes: [anyType, anyType, STRING],
  expand: ([value, { type }, format], site) => {
    const isTime = ({ kind }: types.HiveType) => kind === 'date' || kind === 'timestamp';
    const isReading = isTime(type);
    const takesValue = value.type.kind === 'void' || (isReading ? types.isText : isTime)(value.type);
    if (!takesValue || !(isReading || types.isText(type))) {
      const conversion = `${types.typeName(value.type)} to ${types.typeName(type)}`;
      site.fail(`CAST with FORMAT converts between text and a date or timestamp, not from ${conversion}`);
    }
    const pattern = readSqlPattern(format.kind === 'literal' ? String(format.value) : '');
    const problem =
      typeof pattern === 'string' ? pattern : (isReading ? problemForReading : problemForPrinting)(pattern);
    if (problem !== undefined) site.fail(problem);
    if (isReading) {
      const time = site.call('read_sql_pattern', value, format, literal(statementDay(site), types.INT));
      return type.kind === 'date' ? site.cast(time, type) : time;
    }
    const time = value.type.kind === 'timestamp' ? value : site.cast(value, TIMESTAMP_MICROS);
    return site.cast(site.call('print_sql_pattern', time, format), type);
  },
});

export const castsWithFormat = [castFormat, printSqlPattern, readSqlPatternFunction];
