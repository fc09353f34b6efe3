// Reads text as DateTimeFormatter does, into the fields that it names.
import type { Field } from '../calendar.js';
import { zoneAtStart } from '../zone-names.js';
import { NAMES, type Element, type NumberElement, type OffsetElement } from './elements.js';

export type Fields = Map<Field, number>;

export interface Scanned {
  readonly fields: Fields;
  readonly offset?: number;
  readonly zone?: string;
}

interface State {
  rest: string;
  fields: Fields;
  offset?: number;
  zone?: string;
}

const MOST_DIGITS = 15;

const startsWith = (whole: string, start: string, mindsCase: boolean) =>
  mindsCase ? whole.startsWith(start) : whole.slice(0, start.length).toLowerCase() === start.toLowerCase();

/** False when the field has another value already. */
export function assign(fields: Fields, field: Field, value: number): boolean {
  if (!fields.has(field)) fields.set(field, value);
  return fields.get(field) === value;
}

const hasFixedWidth = ({ form }: NumberElement) => form !== 'free' && form !== 'signed';

/** In `yyyyMMdd`, the year leaves four digits to the fields after it. */
function reservedDigits(following: readonly Element[]): number {
  let digits = 0;
  for (const element of following) {
    if (element.kind !== 'number') break;
    if (!hasFixedWidth(element)) return 0;
    digits += element.width;
  }
  return digits;
}

function scanNumber(element: NumberElement, following: readonly Element[], state: State): boolean {
  const { field, width, form } = element;
  const [, sign = '', run = ''] = /^([+-]?)(\d*)/.exec(state.rest) ?? [];
  const isFixed = hasFixedWidth(element);
  const length = isFixed ? width : Math.max(width, run.length - reservedDigits(following));
  const size = Number(run.slice(0, length));
  if (run.length < length || size >= 10 ** MOST_DIGITS) return false;
  const needsPlus = form === 'signed' && length > width;
  if (sign === '-' ? isFixed || size === 0 : (sign === '+') !== needsPlus) return false;
  state.rest = state.rest.slice(sign.length + length);
  const value = form === 'fraction' ? size * 10 ** (9 - width) : form === 'short-year' ? 2000 + size : size;
  return assign(state.fields, field, sign === '-' ? -value : value);
}

const OFFSET_LAYOUTS: Readonly<Record<OffsetElement['layout'], RegExp>> = {
  HH: /^([+-])(\d\d)/,
  HHmm: /^([+-])(\d\d)([0-5]\d)?/,
  HHMM: /^([+-])(\d\d)([0-5]\d)/,
  'HH:MM': /^([+-])(\d\d):([0-5]\d)/,
  HHMMss: /^([+-])(\d\d)([0-5]\d)([0-5]\d)?/,
  'HH:MM:ss': /^([+-])(\d\d):([0-5]\d)(?::([0-5]\d))?/,
  'H:mm:ss': /^([+-])(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)?/,
};

/** The offset that `text` starts with, in seconds, and the length of its text. */
export function offsetAtStart(text: string, { layout, prefix, zero }: OffsetElement): [number, number] | undefined {
  const match = startsWith(text, prefix, false) ? OFFSET_LAYOUTS[layout].exec(text.slice(prefix.length)) : null;
  if (!match) return zero !== undefined && startsWith(text, zero, false) ? [0, zero.length] : undefined;
  const [whole, sign, hours, minutes = 0, seconds = 0] = match;
  const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return Number(hours) < 24 ? [sign === '-' ? -size : size, prefix.length + whole.length] : undefined;
}

function scanElement(element: Element, following: readonly Element[], state: State, options: ScanOptions): boolean {
  const take = (length: number) => {
    state.rest = state.rest.slice(length);
    return true;
  };
  switch (element.kind) {
    case 'literal':
      return startsWith(state.rest, element.text, options.mindsCase) && take(element.text.length);
    case 'number':
      return scanNumber(element, following, state);
    case 'name': {
      const { first, [element.length]: names } = NAMES[element.field];
      const name = names.findLast((each) => startsWith(state.rest, each, options.mindsCase));
      return (
        name !== undefined && assign(state.fields, element.field, first + names.lastIndexOf(name)) && take(name.length)
      );
    }
    case 'offset': {
      const [offset, length = 0] = offsetAtStart(state.rest, element) ?? [];
      state.offset = offset;
      return offset !== undefined && Math.abs(offset) <= 18 * 3600 && take(length);
    }
    case 'zone': {
      const found = zoneAtStart(state.rest, element.form, options.zone);
      state.zone = found?.zone;
      return found !== undefined && take(found.length);
    }
    case 'optional': {
      const attempt = { ...state, fields: new Map(state.fields) };
      if (scanAll(element.elements, attempt, options)) Object.assign(state, attempt);
      return true;
    }
    case 'padded': {
      const { rest } = state;
      state.rest = rest.slice(0, element.width).replace(/^ +/, '');
      const fits =
        rest.length >= element.width && scanElement(element.element, [], state, options) && state.rest === '';
      state.rest = rest.slice(element.width);
      return fits;
    }
  }
}

const scanAll = (elements: readonly Element[], state: State, options: ScanOptions) =>
  elements.every((element, i) => {
    const mayReserve = element.kind === 'number' && elements[i + 1]?.kind === 'number';
    return scanElement(element, mayReserve ? elements.slice(i + 1) : [], state, options);
  });

export interface ScanOptions {
  readonly mindsCase: boolean;
  /** The session's zone, whose names come before those of others. */
  readonly zone: string;
}

/** Undefined unless the whole text fits the pattern. */
export function scan(text: string, elements: readonly Element[], options: ScanOptions): Scanned | undefined {
  const state: State = { rest: text, fields: new Map() };
  return scanAll(elements, state, options) && state.rest === '' ? state : undefined;
}
