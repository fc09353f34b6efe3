// Cuts records of text into cells in a worker, which is several times as fast as the engine's expressions. A line that
// is out of the ordinary is passed on whole, for those expressions to read.
import type { ColumnBuilder } from '../rows/builder.js';
import { csvSplitter, type CsvCharacters } from './csv.js';
import { jsonSplitter, type JsonMembers } from './json-members.js';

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

/** Appends a row to each cell, or else appends nothing and gives false. */
export type Splitter = (bytes: Buffer, start: number, end: number) => boolean;

export const isAscii = (character: string): boolean => /^\p{ASCII}$/u.test(character);

const delimitedSplitter =
  (separator: number, cells: Cells): Splitter =>
  (bytes, start, end) => {
    for (let i = 0, place = start; i < cells.length; i++, start = ++place) {
      while (place < end && bytes[place] !== separator) place++;
      if (place > end) cells[i]?.null();
      else cells[i]?.bytes(bytes, start, place);
    }
    return true;
  };

function splitterOf(splitting: Splitting, cells: Cells): Splitter {
  switch (splitting.kind) {
    case 'none':
      return () => false;
    case 'delimited':
      return delimitedSplitter(splitting.separator.charCodeAt(0), cells);
    case 'csv':
      return csvSplitter(splitting, splitting.fieldCount, cells);
    case 'json':
      return jsonSplitter(splitting, cells);
  }
}

/** Appends a row to those of `columns` that are cells or `WHOLE_LINE`. Whether a line is cut does not depend on them. */
export function lineReader(splitting: Splitting, names: readonly string[], columns: readonly ColumnBuilder[]) {
  const count = Math.max(-1, ...names.map(Number).filter(Number.isInteger)) + 1;
  const cells = Array.from({ length: count }, (_, i) => columns[names.indexOf(String(i))]);
  const [split, whole] = [splitterOf(splitting, cells), columns[names.indexOf(WHOLE_LINE)]];
  return (bytes: Buffer, start: number, end: number): void => {
    if (split(bytes, start, end)) return whole?.null();
    for (const cell of cells) cell?.null();
    whole?.bytes(bytes, start, end);
  };
}
