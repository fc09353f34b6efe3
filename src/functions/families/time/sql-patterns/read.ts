// Reads text in a SQL:2016 pattern.
import { NANOS_PER_SECOND } from '../../../../core/data/datetime.js';
import {
  civilDate,
  dayNumber,
  MONTH_NAMES,
  monthLength,
  SECONDS_PER_DAY,
  WEEKDAY_NAMES,
  weekdayOf,
} from '../calendar.js';
import { SEPARATORS, type FieldToken, type SqlField, type SqlPattern } from './tokens.js';

type Values = Partial<Record<SqlField, number>>;

const LEADING_SEPARATORS = new RegExp(`^${SEPARATORS}`);

const RANGES: Readonly<Partial<Record<SqlField, readonly [number, number]>>> = {
  month: [1, 12],
  day: [1, 31],
  dayOfYear: [1, 366],
  isoWeek: [1, 53],
  weekday: [1, 7],
  hourOfHalfDay: [0, 12],
  hour: [0, 23],
  minute: [0, 59],
  second: [0, 59],
  secondOfDay: [0, SECONDS_PER_DAY - 1],
  zoneHour: [0, 15],
  zoneMinute: [0, 59],
};

/** The digits that are left out are the current year's; RR goes by halves of a century. */
function wholeYear(digits: string, { field, text }: FieldToken, today: number): number {
  const current = civilDate(field === 'isoYear' ? today + 4 - weekdayOf(today) : today).year;
  const year = current - (current % 10 ** digits.length) + Number(digits);
  if (!/^r/i.test(text) || digits.length !== 2) return year;
  return year + 100 * (Number(current % 100 >= 50) - Number(Number(digits) >= 50));
}

/** The field's value, and the length of its text. */
function readField(rest: string, token: FieldToken, isExact: boolean, today: number): [number, number] | undefined {
  const { field, width } = token;
  if (token.isName) {
    const names = (field === 'month' ? MONTH_NAMES : WEEKDAY_NAMES).map((name) => name.slice(0, width).toLowerCase());
    const name = names.find((each) => rest.slice(0, width).toLowerCase().startsWith(each));
    return name === undefined ? undefined : [names.indexOf(name) + 1, name.length];
  }
  const needsWidth = isExact && !token.isBare && field !== 'fraction' && !field.startsWith('zone');
  const form = field === 'halfDay' ? /^()([ap](?:m|\.m\.))/i : field === 'zoneHour' ? /^([+-]?)(\d+)/ : /^()(\d+)/;
  const [, sign = '', run] = form.exec(rest) ?? [];
  const found = field === 'halfDay' ? run : run?.slice(0, width);
  if (found === undefined || (needsWidth && found.length !== width)) return undefined;
  if (field === 'halfDay') return [Number(/^p/i.test(found)), found.length];
  if (field === 'year' || field === 'isoYear') return [wholeYear(found, token, today), found.length];
  const value = Number(field === 'fraction' ? found.padEnd(9, '0') : found);
  const [min, max] = RANGES[field] ?? [0, Infinity];
  const isValid = value >= min && value <= max && !(field === 'hourOfHalfDay' && found === '0');
  return isValid ? [value, sign.length + found.length] : undefined;
}

function readValues(text: string, { tokens, isExact }: SqlPattern, today: number): Values | undefined {
  const values: Values = {};
  let rest = text;
  for (const [i, token] of tokens.entries()) {
    let length = token.text.length;
    if (token.kind === 'field') {
      const found = readField(rest, token, isExact, today);
      if (!found) return undefined;
      [values[token.field], length] = found;
    } else if (token.kind === 'separator') {
      const next = tokens[i + 1];
      const run = LEADING_SEPARATORS.exec(rest)?.[0];
      // A last hyphen is the sign of an offset, unless it is the only separator.
      const found = next?.kind === 'field' && next.field === 'zoneHour' ? run?.replace(/(?<=.)-$/, '') : run;
      if (found === undefined || (isExact && found !== token.text)) return undefined;
      length = found.length;
    } else if (rest.slice(0, length).toLowerCase() !== token.text.toLowerCase()) {
      return undefined;
    }
    rest = rest.slice(length);
  }
  return rest === '' ? values : undefined;
}

const firstIsoMonday = (year: number) => dayNumber(year, 1, 5) - weekdayOf(dayNumber(year, 1, 4));

function dayOf({
  year = 0,
  month = 1,
  day = 1,
  dayOfYear,
  isoYear,
  isoWeek = 1,
  weekday = 1,
}: Values): number | undefined {
  const before = (days: number, limit: number) => (days < limit ? days : undefined);
  if (isoYear !== undefined)
    return before(firstIsoMonday(isoYear) + (isoWeek - 1) * 7 + weekday - 1, firstIsoMonday(isoYear + 1));
  if (dayOfYear !== undefined) return before(dayNumber(year, 1, dayOfYear), dayNumber(year + 1, 1, 1));
  return day <= monthLength(year, month) ? dayNumber(year, month, day) : undefined;
}

/** Nanoseconds since 1970; undefined when the text doesn't fit. As in Hive, an offset is checked and then ignored. */
export function readSqlTimestamp(text: string, pattern: SqlPattern, today: number): bigint | undefined {
  const values = readValues(text, pattern, today);
  const days = values && dayOf(values);
  if (!values || days === undefined) return undefined;
  const { halfDay = 0, hourOfHalfDay = 0, hour = halfDay * 12 + (hourOfHalfDay % 12), minute = 0, second = 0 } = values;
  const { secondOfDay = hour * 3600 + minute * 60 + second, fraction = 0 } = values;
  return BigInt(days * SECONDS_PER_DAY + secondOfDay) * NANOS_PER_SECOND + BigInt(fraction);
}
