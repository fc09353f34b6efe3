// The dialect and the parser of opencsv 2.3, which OpenCSVSerde uses.
import { invalid } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import { ByteSink } from '../byte-sink.js';
import type { ColumnBuilder } from '../rows/builder.js';
import type { Cells, Splitter } from './cells.js';

export interface CsvCharacters {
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

/** As `splitCsv`, for lines in which quotes enclose whole fields and escapes are only inside them. */
export function csvSplitter(characters: CsvCharacters, fieldCount: number, cells: Cells): Splitter {
  const separator = characters.separator.charCodeAt(0);
  const quote = characters.quote.charCodeAt(0);
  const escape = characters.escape.charCodeAt(0);
  const [starts, ends, areEscaped] = [
    new Int32Array(fieldCount),
    new Int32Array(fieldCount),
    new Uint8Array(fieldCount),
  ];
  const sink = new ByteSink();

  function appendUnescaped(cell: ColumnBuilder, bytes: Buffer, start: number, end: number): void {
    const plain = sink.reserve(end - start);
    let length = 0;
    for (let i = start; i < end; i++) {
      const byte = bytes[i] ?? 0;
      if (byte !== quote && byte !== escape) plain[length++] = byte;
      else if (bytes[i + 1] === quote || bytes[i + 1] === escape) plain[length++] = bytes[++i] ?? 0;
    }
    cell.bytes(plain, 0, length);
  }

  return (bytes, start, end) => {
    let count = 0;
    // An empty line has no field.
    for (let i = start; start < end && i <= end && count < fieldCount; i++, count++) {
      const isQuoted = i < end && bytes[i] === quote;
      let isEscaped = 0;
      if (isQuoted) {
        for (starts[count] = ++i; i < end; i++) {
          const byte = bytes[i];
          if (byte !== quote && byte !== escape) continue;
          const next = i + 1 < end ? bytes[i + 1] : separator;
          if (byte === quote && next !== quote) break;
          isEscaped = 1;
          if (next === quote || next === escape) i++;
        }
        ends[count] = i++;
        if (i > end || (i < end && bytes[i] !== separator)) return false;
      } else {
        for (starts[count] = i; i < end && bytes[i] !== separator; i++)
          if (bytes[i] === quote || bytes[i] === escape) return false;
        ends[count] = i;
      }
      areEscaped[count] = isEscaped;
    }
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      if (!cell) continue;
      if (i >= count) cell.null();
      else if (areEscaped[i]) appendUnescaped(cell, bytes, starts[i] ?? 0, ends[i] ?? 0);
      else cell.bytes(bytes, starts[i], ends[i]);
    }
    return true;
  };
}
