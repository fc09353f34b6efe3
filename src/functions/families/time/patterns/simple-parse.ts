// Reads text as SimpleDateFormat does: numbers of any width that carry over, and anything after the last field.
import { dayNumber, modulo, SECONDS_PER_DAY, sundayOf, weekdayOf, type Field } from '../calendar.js';
import { zoneAtStart } from '../zone-names.js';
import { instantAt, isBeforeLegacyRules, offsetAt, RECENT_YEAR, standardOffset } from '../zone-rules.js';
import { NAMES, type Element, type NumberElement, type OffsetElement } from './elements.js';
import { offsetAtStart } from './scan.js';

type Fields = Partial<Record<Field, number>>;

const ANY_OFFSET: readonly OffsetElement[] = [
  { kind: 'offset', layout: 'HHMM', prefix: '' },
  { kind: 'offset', layout: 'H:mm:ss', prefix: 'GMT', zero: 'GMT' },
];

interface State {
  readonly fields: Fields;
  offset?: number;
  hasShortYear?: boolean;
}

/** Each of these gives the length of the text that it read, or undefined. */
function readNumber(
  text: string,
  { field, width }: NumberElement,
  isAbutted: boolean,
  state: State,
): number | undefined {
  if (isAbutted && text.length < width) return undefined;
  const digits = /^-?\d+/.exec(isAbutted ? text.slice(0, width) : text)?.[0];
  if (digits === undefined) return undefined;
  // Java keeps the low 32 bits.
  state.fields[field] = Number(digits) | 0;
  if (field === 'yearOfEra' || field === 'weekYear') state.hasShortYear = width <= 2 && /^\d\d$/.test(digits);
  return digits.length;
}

function readZone(text: string, element: Element, zone: string, state: State): number | undefined {
  const isIso = element.kind === 'offset' && element.zero === 'Z';
  const found = (isIso ? [element] : ANY_OFFSET).map((form) => offsetAtStart(text, form)).find((each) => each);
  const named = found || isIso ? undefined : (zoneAtStart(text, 'full', zone) ?? zoneAtStart(text, 'short', zone));
  state.offset = found?.[0] ?? named?.offset;
  return state.offset === undefined ? undefined : (found?.[1] ?? named?.length);
}

function readField(
  text: string,
  element: Element,
  next: Element | undefined,
  zone: string,
  state: State,
): number | undefined {
  if (element.kind === 'number') return readNumber(text, element, next?.kind === 'number', state);
  if (element.kind !== 'name') return readZone(text, element, zone, state);
  const { first, full, short } = NAMES[element.field];
  const names = element.field === 'era' ? short : [...full, ...short];
  const index = names.findIndex((name) => text.slice(0, name.length).toLowerCase() === name.toLowerCase());
  state.fields[element.field] = first + (index % short.length);
  return names[index]?.length;
}

function dayOf(fields: Fields, century: number): number {
  const {
    era = 1,
    yearOfEra = 1970,
    month = 1,
    day,
    dayOfYear,
    weekYear,
    week,
    weekOfMonth,
    weekday,
    alignedWeek,
  } = fields;
  const year = era === 1 ? yearOfEra + century : 1 - yearOfEra - century;
  const inWeek = (first: number, nth: number) => sundayOf(first) + (nth - 1) * 7 + ((weekday ?? 7) % 7);
  if (weekYear !== undefined) return inWeek(dayNumber(weekYear + century, 1, 1, 'hybrid'), week ?? 1);
  if (day !== undefined) return dayNumber(year, month, day, 'hybrid');
  if (dayOfYear !== undefined) return dayNumber(year, 1, 1, 'hybrid') + dayOfYear - 1;
  if (week !== undefined) return inWeek(dayNumber(year, 1, 1, 'hybrid'), week);
  const first = dayNumber(year, month, 1, 'hybrid');
  if (weekOfMonth !== undefined) return inWeek(first, weekOfMonth);
  if (weekday === undefined && alignedWeek === undefined) return first;
  return first + modulo((weekday ?? 7) - weekdayOf(first), 7) + ((alignedWeek ?? 1) - 1) * 7;
}

function secondOf(fields: Fields): number {
  const { hour, clockHour, hourOfHalfDay = 0, clockHourOfHalfDay = hourOfHalfDay, halfDay = 0 } = fields;
  const { minute = 0, second = 0, milli = 0 } = fields;
  const ofHalfDay = fields.clockHourOfHalfDay === 12 ? 0 : clockHourOfHalfDay;
  const hours = hour ?? (clockHour === 24 ? 0 : clockHour) ?? halfDay * 12 + ofHalfDay;
  return hours * 3600 + minute * 60 + second + Math.floor(milli / 1000);
}

/** Seconds since 1970. A year of two digits falls in the century that began 80 years before `now`. */
export function parseSimple(text: string, elements: readonly Element[], zone: string, now: Date): number | undefined {
  const state: State = { fields: {} };
  let rest = text;
  for (const [i, element] of elements.entries()) {
    if (element.kind === 'number') rest = rest.replace(/^[ \t]+/, '');
    const length =
      element.kind !== 'literal'
        ? readField(rest, element, elements[i + 1], zone, state)
        : rest.startsWith(element.text)
          ? element.text.length
          : undefined;
    if (length === undefined) return undefined;
    rest = rest.slice(length);
  }
  const firstYear = now.getUTCFullYear() - 80;
  const century = state.hasShortYear ? firstYear - (firstYear % 100) : 0;
  const isTooEarly =
    state.hasShortYear && dayOf(state.fields, century) < dayNumber(firstYear, now.getUTCMonth() + 1, now.getUTCDate());
  const clock = dayOf(state.fields, isTooEarly ? century + 100 : century) * SECONDS_PER_DAY + secondOf(state.fields);
  if (state.offset !== undefined) return clock - state.offset;
  if (isBeforeLegacyRules(clock)) return clock - standardOffset(zone, RECENT_YEAR);
  // Of a time that clocks show twice, this calendar takes the later.
  const later = clock - offsetAt(zone, clock + SECONDS_PER_DAY);
  return later + offsetAt(zone, later) === clock ? later : instantAt(zone, clock);
}
