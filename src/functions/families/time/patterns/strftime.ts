// The pattern elements that the engine's strftime and strptime have too.
import { bind, join, sql, text, type Sql } from '../../../sql.js';
import type { Element } from './elements.js';

/** By field, then by a number's width or a name's length. They agree with Java for years of four digits. */
const SPECIFIERS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  year: { 1: '%Y', 2: '%y', 3: '%Y', 4: '%Y' },
  yearOfEra: { 1: '%Y', 2: '%y', 3: '%Y', 4: '%Y' },
  month: { 1: '%-m', 2: '%m', short: '%b', full: '%B' },
  day: { 1: '%-d', 2: '%d' },
  dayOfYear: { 1: '%-j', 3: '%j' },
  weekday: { 1: '%u', short: '%a', full: '%A' },
  halfDay: { short: '%p' },
  hour: { 1: '%-H', 2: '%H' },
  clockHourOfHalfDay: { 1: '%-I', 2: '%I' },
  minute: { 1: '%-M', 2: '%M' },
  second: { 1: '%-S', 2: '%S' },
  milli: { 3: '%g' },
  fraction: { 3: '%g', 6: '%f' },
};

export const escapePercent = (literal: string): string => literal.replaceAll('%', '%%');

export function specifierOf(element: Element): string | undefined {
  if (element.kind === 'literal') return element.text.includes('\0') ? undefined : escapePercent(element.text);
  if (element.kind === 'name') return SPECIFIERS[element.field]?.[element.length];
  if (element.kind !== 'number') return undefined;
  return SPECIFIERS[element.form === 'fraction' ? 'fraction' : element.field]?.[element.width];
}

/** Joins strftime's specifiers and other text into one string. The caller shares `clock`. */
export function concatenate(pieces: readonly (string | Sql)[], clock: Sql): Sql {
  const merged: (string | Sql)[] = [];
  for (const piece of pieces) {
    const last = merged.at(-1);
    if (typeof piece === 'string' && typeof last === 'string') merged[merged.length - 1] = last + piece;
    else merged.push(piece);
  }
  const [first = sql`left(CAST(${clock} AS VARCHAR), 0)`, ...rest] = merged.map((piece) =>
    typeof piece === 'string' ? sql`strftime(${clock}, ${text(piece)})` : piece,
  );
  return sql`(${rest.reduce((whole, piece) => sql`${whole} || ${piece}`, first)})`;
}

/**
 * The TIMESTAMP that prints as exactly this text, with or without the zeros that are optional, from `firstYear` on;
 * otherwise NULL. Such text has one reading, so the engine can take it, and only the odd rest needs a slower parser.
 * The caller shares `value`.
 */
export function readCanonical(value: Sql, format: string, firstYear: number, takesCapitals = false): Sql {
  const padded = format.replace(/%(%|-)/g, (whole, flag) => (flag === '-' ? '%' : whole));
  return bind(sql`try_strptime(${value}, ${text(format)})`, (clock) => {
    const printed = [...new Set([format, padded])].map((each) => sql`strftime(${clock}, ${text(each)})`);
    const spellings = takesCapitals ? [...printed, ...printed.map((each) => sql`upper(${each})`)] : printed;
    const branches = spellings.map((each) => sql`WHEN ${each} = ${value} THEN ${clock}`);
    return sql`CASE WHEN year(${clock}) NOT BETWEEN ${firstYear} AND 9999 THEN NULL ${join(branches, ' ')} END`;
  });
}

/** The first year in which the engine's calendar and time zones agree with a dialect's. */
export const firstNativeYear = (dialect: string): number => (dialect === 'SIMPLE' ? 1901 : 1000);
