// Arithmetic in days and months. Several of these give text, as they do in Hive.
import * as types from '../../../core/data/types.js';
import { afterFirst, derivedFunction, scalarFunction, type LoweringContext } from '../../definition.js';
import { makeTimestamp, microsOf, nanosOf } from '../../duckdb/timestamps.js';
import { displayText } from '../../duckdb/to-text.js';
import { nativeCast } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { anyPrimitive, matching, onlyText, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, join, sql, text, typed, type Sql } from '../../sql.js';
import { civilDate, dayNumber, FIRST_GREGORIAN_DAY, monthLength, WEEKDAY_NAMES } from './calendar.js';
import { asDate, asTimestamp } from './parameters.js';
import { formatClock } from './patterns/lower-format.js';

const { DATE, INT, STRING } = types;

const dateText = (date: Sql, { settings }: LoweringContext) =>
  displayText(typed(nativeCast(date, DATE), DATE), settings);
const sparkText = (date: Sql, { settings }: LoweringContext) =>
  spark.displayText(typed(sql`CAST(${date} AS DATE)`, DATE), settings);

const isLastDay = (time: Sql) => sql`(CAST(${time} AS DATE) = last_day(${time}))`;

const toDate = derivedFunction({
  names: ['to_date'],
  usage: 'timestamp',
  description: 'The date of a timestamp.',
  takes: [asDate],
  expand: ([date]) => date,
});

const shiftByDays = (name: string, operator: string, direction: string) =>
  derivedFunction({
    names: [name],
    usage: 'date, days',
    description: `The date that many days ${direction}.`,
    takes: [asDate, INT],
    expand: ([date, days], site) => site.call(operator, date, days),
  });

const dateDiff = scalarFunction({
  names: ['datediff'],
  usage: 'end, start',
  description: 'The days from `start` to `end`.',
  takes: [asDate, asDate],
  returns: INT,
  duckdb: ([end, start]) => sql`TRY_CAST(${end} - ${start} AS INTEGER)`,
  spark: spark.same('datediff'),
});

/** SimpleDateFormat, unlike a cast, puts no plus before a year of five digits. */
const unsigned = (date: Sql) => sql`trim(LEADING '+' FROM ${date})`;

const addMonths = scalarFunction({
  names: ['add_months'],
  usage: 'date, months[, pattern]',
  description:
    "The date that many months later, as text; a month's last day stays the last. The pattern is SimpleDateFormat's.",
  takes: signature([asTimestamp, INT], { optional: [onlyText] }),
  returns: STRING,
  duckdb: ([time, months, ...rest], context) => {
    const later = sql`try(CASE WHEN ${isLastDay(time)}
      THEN ${time} + INTERVAL 1 DAY + to_months(${months}) - INTERVAL 1 DAY ELSE ${time} + to_months(${months}) END)`;
    if (rest.length === 0 || rest[0].constant === null) return unsigned(dateText(later, context));
    return formatClock(typed(later, time.type), rest[0], { dialect: 'SIMPLE_PROLEPTIC', zone: 'UTC', onError: 'fail' });
  },
  spark([time, months, ...rest], context) {
    const later = sql`add_months(${time}, ${months})`;
    return rest.length > 0
      ? undefined
      : unsigned(sparkText(sql`CASE WHEN ${isLastDay(time)} THEN last_day(${later}) ELSE ${later} END`, context));
  },
});

const lastDay = scalarFunction({
  names: ['last_day'],
  usage: 'date',
  description: 'The last day of the month, as text.',
  takes: [asDate],
  returns: STRING,
  duckdb: ([date], context) => dateText(sql`last_day(${date})`, context),
  spark: ([date], context) => sparkText(sql`last_day(${date})`, context),
});

const WEEKDAY_CASES = WEEKDAY_NAMES.flatMap((name, i) =>
  [2, 3, name.length].map((length) => sql`WHEN ${text(name.slice(0, length).toLowerCase())} THEN ${i + 1}`),
);

const nextDay = scalarFunction({
  names: ['next_day'],
  usage: 'date, weekday',
  description: "The first later date that falls on a weekday such as `'TU'`, `'tue'` or `'Tuesday'`, as text.",
  takes: [asDate, onlyText],
  returns: STRING,
  duckdb: ([date, name], context) => {
    const weekday = sql`CASE lower(${name}) ${join(WEEKDAY_CASES, ' ')} END`;
    return dateText(sql`${date} + CAST((${weekday} - isodow(${date}) + 6) % 7 + 1 AS INTEGER)`, context);
  },
  spark: ([date, name], context) => sparkText(sql`next_day(${date}, ${name})`, context),
});

