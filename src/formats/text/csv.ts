// The dialect and the parser of opencsv 2.3, which OpenCSVSerde uses.
import { invalid } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import { ByteSink } from '../byte-sink.js';
import type { ColumnBuilder } from '../rows/builder.js';
import { findSpecial } from './byte-search.js';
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
export class CsvSplitter implements Splitter {
  private readonly separator: number;
  private readonly quote: number;
  private readonly escape: number;
  /** By field, for the current line. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;
  private readonly areEscaped: Uint8Array;
  private readonly unescaped = new ByteSink();

  constructor(
    characters: CsvCharacters,
    fieldCount: number,
    private readonly cells: Cells,
  ) {
    this.separator = characters.separator.charCodeAt(0);
    this.quote = characters.quote.charCodeAt(0);
    this.escape = characters.escape.charCodeAt(0);
    this.starts = new Int32Array(fieldCount);
    this.ends = new Int32Array(fieldCount);
    this.areEscaped = new Uint8Array(fieldCount);
  }

  split(text: DataView, start: number, end: number): boolean {
    const { cells, starts, ends } = this;
    let count = 0;
    // An empty line has no field.
    for (let place = start; start < end && place <= end && count < starts.length; place++, count++) {
      const isQuoted = place < end && text.getUint8(place) === this.quote;
      place = isQuoted ? this.quoted(text, place + 1, end, count) : this.bare(text, place, end, count);
      if (place > end || (place < end && text.getUint8(place) !== this.separator)) return false;
    }
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      if (!cell) continue;
      if (i >= count) cell.null();
      else if (this.areEscaped[i]) this.appendUnescaped(cell, text, starts[i] ?? 0, ends[i] ?? 0);
      else cell.text(text, starts[i] ?? 0, ends[i] ?? 0);
    }
    return true;
  }

  /** Notes where a field lies, and gives the place after its closing quote. */
  private quoted(text: DataView, place: number, end: number, field: number): number {
    const { quote, escape } = this;
    this.starts[field] = place;
    this.areEscaped[field] = 0;
    while ((place = findSpecial(text, place, end, quote, escape, 0)) < end) {
      const next = place + 1 < end ? text.getUint8(place + 1) : this.separator;
      if (text.getUint8(place) === quote && next !== quote) break;
      this.areEscaped[field] = 1;
      place += next === quote || next === escape ? 2 : 1;
    }
    this.ends[field] = place;
    return place + 1;
  }

  /** The same for a field without quotes, which stops short at a quote or an escape. */
  private bare(text: DataView, start: number, end: number, field: number): number {
    const separated = findSpecial(text, start, end, this.separator, this.quote, 0);
    this.starts[field] = start;
    this.areEscaped[field] = 0;
    return (this.ends[field] = findSpecial(text, start, separated, this.escape, this.escape, 0));
  }

  private appendUnescaped(cell: ColumnBuilder, text: DataView, start: number, end: number): void {
    const { quote, escape, unescaped } = this;
    const plain = unescaped.reserve(end - start);
    let length = 0;
    for (let i = start; i < end; i++) {
      const byte = text.getUint8(i);
      const next = text.getUint8(i + 1);
      if (byte !== quote && byte !== escape) plain[length++] = byte;
      else if (next === quote || next === escape) plain[length++] = text.getUint8(++i);
    }
    cell.text(unescaped.view, 0, length);
  }
}
