// Where Jackson, which JsonSerDe uses, reads or writes JSON unlike a strict parser.
import { formatDouble } from '../../core/data/value-text.js';

const STRING_OR_BRACE = /"(?:[^"\\]+|\\.)*"?|[{}]/gs;
const STRING_OR_FRACTION = /"(?:[^"\\]+|\\.)*"?|-?\d+([.eE][\d.eE+-]*)?/gs;
const ESCAPE = /\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\./gi;

/** The object that a line starts with, whatever follows it. It may be malformed inside. Half a surrogate pair is `?`. */
export function firstJsonObject(line: string): string | undefined {
  if (/^[ \t]*null\b/.test(line)) return '{}';
  if (!/^[ \t]*\{/.test(line)) return undefined;
  let depth = 0;
  for (const { 0: token, index } of line.matchAll(STRING_OR_BRACE)) {
    if (token === '{') depth++;
    if (token === '}' && --depth === 0)
      return line.slice(0, index + 1).replace(ESCAPE, (escape, half?: string) => (half ? '?' : escape));
  }
  return undefined;
}

export const withJavaDoubles = (json: string): string =>
  json.replace(STRING_OR_FRACTION, (token, fraction?: string) => (fraction ? formatDouble(Number(token)) : token));
