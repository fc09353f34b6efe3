// Prints an instant in a Java pattern.
import { at } from '../../../../core/lists.js';
import { clockAt, dateFields, timeFields, type Field } from '../calendar.js';
import { zoneName } from '../zone-names.js';
import { isBeforeLegacyRules, offsetAt, RECENT_YEAR, standardOffset } from '../zone-rules.js';
import { NAMES, PatternError, type Element, type NumberElement, type OffsetElement } from './elements.js';

interface Moment {
  readonly instant: number;
  readonly zone: string;
  readonly offset: number;
  readonly fields: Readonly<Record<Field, number>>;
}

const digits = (value: number, width: number) => String(Math.abs(value)).padStart(width, '0');

function printNumber(value: number, { width, form }: NumberElement): string {
  if (form === 'fraction') return digits(value, 9).slice(0, width);
  if (form === 'short-year') return digits(value % 100, 2);
  const shown = digits(value, width);
  return (value < 0 ? '-' : form === 'signed' && shown.length > width ? '+' : '') + shown;
}

function printOffset(offset: number, { layout, prefix, zero }: OffsetElement): string {
  if (offset === 0 && zero !== undefined) return zero;
  const size = Math.abs(offset);
  const [hours, minutes, seconds] = [Math.floor(size / 3600), Math.floor(size / 60) % 60, size % 60];
  const hasSeconds = layout.includes('ss') && seconds > 0;
  const hasMinutes = layout.includes('MM') || (layout.includes('mm') && minutes > 0) || hasSeconds;
  const parts = [digits(hours, layout.startsWith('HH') ? 2 : 1)];
  if (hasMinutes) parts.push(digits(minutes, 2));
  if (hasSeconds) parts.push(digits(seconds, 2));
  return prefix + (offset < 0 ? '-' : '+') + parts.join(layout.includes(':') ? ':' : '');
}

function printElement(element: Element, moment: Moment): string {
  switch (element.kind) {
    case 'literal':
      return element.text;
    case 'number':
      return printNumber(moment.fields[element.field], element);
    case 'name':
      return at(NAMES[element.field][element.length], moment.fields[element.field] - NAMES[element.field].first);
    case 'offset':
      return printOffset(moment.offset, element);
    case 'zone':
      return element.form === 'id' ? moment.zone : zoneName(moment.zone, moment.instant, element.form);
    case 'optional':
      return printAll(element.elements, moment);
    case 'padded': {
      const shown = printElement(element.element, moment);
      if (shown.length > element.width)
        throw new PatternError(`'${shown}' is wider than its padding in the date pattern`);
      return shown.padStart(element.width);
    }
  }
}

const printAll = (elements: readonly Element[], moment: Moment) =>
  elements.reduce((shown, element) => shown + printElement(element, moment), '');

/** `instant` is in seconds since 1970. */
export function print(
  elements: readonly Element[],
  instant: number,
  nano: number,
  zone: string,
  dialect: string,
): string {
  const isLegacy = dialect === 'SIMPLE';
  const offset = isLegacy && isBeforeLegacyRules(instant) ? standardOffset(zone, RECENT_YEAR) : offsetAt(zone, instant);
  const clock = clockAt(instant + offset, nano);
  const fields = Object.assign(dateFields(clock.days, isLegacy ? 'hybrid' : 'proleptic'), timeFields(clock));
  // The old formatter names a bare offset GMT+03:00.
  return printAll(elements, {
    instant,
    zone: isLegacy ? zone.replace(/^(UTC?)?(?=[+-])/, 'GMT') : zone,
    offset,
    fields,
  });
}
