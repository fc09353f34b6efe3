// Reads a pattern of Java's DateTimeFormatter or SimpleDateFormat.
import type { Settings } from '../../../../core/settings/settings.js';
import { memoize } from '../../memoize.js';
import { MONTH_NAMES, WEEKDAY_NAMES, type Field } from '../calendar.js';

export type ResolverStyle = 'SMART' | 'STRICT' | 'LENIENT';

/** DateTimeFormatter with one of its resolver styles, or SimpleDateFormat with its own calendar or the proleptic one. */
export type Dialect = ResolverStyle | 'SIMPLE' | 'SIMPLE_PROLEPTIC';

export const isSimple = (dialect: string): boolean => dialect.startsWith('SIMPLE');

export function dialectOf(settings: Settings): Dialect {
  if (settings.text('hive.datetime.formatter').toUpperCase() === 'SIMPLE') return 'SIMPLE';
  const style = settings.text('hive.datetime.formatter.resolver.style').toUpperCase();
  return style === 'STRICT' || style === 'LENIENT' ? style : 'SMART';
}

export interface NumberElement {
  readonly kind: 'number';
  readonly field: Field;
  /** The fewest digits; zeros fill up. */
  readonly width: number;
  /**
   * - `free`: as many digits as it takes.
   * - `fixed`: exactly `width` digits.
   * - `signed`: a plus sign marks a number of more than `width` digits.
   * - `short-year`: the last two digits.
   * - `fraction`: the first `width` of nine digits.
   */
  readonly form: 'free' | 'fixed' | 'signed' | 'short-year' | 'fraction';
}

export interface NameElement {
  readonly kind: 'name';
  readonly field: NamedField;
  readonly length: 'short' | 'full' | 'narrow';
}

export interface OffsetElement {
  readonly kind: 'offset';
  /** A part in lower case is left out when it is zero. */
  readonly layout: 'HH' | 'HHmm' | 'HHMM' | 'HH:MM' | 'HHMMss' | 'HH:MM:ss' | 'H:mm:ss';
  readonly prefix: '' | 'GMT';
  /** What stands for UTC, when not the digits. */
  readonly zero?: string;
}

export type Element =
  | NumberElement
  | NameElement
  | OffsetElement
  | { readonly kind: 'literal'; readonly text: string }
  | { readonly kind: 'zone'; readonly form: 'id' | 'short' | 'full' }
  | { readonly kind: 'optional'; readonly elements: readonly Element[] }
  | { readonly kind: 'padded'; readonly width: number; readonly element: Element };

export class PatternError extends Error {}

const namesOf = (full: readonly string[], first: number) => ({
  first,
  full,
  short: full.map((name) => name.slice(0, 3)),
  narrow: full.map((name) => name.charAt(0)),
});

/** The names of each field's values, and the value that the first one has. */
export const NAMES = {
  month: namesOf(MONTH_NAMES, 1),
  weekday: namesOf(WEEKDAY_NAMES, 1),
  halfDay: namesOf(['AM', 'PM'], 0),
  era: { ...namesOf(['Before Christ', 'Anno Domini'], 0), short: ['BC', 'AD'] },
  quarter: {
    ...namesOf(
      ['1st', '2nd', '3rd', '4th'].map((nth) => `${nth} quarter`),
      1,
    ),
    short: ['Q1', 'Q2', 'Q3', 'Q4'],
  },
};
type NamedField = keyof typeof NAMES;

/** What a run of one letter means; undefined when it is too long. */
type Letter = (count: number) => Element | undefined;

const number = (field: Field, width: number, form: NumberElement['form'] = 'free'): Element => ({
  kind: 'number',
  field,
  width,
  form,
});
const name = (field: NamedField, length: NameElement['length']): Element => ({ kind: 'name', field, length });
const offset = (layout: OffsetElement['layout'], zero?: string, prefix: '' | 'GMT' = ''): Element => ({
  kind: 'offset',
  layout,
  zero,
  prefix,
});
const byCount =
  (...elements: (Element | undefined)[]): Letter =>
  (count) =>
    elements[count - 1];

const free =
  (field: Field): Letter =>
  (count) =>
    number(field, count);
const upToTwo = (field: Field) => [number(field, 1), number(field, 2, 'fixed')];
const threeToFive = (field: NamedField) => [name(field, 'short'), name(field, 'full'), name(field, 'narrow')];
const named = (field: NamedField) => byCount(name(field, 'short'), name(field, 'short'), ...threeToFive(field));
const numberedOrNamed = (field: NamedField) => byCount(...upToTwo(field), ...threeToFive(field));
const year =
  (field: Field): Letter =>
  (count) =>
    count > 19 ? undefined : number(field, count, count === 2 ? 'short-year' : count < 4 ? 'free' : 'signed');
const offsets = (zero?: string) =>
  byCount(...(['HHmm', 'HHMM', 'HH:MM', 'HHMMss', 'HH:MM:ss'] as const).map((layout) => offset(layout, zero)));
const LONG_GMT = offset('HH:MM:ss', 'GMT', 'GMT');

const CLOCK_FIELDS: Readonly<Record<string, Field>> = {
  d: 'day',
  H: 'hour',
  k: 'clockHour',
  K: 'hourOfHalfDay',
  h: 'clockHourOfHalfDay',
  m: 'minute',
  s: 'second',
  w: 'week',
};
const clockLetters = (letter: (field: Field) => Letter) =>
  Object.fromEntries(Object.entries(CLOCK_FIELDS).map(([symbol, field]) => [symbol, letter(field)]));

