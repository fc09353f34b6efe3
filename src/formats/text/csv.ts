// The dialect and the parser of opencsv 2.3, which OpenCSVSerde uses.
import { invalid } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';

interface CsvCharacters {
  readonly separator: string;
  readonly quote: string;
  readonly escape: string;
}

/** As the quote or the escape, it stands for having none. */
export const NO_CHARACTER = '\0';

/** Java leaves out the spaces that do not break. */
const WHITE_SPACE = /^[^\S\xa0\u2007\u202f\ufeff]+$/;

export interface CsvDialect extends CsvCharacters {
  /** What is written before a quote inside a field. */
  readonly quotePrefix: string;
}

export function csvDialectOf(properties: ReadonlyMap<string, string>): CsvDialect {
  const character = (key: string, usual: string) => [...(properties.get(key) ?? '')][0] ?? usual;
  const [separator, quote] = [character('separatorChar', ','), character('quoteChar', '"')];
  // The default is a double quote in name only: Hive then reads with a backslash.
  const named = character('escapeChar', '"');
  const escape = named === '"' ? '\\' : named;
  if (firstDuplicate([separator, quote, escape].filter((each) => each !== NO_CHARACTER)) !== undefined) {
    throw invalid('The separator, quote, and escape characters must be different!');
  }
  return { separator, quote, escape, quotePrefix: named === '"' || named === NO_CHARACTER ? quote : named };
}

/** A field whose quote is never closed is left out. */
export function splitCsv(whole: string, { separator, quote, escape }: CsvCharacters): string[] {
  const line = [...whole];
  const fields: string[] = [];
  let [field, inQuotes, inField] = ['', false, false];
  for (let i = 0; i < line.length; i++) {
    const [current = '', next] = [line[i], line[i + 1]];
    if (current === escape) {
      if ((inQuotes || inField) && (next === quote || next === escape)) field += line[++i];
    } else if (current === quote) {
      if ((inQuotes || inField) && next === quote) field += line[++i];
      else {
        const isEmbedded = i > 2 && line[i - 1] !== separator && next !== undefined && next !== separator;
        if (isEmbedded) field = WHITE_SPACE.test(field) ? '' : field + current;
        inQuotes = !inQuotes;
      }
      inField = !inField;
    } else if (current === separator && !inQuotes) {
      fields.push(field);
      [field, inField] = ['', false];
    } else [field, inField] = [field + current, true];
  }
  return inQuotes ? fields : [...fields, field];
}