const monthsBetween = scalarFunction({
  names: ['months_between'],
  usage: 'end, start[, round]',
  description:
    'The months from `start` to `end`; what is left over counts in 31sts, to 8 places unless `round` is false.',
  takes: signature([asTimestamp, asTimestamp], { optional: [types.BOOLEAN] }),
  returns: types.DOUBLE,
  duckdb: ([end, start, ...rest]) => {
    const seconds = (time: Sql) => sql`(day(${time}) * 86400 + epoch_us(CAST(${time} AS TIME)) // 1000000)`;
    const exact = sql`date_diff('month', ${start}, ${end}) + CASE WHEN day(${end}) = day(${start})
      OR ${isLastDay(end)} AND ${isLastDay(start)} THEN 0
      ELSE CAST(${seconds(end)} - ${seconds(start)} AS DOUBLE) / ${31 * 86_400} END`;
    if (rest.length === 0) return sql`round(${exact}, 8)`;
    return bind(exact, (value) => sql`CASE WHEN ${rest[0]} THEN round(${value}, 8) ELSE ${value} END`);
  },
  spark: ([end, start, ...rest]) =>
    sql`months_between(${end}, ${start}, ${rest.length > 0 ? sql`coalesce(${rest[0]}, false)` : sql`true`})`,
});

const TRUNC_UNITS = { month: ['MONTH', 'MON', 'MM'], quarter: ['QUARTER', 'Q'], year: ['YEAR', 'YYYY', 'YY'] };

const truncDate = scalarFunction({
  names: ['trunc_date'],
  usage: 'date, unit',
  description: '`trunc` for dates.',
  internal: true,
  takes: [asDate, onlyText],
  returns: STRING,
  duckdb: ([date, unit], context) => {
    const cases = Object.entries(TRUNC_UNITS).map(
      ([part, names]) => sql`WHEN ${unit} IN (${names.map(text)}) THEN date_trunc(${text(part)}, ${date})`,
    );
    return dateText(sql`CASE ${join(cases, ' ')} END`, context);
  },
  spark([date, unit], context) {
    const cases = Object.entries(TRUNC_UNITS).map(
      ([part, names]) => sql`WHEN ${unit} IN (${names.map(spark.text)}) THEN trunc(${date}, ${spark.text(part)})`,
    );
    return sparkText(sql`CASE ${join(cases, ' ')} END`, context);
  },
});

const trunc = derivedFunction({
  names: ['trunc'],
  usage: 'date, unit | number[, places]',
  description:
    "The first day of the month (`'MM'`), quarter (`'Q'`) or year (`'YYYY'`), as text; or a number cut to so many decimal places.",
  isConstantAt: afterFirst,
  takes: signature([anyPrimitive], { optional: [anyPrimitive] }),
  expand: (args, site) => {
    const isDate = args.some(({ type }) => types.isTemporal(type) || types.isText(type));
    return site.call(isDate ? 'trunc_date' : 'trunc_number', ...args);
  },
});

/** The days to add so that the Gregorian calendar shows what the Julian one did; NULL for a leap day that it lacks. */
const julianShift = hostFunction({
  name: 'julian_shift',
  takes: ['integer'],
  returns: 'integer',
  run: (days) => {
    const { year, month, day } = civilDate(days, 'hybrid');
    return day > monthLength(year, month) ? null : dayNumber(year, month, day) - days;
  },
});

const legacyHybridCalendar = scalarFunction({
  names: ['datetime_legacy_hybrid_calendar'],
  usage: 'date',
  description: 'What the calendar of Hive 2, which is Julian before October 1582, calls a date or timestamp.',
  takes: [matching('a date or a timestamp', ({ kind }) => kind === 'date' || kind === 'timestamp', DATE)],
  returns: ([{ type }]) => type,
  duckdb: ([value], { returns }) => {
    const days = sql`CAST(CAST(${microsOf(value)} AS DATE) - DATE '1970-01-01' AS INTEGER)`;
    const shift = sql`CASE WHEN ${days} < ${FIRST_GREGORIAN_DAY} THEN ${julianShift(days)} ELSE 0 END`;
    if (!types.isTimestamp(returns)) return sql`(${value} + ${shift})`;
    return makeTimestamp(sql`(${microsOf(value)} + to_days(${shift}))`, nanosOf(value), returns);
  },
});

export const dates = [
  toDate,
  shiftByDays('date_add', 'datetime_plus', 'later'),
  shiftByDays('date_sub', 'datetime_minus', 'earlier'),
  dateDiff,
  addMonths,
  lastDay,
  nextDay,
  monthsBetween,
  trunc,
  truncDate,
  legacyHybridCalendar,
];
