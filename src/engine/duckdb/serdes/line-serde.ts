import type { Field } from '../../../core/data/types.js';
import type { Operand, Sql } from '../../../functions/sql.js';

/** Fails the statement with this sentence, after the name of the row's file. */
export type Fail = (problem: Sql) => Sql;

/** A SerDe whose records are text, as engine expressions. */
export interface LineSerde {
  /** What all the columns of a row are taken from. */
  parse(line: Sql, fail: Fail): Sql;
  /** `index` is the column's place in the table, from 0. */
  column(parsed: Sql, column: Field, index: number, fail: Fail): Sql;
  encodeRow(values: readonly Operand[]): Sql;
}

/** One character in a pattern for the engine's matcher. */
export const inPattern = (character: string): string => `\\x{${character.codePointAt(0)?.toString(16)}}`;
