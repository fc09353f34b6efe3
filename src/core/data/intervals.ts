import { NANOS_PER_DAY, NANOS_PER_SECOND } from './datetime.js';
import { parseDecimal, powerOfTen } from './decimals.js';
import { INTERVAL_DAY_TIME, INTERVAL_YEAR_MONTH, type HiveType } from './types.js';
import { integerValue } from './values.js';

/** The months, or the nanoseconds, in one of each unit. */
export const UNIT_SIZES = {
  YEAR: 12n,
  MONTH: 1n,
  WEEK: 7n * NANOS_PER_DAY,
  DAY: NANOS_PER_DAY,
  HOUR: 3600n * NANOS_PER_SECOND,
  MINUTE: 60n * NANOS_PER_SECOND,
  SECOND: NANOS_PER_SECOND,
} as const;

export type IntervalUnit = keyof typeof UNIT_SIZES;
export type IntervalQualifier = IntervalUnit | 'YEAR TO MONTH' | 'DAY TO SECOND';

export const isIntervalUnit = (word: string): word is IntervalUnit => Object.hasOwn(UNIT_SIZES, word);

export const intervalType = (qualifier: string): HiveType =>
  /^(YEAR|MONTH)/.test(qualifier) ? INTERVAL_YEAR_MONTH : INTERVAL_DAY_TIME;

const fitsInt = (count: bigint) => integerValue(count, 'int') !== undefined;

function parseYearMonth(text: string): bigint | undefined {
  const [, sign, years, months = ''] = /^([+-]?)(\d+)-(\d+)$/.exec(text) ?? [];
  if (years === undefined || Number(months) > 11) return undefined;
  return (BigInt(years) * 12n + BigInt(months)) * (sign === '-' ? -1n : 1n);
}

function parseDayTime(text: string): bigint | undefined {
  const [, sign, days, hours = '', minutes = '', seconds = '', fraction = ''] =
    /^([+-]?)(\d+) (\d+):(\d+):(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (days === undefined || !fitsInt(BigInt(days))) return undefined;
  if (Number(hours) > 23 || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  const whole = ((BigInt(days) * 24n + BigInt(hours)) * 60n + BigInt(minutes)) * 60n + BigInt(seconds);
  return (whole * NANOS_PER_SECOND + BigInt(fraction.padEnd(9, '0').slice(0, 9))) * (sign === '-' ? -1n : 1n);
}

/** Only a count of seconds may have a fraction. */
function parseCount(text: string, unit: IntervalUnit): bigint | undefined {
  const count = unit === 'SECOND' || /^[+-]?\d+$/.test(text) ? parseDecimal(text) : undefined;
  if (!count || !fitsInt(count.unscaled / powerOfTen(count.scale))) return undefined;
  return (count.unscaled * UNIT_SIZES[unit]) / powerOfTen(count.scale);
}

/** The value of `INTERVAL 'text' qualifier`: a number of months, or a bigint of nanoseconds. */
export function parseInterval(text: string, qualifier: IntervalQualifier): number | bigint | undefined {
  const size = isIntervalUnit(qualifier)
    ? parseCount(text, qualifier)
    : (qualifier === 'YEAR TO MONTH' ? parseYearMonth : parseDayTime)(text.trim());
  return size !== undefined && intervalType(qualifier) === INTERVAL_YEAR_MONTH ? integerValue(size, 'int') : size;
}