const FORMATTER_LETTERS: Readonly<Record<string, Letter>> = {
  ...clockLetters((field) => byCount(...upToTwo(field))),
  G: named('era'),
  u: year('year'),
  y: year('yearOfEra'),
  Y: year('weekYear'),
  Q: numberedOrNamed('quarter'),
  q: numberedOrNamed('quarter'),
  M: numberedOrNamed('month'),
  L: numberedOrNamed('month'),
  D: byCount(number('dayOfYear', 1), number('dayOfYear', 2), number('dayOfYear', 3, 'fixed')),
  W: byCount(number('weekOfMonth', 1)),
  F: byCount(number('alignedWeekday', 1)),
  E: named('weekday'),
  e: byCount(
    number('weekdayFromSunday', 1, 'fixed'),
    number('weekdayFromSunday', 2, 'fixed'),
    ...threeToFive('weekday'),
  ),
  c: byCount(number('weekdayFromSunday', 1, 'fixed'), undefined, ...threeToFive('weekday')),
  a: byCount(name('halfDay', 'short')),
  S: (count) => (count > 9 ? undefined : number('nano', count, 'fraction')),
  A: free('milliOfDay'),
  n: free('nano'),
  N: free('nanoOfDay'),
  V: byCount(undefined, { kind: 'zone', form: 'id' }),
  z: (count) => (count > 4 ? undefined : { kind: 'zone', form: count < 4 ? 'short' : 'full' }),
  O: byCount(offset('H:mm:ss', 'GMT', 'GMT'), undefined, undefined, LONG_GMT),
  X: offsets('Z'),
  x: offsets(),
  Z: byCount(offset('HHMM'), offset('HHMM'), offset('HHMM'), LONG_GMT, offset('HH:MM:ss', 'Z')),
};

const simpleYear =
  (field: Field): Letter =>
  (count) =>
    number(field, count, count === 2 ? 'short-year' : 'free');
const simpleMonth: Letter = (count) =>
  count < 3 ? number('month', count) : name('month', count === 3 ? 'short' : 'full');

const SIMPLE_LETTERS: Readonly<Record<string, Letter>> = {
  ...clockLetters(free),
  G: () => name('era', 'short'),
  y: simpleYear('yearOfEra'),
  Y: simpleYear('weekYear'),
  M: simpleMonth,
  L: simpleMonth,
  D: free('dayOfYear'),
  W: free('weekOfMonth'),
  F: free('alignedWeek'),
  E: (count) => name('weekday', count < 4 ? 'short' : 'full'),
  u: free('weekday'),
  a: () => name('halfDay', 'short'),
  S: free('milli'),
  z: (count) => ({ kind: 'zone', form: count < 4 ? 'short' : 'full' }),
  Z: () => offset('HHMM'),
  X: byCount(offset('HH', 'Z'), offset('HHMM', 'Z'), offset('HH:MM', 'Z')),
};

const LONGEST_PATTERN = 1000;
const TOKEN = /'((?:[^']|'')*)'|([A-Za-z])\2*|[^]/g;

function compile(pattern: string, simple: boolean): Element[] {
  const fail = (reason: string) => new PatternError(`Invalid date pattern '${pattern.slice(0, 100)}': ${reason}`);
  if (pattern.length > LONGEST_PATTERN) throw fail(`it is longer than ${LONGEST_PATTERN} characters`);
  const root: Element[] = [];
  const enclosing: Element[][] = [];
  let current = root;
  let padding = 0;
  for (const [token, quoted, symbol] of pattern.matchAll(TOKEN)) {
    if (symbol === 'p' && !simple) {
      padding = token.length;
    } else if (symbol !== undefined) {
      const letter = (simple ? SIMPLE_LETTERS : FORMATTER_LETTERS)[symbol];
      const element = letter?.(token.length);
      if (!element)
        throw fail(letter ? `${token} has the wrong number of letters` : `unknown pattern letter ${symbol}`);
      current.push(padding ? { kind: 'padded', width: padding, element } : element);
      padding = 0;
    } else if (padding) {
      break;
    } else if (token === "'") {
      throw fail('a quote is not closed');
    } else if (simple || !/^[[\]{}#]$/.test(token)) {
      current.push({ kind: 'literal', text: quoted === '' ? "'" : (quoted?.replaceAll("''", "'") ?? token) });
    } else if (token === '[') {
      const elements: Element[] = [];
      current.push({ kind: 'optional', elements });
      enclosing.push(current);
      current = elements;
    } else {
      const outer = token === ']' ? enclosing.pop() : undefined;
      if (!outer) throw fail(token === ']' ? '] has no [' : `${token} is reserved`);
      current = outer;
    }
  }
  if (padding) throw fail('p must come before a field');
  return root;
}

const compiler = (simple: boolean) =>
  memoize((pattern: string): readonly Element[] | PatternError => {
    try {
      return compile(pattern, simple);
    } catch (error) {
      if (error instanceof PatternError) return error;
      throw error;
    }
  });
const [compileSimple, compileFormatter] = [compiler(true), compiler(false)];

/** The elements of a pattern, or what is wrong with it. */
export const elementsOf = (pattern: string, dialect: string): readonly Element[] | PatternError =>
  isSimple(dialect) ? compileSimple(pattern) : compileFormatter(pattern);
