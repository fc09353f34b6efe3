// Lists of a database's names in the text of a property. A name that holds the separator is in quotes.
import { doubleQuoted } from './remote.js';

export function unquoted(name: string): string {
  const quote = /^(["`]).+\1$/s.exec(name)?.[1];
  return quote ? name.slice(1, -1).replaceAll(quote + quote, quote) : name;
}

/** The parts of `schema.table`, still in their quotes. */
export const splitAtDots = (text: string): string[] => text.match(/"(?:[^"]|"")+"|`(?:[^`]|``)+`|[^.]+/g) ?? [];

export const parseNames = (text: string): string[] =>
  (text.match(/"(?:[^"]|"")+"|[^,\s](?:[^,]*[^,\s])?/g) ?? []).map(unquoted);

export const formatNames = (names: readonly string[]): string =>
  names.map((name) => (/^\w+$/.test(name) ? name : doubleQuoted(name))).join(',');
