// The current time, time zones, and counts since 1970.
import {
  NANOS_PER_DAY,
  NANOS_PER_MICRO,
  NANOS_PER_MILLI,
  NANOS_PER_SECOND,
  parseTimestamp,
} from '../../../core/data/datetime.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { floorDivide } from '../../../core/data/values.js';
import { literal, type Expr } from '../../../spi/expr.js';
import { derivedFunction, scalarFunction, type QueryEnvironment } from '../../definition.js';
import { floorDiv, instantOf, makeTimestamp, microsOf, nanosOf, wallClock } from '../../duckdb/timestamps.js';
import { hostFunction } from '../../host.js';
import { asString, type Matcher } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { keyword, sql, type Sql } from '../../sql.js';
import { memoize } from '../memoize.js';
import { instantAt, instantBy, offsetAt, rulesOf, zoneOrUtc, type ZoneRules } from './zone-rules.js';

const { TIMESTAMP, TIMESTAMP_MICROS } = types;

/** When the statement started, in nanoseconds since 1970. */
export function statementInstant({ settings, startedAt }: QueryEnvironment): bigint {
  const clock = parseTimestamp(settings.text('hive.test.currenttimestamp'));
  if (clock === undefined) return BigInt(Math.floor(startedAt)) * NANOS_PER_MILLI;
  const seconds = Number(floorDivide(clock, NANOS_PER_SECOND));
  return clock + BigInt(instantAt(settings.timeZone, seconds) - seconds) * NANOS_PER_SECOND;
}

/** What clocks in the session's zone showed then. */
function statementClock(environment: QueryEnvironment): bigint {
  const instant = statementInstant(environment);
  const offset = offsetAt(environment.settings.timeZone, Number(floorDivide(instant, NANOS_PER_SECOND)));
  return instant + BigInt(offset) * NANOS_PER_SECOND;
}

export const statementDay = (environment: QueryEnvironment): number =>
  Number(floorDivide(statementClock(environment), NANOS_PER_DAY));

const currentDate = derivedFunction({
  names: ['current_date'],
  usage: '',
  description: "The date in the session's time zone when the statement started.",
  takes: [],
  expand: (_, site) => literal(statementDay(site), types.DATE),
});

const currentTimestamp = derivedFunction({
  names: ['current_timestamp'],
  usage: '',
  description: "The time in the session's time zone when the statement started.",
  takes: [],
  expand: (_, site): Expr => {
    const clock = statementClock(site);
    return literal(clock, clock % NANOS_PER_MICRO === 0n ? TIMESTAMP_MICROS : TIMESTAMP);
  },
});

/** A number counts as it does in a cast. */
const asExactTimestamp: Matcher = {
  expects: 'a timestamp, a date, a string or a number',
  match: (type): HiveType | undefined => {
    if (types.isTimestamp(type)) return { ...type, kind: 'timestamp' };
    if (type.kind === 'date' || type.kind === 'void' || types.isInteger(type)) return TIMESTAMP_MICROS;
    return types.isText(type) || types.isNumeric(type) ? TIMESTAMP : undefined;
  },
};

const rulesNamed = memoize((name: string) => rulesOf(zoneOrUtc(name)));

function zoneShift(
  name: string,
  description: string,
  inEngine: (time: Sql, zone: string) => Sql,
  secondsToAdd: (rules: ZoneRules, seconds: number) => number,
) {
  // For a zone that differs from row to row: the engine fails on a name that it doesn't know.
  const inHost = hostFunction({
    name,
    takes: ['double', 'text'],
    returns: 'integer',
    run: (seconds, zone) => secondsToAdd(rulesNamed(zone), seconds),
  });
  return scalarFunction({
    names: [name],
    usage: 'timestamp, zone',
    description: `${description} The zone is a name or an offset such as \`'GMT+8'\`; an unknown one means UTC.`,
    takes: [asExactTimestamp, asString],
    returns: ([{ type }]) => type,
    duckdb: ([time, zone], { returns }) => {
      const micros = microsOf(time);
      const seconds = sql`CAST(${floorDiv(sql`epoch_us(${micros})`, 1_000_000)} AS DOUBLE)`;
      const shifted =
        typeof zone.constant === 'string'
          ? inEngine(micros, zoneOrUtc(zone.constant))
          : sql`(${micros} + to_seconds(${inHost(seconds, zone)}))`;
      return makeTimestamp(shifted, nanosOf(time), types.isTimestamp(returns) ? returns : TIMESTAMP);
    },
    spark([time, zone], { returns }) {
      if (typeof zone.constant !== 'string' || !types.isTimestamp(returns)) return undefined;
      const shifted = sql`${keyword(name)}(${spark.microsOf(time)}, ${spark.text(zoneOrUtc(zone.constant))})`;
      return spark.makeTimestamp(shifted, spark.nanosOf(time), returns);
    },
  });
}

const toEpochMilli = scalarFunction({
  names: ['to_epoch_milli'],
  usage: 'timestamp',
  description: 'Milliseconds since 1970. A timestamp with no time zone counts as UTC.',
  takes: [
    {
      expects: 'a timestamp',
      match: (type) => (types.isTimestamp(type) ? type : type.kind === 'void' ? TIMESTAMP_MICROS : undefined),
    },
  ],
  returns: types.BIGINT,
  duckdb: ([time]) => floorDiv(sql`epoch_us(${microsOf(time)})`, 1000),
  spark: ([time]) => sql`unix_millis(${spark.microsOf(time)})`,
});

export const instants = [
  currentDate,
  currentTimestamp,
  zoneShift(
    'from_utc_timestamp',
    'What clocks in a zone show at a time in UTC.',
    (time, zone) => wallClock(instantOf(time, 'UTC'), zone),
    (rules, seconds) => rules(seconds),
  ),
  zoneShift(
    'to_utc_timestamp',
    'The time in UTC when clocks in a zone show a timestamp.',
    (time, zone) => wallClock(instantOf(time, zone), 'UTC'),
    (rules, seconds) => instantBy(rules, seconds) - seconds,
  ),
  toEpochMilli,
];
