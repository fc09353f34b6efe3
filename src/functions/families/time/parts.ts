// The parts of a date, a timestamp or an interval, and rounding a timestamp down to one.
import { UNIT_SIZES } from '../../../core/data/intervals.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { scalarFunction } from '../../definition.js';
import { floorDiv, instantOf, wallClock } from '../../duckdb/timestamps.js';
import { nativeCast } from '../../duckdb/types.js';
import { castTo, matching, oneOf, signature, type Matcher } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, keyword, sql, text, type Sql } from '../../sql.js';
import { asDate, asTimestamp } from './parameters.js';

const { INT, INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH, TIMESTAMP_MICROS } = types;

const orInterval = (matcher: Matcher, interval: HiveType) =>
  oneOf(
    matcher,
    matching(`an ${interval.kind}`, ({ kind }) => kind === interval.kind),
  );

function datePart(
  names: readonly [string, ...string[]],
  description: string,
  ofDate: (date: Sql) => Sql,
  interval?: { readonly type: HiveType; readonly part: (interval: Sql, dividedBy: Sql) => Sql },
) {
  return scalarFunction({
    names,
    usage: 'date',
    description,
    takes: [interval ? orInterval(asDate, interval.type) : asDate],
    returns: INT,
    duckdb: ([value]) =>
      nativeCast(interval && types.isInterval(value.type) ? interval.part(value, sql`//`) : ofDate(value), INT),
    spark([value]) {
      if (!types.isInterval(value.type)) return sql`${keyword(names[0])}(${value})`;
      return interval && spark.nativeCast(interval.part(value, sql`div`), INT);
    },
  });
}

const timePart = (unit: 'HOUR' | 'MINUTE' | 'SECOND', count: number) =>
  scalarFunction({
    names: [unit.toLowerCase()],
    usage: 'time',
    description: `The ${unit.toLowerCase()} of a timestamp, of a day-time interval, or of text such as \`'12:58:59'\`.`,
    takes: [orInterval(asTimestamp, INTERVAL_DAY_TIME)],
    returns: INT,
    duckdb: ([value]) =>
      nativeCast(
        types.isInterval(value.type)
          ? sql`${value} // ${UNIT_SIZES[unit]} % ${count}`
          : sql`${keyword(unit)}(${value})`,
        INT,
      ),
    spark: ([value]) =>
      types.isInterval(value.type)
        ? spark.nativeCast(sql`${value} div ${UNIT_SIZES[unit]} % ${count}`, INT)
        : sql`${keyword(unit)}(${value})`,
  });

const asInstant = castTo(
  types.TIMESTAMPTZ_MICROS,
  'a timestamp with local time zone',
  ({ kind }) => kind === 'timestamptz',
);

const floorTo = (unit: string) =>
  scalarFunction({
    names: [`floor_${unit}`],
    usage: 'timestamp',
    description: `The start of the ${unit}${unit === 'week' ? ', a Monday' : ''}; also \`FLOOR(timestamp TO ${unit.toUpperCase()})\`.`,
    takes: [{ ...asTimestamp, match: (type) => (type.kind === 'timestamptz' ? asInstant : asTimestamp).match(type) }],
    returns: ([{ type }]) => type,
    duckdb: ([time], { settings: { timeZone } }) => {
      const floor = (clock: Sql) => sql`date_trunc(${text(unit)}, ${clock})`;
      return time.type.kind === 'timestamp' ? floor(time) : instantOf(floor(wallClock(time, timeZone)), timeZone);
    },
    spark([time], { settings: { timeZone } }) {
      const floor = (clock: Sql) => sql`date_trunc(${spark.text(unit)}, ${clock})`;
      return time.type.kind === 'timestamp'
        ? floor(time)
        : spark.instantOf(floor(spark.wallClock(time, timeZone)), timeZone);
    },
  });

const tumblingWindow = scalarFunction({
  names: ['tumbling_window'],
  usage: 'timestamp, interval[, origin]',
  description:
    'The start of the window that holds the timestamp. Windows follow each other from `origin`, or from 1970.',
  takes: signature(
    [asTimestamp, castTo(INTERVAL_DAY_TIME, 'a day-time interval', ({ kind }) => kind === 'interval_day_time')],
    {
      optional: [asTimestamp],
    },
  ),
  returns: TIMESTAMP_MICROS,
  duckdb: ([time, interval, ...rest]) => {
    const millis = (value: Sql) => floorDiv(sql`epoch_us(${value})`, 1000);
    const origin = rest.length > 0 ? millis(rest[0]) : sql`0`;
    return bind(sql`nullif(TRY_CAST(abs(${interval}) // 1000000 AS BIGINT), 0)`, (size) =>
      bind(millis(time), (now) => sql`try(epoch_ms(${now} - ((${now} - ${origin}) % ${size} + ${size}) % ${size}))`),
    );
  },
});

export const parts = [
  datePart(['year'], 'The year of a date, or the years of a year-month interval.', (date) => sql`year(${date})`, {
    type: INTERVAL_YEAR_MONTH,
    part: (months, dividedBy) => sql`${months} ${dividedBy} 12`,
  }),
  datePart(['quarter'], 'The quarter, 1 to 4.', (date) => sql`quarter(${date})`),
  datePart(['month'], 'The month of a date, or the months of a year-month interval.', (date) => sql`month(${date})`, {
    type: INTERVAL_YEAR_MONTH,
    part: (months) => sql`${months} % 12`,
  }),
  datePart(['weekofyear'], 'The ISO week, 1 to 53.', (date) => sql`week(${date})`),
  datePart(
    ['day', 'dayofmonth'],
    'The day of the month, or the days of a day-time interval.',
    (date) => sql`day(${date})`,
    {
      type: INTERVAL_DAY_TIME,
      part: (nanos, dividedBy) => sql`${nanos} ${dividedBy} ${UNIT_SIZES.DAY}`,
    },
  ),
  datePart(['dayofweek'], '1 for Sunday to 7 for Saturday.', (date) => sql`dayofweek(${date}) + 1`),
  timePart('HOUR', 24),
  timePart('MINUTE', 60),
  timePart('SECOND', 60),
  ...['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute', 'second'].map(floorTo),
  tumblingWindow,
];
