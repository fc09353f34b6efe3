// Cuts records of text into cells in a worker, which is several times as fast as the engine's expressions. A line that
// is out of the ordinary is passed on whole, for those expressions to read.
import type { ColumnBuilder } from '../rows/builder.js';
import { findSpecial } from './byte-search.js';
import { CsvSplitter, type CsvCharacters } from './csv.js';
import { JsonSplitter, type JsonMembers } from './json-members.js';

/** Its characters are ASCII, and all differ. */
export type Splitting =
  | { readonly kind: 'none' }
  | { readonly kind: 'delimited'; readonly separator: string }
  | ({ readonly kind: 'csv'; readonly fieldCount: number } & CsvCharacters)
  | ({ readonly kind: 'json' } & JsonMembers);

/** The column with the lines that were not cut. The others are named by the numbers of their cells. */
export const WHOLE_LINE = 'line';

/** The wanted ones, by number. */
export type Cells = readonly (ColumnBuilder | undefined)[];

export interface Splitter {
  /** Appends a row to each cell, or else appends nothing and gives false. */
  split(text: DataView, start: number, end: number): boolean;
}

export const isAscii = (character: string): boolean => /^\p{ASCII}$/u.test(character);

class DelimitedSplitter implements Splitter {
  constructor(
    private readonly separator: number,
    private readonly cells: Cells,
  ) {}

  split(text: DataView, start: number, end: number): boolean {
    const { separator, cells } = this;
    for (let i = 0; i < cells.length; i++) {
      const place = findSpecial(text, start, end, separator, separator, 0);
      if (start > end) cells[i]?.null();
      else cells[i]?.text(text, start, place);
      start = place + 1;
    }
    return true;
  }
}

function splitterOf(splitting: Splitting, cells: Cells): Splitter | undefined {
  switch (splitting.kind) {
    case 'none':
      return undefined;
    case 'delimited':
      return new DelimitedSplitter(splitting.separator.charCodeAt(0), cells);
    case 'csv':
      return new CsvSplitter(splitting, splitting.fieldCount, cells);
    case 'json':
      return new JsonSplitter(splitting, cells);
  }
}

/** Fills those of `columns` that are cells or `WHOLE_LINE`. Whether a line is cut does not depend on them. */
export class LineReader {
  private readonly cells: Cells;
  private readonly whole: ColumnBuilder | undefined;
  private readonly splitter: Splitter | undefined;

  constructor(splitting: Splitting, names: readonly string[], columns: readonly ColumnBuilder[]) {
    const count = Math.max(-1, ...names.map(Number).filter(Number.isInteger)) + 1;
    this.cells = Array.from({ length: count }, (_, i) => columns[names.indexOf(String(i))]);
    this.whole = columns[names.indexOf(WHOLE_LINE)];
    this.splitter = count > 0 || this.whole ? splitterOf(splitting, this.cells) : undefined;
  }

  read(text: DataView, start: number, end: number): void {
    if (this.splitter?.split(text, start, end)) return this.whole?.null();
    for (const cell of this.cells) cell?.null();
    this.whole?.text(text, start, end);
  }
}
