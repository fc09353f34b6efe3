// Makes a date and a time of scanned fields, as DateTimeFormatter does.
import { clockAt, dateFields, dayNumber, monthLength, SECONDS_PER_DAY, sundayOf, timeFields } from '../calendar.js';
import type { Field } from '../calendar.js';
import type { ResolverStyle } from './elements.js';
import { assign, type Fields } from './scan.js';

export interface Resolved {
  /** Days since 1970, when the fields name a day. */
  readonly days?: number;
  /** Seconds since midnight of `days`, when the fields name a time. */
  readonly second?: number;
  /** The fields that went into neither, and the nanoseconds. */
  readonly fields: Fields;
}

const LAST_YEAR = 200_000_000;

const RANGES: Readonly<Partial<Record<Field, readonly [number, number]>>> = {
  yearOfEra: [1, LAST_YEAR],
  month: [1, 12],
  day: [1, 31],
  dayOfYear: [1, 366],
  week: [1, 53],
  weekOfMonth: [0, 6],
  hour: [0, 23],
  clockHour: [1, 24],
  hourOfHalfDay: [0, 11],
  clockHourOfHalfDay: [1, 12],
  minute: [0, 59],
  second: [0, 59],
  milliOfDay: [0, SECONDS_PER_DAY * 1e3 - 1],
  nanoOfDay: [0, SECONDS_PER_DAY * 1e9 - 1],
};

class Mismatch extends Error {}
// One instance, since a stack trace per row would cost more than the parsing.
const MISMATCH = new Mismatch();

function check(holds: boolean): void {
  if (!holds) throw MISMATCH;
}

/** Hands out each field once, so that those left over can be checked against the result. */
class FieldSet {
  constructor(
    readonly values: Fields,
    readonly style: ResolverStyle,
  ) {}

  has(...fields: Field[]): boolean {
    return fields.every((field) => this.values.has(field));
  }

  /** Zero when absent. `smartExtra` is a value out of range that the SMART style takes. */
  take(field: Field, smartExtra?: number): number {
    const value = this.values.get(field);
    if (value === undefined) return 0;
    const [min, max] = RANGES[field] ?? [-Infinity, Infinity];
    check(
      this.style === 'LENIENT' || (value >= min && value <= max) || (this.style === 'SMART' && value === smartExtra),
    );
    this.values.delete(field);
    return value;
  }

  put(field: Field, value: number): void {
    check(assign(this.values, field, value));
  }

  checkAgainst(actual: Partial<Record<Field, number>>): void {
    for (const [field, value] of this.values) check((actual[field] ?? value) === value);
  }
}

function resolveDate(set: FieldSet): number | undefined {
  const { style } = set;
  // The strict style does not assume an era.
  if (set.has('yearOfEra') && (set.has('era') || (style !== 'STRICT' && !set.has('year')))) {
    const isCommonEra = !set.has('era') || set.take('era') === 1;
    set.put('year', isCommonEra ? set.take('yearOfEra') : 1 - set.take('yearOfEra'));
  }
  if (set.has('weekdayFromSunday')) {
    const fromSunday = set.take('weekdayFromSunday');
    check(fromSunday >= 1 && fromSunday <= 7);
    set.put('weekday', fromSunday - 1 || 7);
  }
  if (set.has('weekYear', 'week', 'weekday')) {
    const [year, week] = [set.take('weekYear'), set.take('week')];
    const first = sundayOf(dayNumber(year, 1, 1));
    const weeks = (sundayOf(dayNumber(year + 1, 1, 1)) - first) / 7;
    check(style !== 'STRICT' || week <= weeks);
    return first + ((style === 'LENIENT' ? week : Math.min(week, weeks)) - 1) * 7 + (set.take('weekday') % 7);
  }
  if (set.has('year', 'month', 'weekOfMonth', 'weekday')) {
    const [year, month] = [set.take('year'), set.take('month')];
    const days = sundayOf(dayNumber(year, month, 1)) + (set.take('weekOfMonth') - 1) * 7 + (set.take('weekday') % 7);
    check(style !== 'STRICT' || dateFields(days).month === month);
    return days;
  }
  if (set.has('year', 'month', 'day')) {
    const [year, month, day] = [set.take('year'), set.take('month'), set.take('day')];
    check(style !== 'STRICT' || day <= monthLength(year, month));
    return dayNumber(year, month, style === 'LENIENT' ? day : Math.min(day, monthLength(year, month)));
  }
  if (!set.has('year', 'dayOfYear')) return undefined;
  const year = set.take('year');
  const days = dayNumber(year, 1, set.take('dayOfYear'));
  check(style === 'LENIENT' || days < dayNumber(year + 1, 1, 1));
  return days;
}

function resolveTime(set: FieldSet): number | undefined {
  const wrapped = (value: number, last: number) => (value === last ? 0 : value);
  if (set.has('clockHour')) set.put('hour', wrapped(set.take('clockHour', 0), 24));
  if (set.has('clockHourOfHalfDay')) set.put('hourOfHalfDay', wrapped(set.take('clockHourOfHalfDay', 0), 12));
  if (set.has('halfDay', 'hourOfHalfDay')) set.put('hour', set.take('halfDay') * 12 + set.take('hourOfHalfDay'));
  for (const [field, perSecond] of [
    ['nanoOfDay', 1e9],
    ['milliOfDay', 1e3],
  ] as const) {
    if (!set.has(field)) continue;
    const count = set.take(field);
    const seconds = Math.floor(count / perSecond);
    set.put('hour', Math.floor(seconds / 3600));
    set.put('minute', Math.floor(seconds / 60) % 60);
    set.put('second', seconds % 60);
    set.put('nano', (count % perSecond) * (1e9 / perSecond));
  }
  const hasGap = (set.has('second') && !set.has('minute')) || (set.has('nano') && !set.has('second'));
  if (!set.has('hour') || hasGap) return undefined;
  const nano = set.values.get('nano') ?? 0;
  check(nano >= 0 && nano < 1e9);
  const withinHour = set.take('minute') * 60 + set.take('second');
  return set.take('hour', withinHour + nano === 0 ? 24 : undefined) * 3600 + withinHour;
}

/** Undefined when a field is out of range, or contradicts another. */
export function resolve(scanned: Fields, style: ResolverStyle): Resolved | undefined {
  const set = new FieldSet(new Map(scanned), style);
  try {
    const [days, second] = [resolveDate(set), resolveTime(set)];
    check(Math.abs(days ?? 0) <= LAST_YEAR * 366);
    const isAnyLeft = set.values.size > 0;
    if (isAnyLeft && days !== undefined) set.checkAgainst(dateFields(days));
    if (isAnyLeft && second !== undefined) set.checkAgainst(timeFields(clockAt(second, set.values.get('nano'))));
    return { days, second, fields: set.values };
  } catch (error) {
    if (error === MISMATCH) return undefined;
    throw error;
  }
}
