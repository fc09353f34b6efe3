// The calendar, for the functions that the host computes. Unlike JavaScript's Date, it has no last year.

export const SECONDS_PER_DAY = 86_400;

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAY_NAMES = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');

/** `hybrid` is Java's old calendar: Julian until 4 October 1582, and Gregorian from the next day, the 15th. */
export type Calendar = 'proleptic' | 'hybrid';

/** 15 October 1582, in days since 1970. */
export const FIRST_GREGORIAN_DAY = -141_427;

export const modulo = (value: number, divisor: number): number => value - Math.floor(value / divisor) * divisor;

/** Days since 1970. A month or a day that is out of range carries over. */
export function dayNumber(year: number, month: number, day: number, calendar: Calendar = 'proleptic'): number {
  // Years that start in March have their leap day last.
  const years = year + Math.floor((month - 3) / 12);
  const julian =
    years * 365 + Math.floor(years / 4) + Math.floor((modulo(month - 3, 12) * 153 + 2) / 5) + day - 719_471;
  const gregorian = julian + 2 - Math.floor(years / 100) + Math.floor(years / 400);
  return calendar === 'hybrid' && gregorian < FIRST_GREGORIAN_DAY ? julian : gregorian;
}

export const monthLength = (year: number, month: number): number =>
  dayNumber(year, month + 1, 1) - dayNumber(year, month, 1);

export function civilDate(days: number, calendar: Calendar = 'proleptic') {
  const isJulian = calendar === 'hybrid' && days < FIRST_GREGORIAN_DAY;
  const rules = isJulian ? 'hybrid' : 'proleptic';
  // An estimate that is never too early, then corrected.
  let months = Math.floor((days * 12) / (isJulian ? 365.25 : 365.2425)) + 1;
  while (dayNumber(1970, months + 1, 1, rules) > days) months--;
  const day = days - dayNumber(1970, months + 1, 1, rules) + 1;
  return { year: 1970 + Math.floor(months / 12), month: modulo(months, 12) + 1, day };
}

/** 1 for Monday to 7 for Sunday. */
export const weekdayOf = (days: number): number => modulo(days + 3, 7) + 1;

/** The first day of the week, which is Sunday for Java's patterns as it is in the United States. */
export const sundayOf = (days: number): number => days - (weekdayOf(days) % 7);

/** What a clock shows: days since 1970, the second of that day, and the nanosecond of that second. */
export interface Clock {
  readonly days: number;
  readonly second: number;
  readonly nano: number;
}

export const clockAt = (seconds: number, nano = 0): Clock => ({
  days: Math.floor(seconds / SECONDS_PER_DAY),
  second: modulo(seconds, SECONDS_PER_DAY),
  nano,
});

export function dateFields(days: number, calendar: Calendar = 'proleptic') {
  const { year, month, day } = civilDate(days, calendar);
  const sunday = sundayOf(days);
  const weekYear = sunday + 6 >= dayNumber(year + 1, 1, 1, calendar) ? year + 1 : year;
  return {
    era: Number(year > 0),
    year,
    yearOfEra: year > 0 ? year : 1 - year,
    quarter: Math.ceil(month / 3),
    month,
    day,
    dayOfYear: days - dayNumber(year, 1, 1, calendar) + 1,
    weekYear,
    week: (sunday - sundayOf(dayNumber(weekYear, 1, 1, calendar))) / 7 + 1,
    weekOfMonth: (sunday - sundayOf(days - day + 1)) / 7 + 1,
    weekday: weekdayOf(days),
    weekdayFromSunday: days - sunday + 1,
    alignedWeek: Math.ceil(day / 7),
    alignedWeekday: ((day - 1) % 7) + 1,
  };
}

export function timeFields({ second, nano }: Clock) {
  const hour = Math.floor(second / 3600);
  const milli = Math.floor(nano / 1e6);
  return {
    halfDay: Math.floor(hour / 12),
    hour,
    clockHour: hour || 24,
    hourOfHalfDay: hour % 12,
    clockHourOfHalfDay: hour % 12 || 12,
    minute: Math.floor(second / 60) % 60,
    second: second % 60,
    milli,
    nano,
    milliOfDay: second * 1000 + milli,
    nanoOfDay: second * 1e9 + nano,
  };
}

export type TimeField = keyof ReturnType<typeof timeFields>;
export type Field = keyof ReturnType<typeof dateFields> | TimeField;
