import type { Field, HiveType } from '../../../core/data/types.js';
import type { Splitting } from '../../../formats/text/cells.js';
import { nullOf } from '../../../functions/duckdb/types.js';
import type { Operand, Sql } from '../../../functions/sql.js';

/** Fails the statement with this sentence, after the name of the row's file. */
export type Fail = (problem: Sql) => Sql;

/** The same values, from the cells into which a worker cuts a record. */
export interface CellSerde {
  readonly splitting: Splitting;
  /** Of the cells that have the column at this place in the table. */
  numbersOf(index: number): number[];
  /** A cell that is NULL throughout is undefined. */
  column(cells: readonly (Sql | undefined)[], column: Field, fail: Fail): Sql;
}

/** A SerDe whose records are text, as engine expressions. */
export interface LineSerde {
  /** Absent where a worker cannot cut the records. */
  readonly cells?: CellSerde | undefined;
  /** What all the columns of a row are taken from. */
  parse(line: Sql, fail: Fail): Sql;
  /** `index` is the column's place in the table, from 0. */
  column(parsed: Sql, column: Field, index: number, fail: Fail): Sql;
  encodeRow(values: readonly Operand[]): Sql;
}

/** A cell for each column, which `decode` makes its value. */
export const cellPerColumn = (splitting: Splitting, decode: (cell: Sql, type: HiveType) => Sql): CellSerde => ({
  splitting,
  numbersOf: (index) => [index],
  column: ([cell], { type }) => (cell ? decode(cell, type) : nullOf(type)),
});

/** One character in a pattern for the engine's matcher. */
export const inPattern = (character: string): string => `\\x{${character.codePointAt(0)?.toString(16)}}`;
