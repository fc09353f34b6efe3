// Java's int arithmetic. A word is its 32 bits in a UBIGINT, where a product of two cannot overflow.
import { bind, freshVariable, sql, type Sql } from '../../../sql.js';

const MASK = sql`CAST(4294967295 AS UBIGINT)`;

export const word = (value: number): Sql => sql`CAST(${value >>> 0} AS UBIGINT)`;

/** The low bits of any integer. */
export const wordOf = (integer: Sql): Sql => sql`CAST(CAST(${integer} AS BIGINT) & 4294967295 AS UBIGINT)`;

export const wrap = (value: Sql): Sql => sql`((${value}) & ${MASK})`;

export const times = (value: Sql, factor: number): Sql => wrap(sql`${value} * ${word(factor)}`);

export const shiftRight = (value: Sql, bits: number): Sql => sql`(${value} >> ${word(bits)})`;

/** Shifts two copies of the word that stand side by side, so that `value` is needed only once. */
export const rotateLeft = (value: Sql, bits: number): Sql =>
  wrap(shiftRight(sql`(${value} * CAST(4294967297 AS UBIGINT))`, 32 - bits));

export const reverseBytes = (value: Sql): Sql =>
  bind(
    value,
    (bits) => sql`(${rotateLeft(bits, 8)} & ${word(0x00ff00ff)}) + (${rotateLeft(bits, 24)} & ${word(0xff00ff00)})`,
  );

export const toInt = (value: Sql): Sql =>
  sql`CAST(CAST(xor(${value}, ${word(2 ** 31)}) AS BIGINT) - 2147483648 AS INTEGER)`;

export const highWordOf = (long: Sql): Sql => wordOf(sql`(CAST(${long} AS BIGINT) >> 32)`);

export function foldWords(words: Sql, first: Sql, step: (sum: Sql, next: Sql) => Sql): Sql {
  const [sum, next] = [freshVariable(), freshVariable()];
  return sql`list_reduce(${words}, lambda ${sum}, ${next}: ${step(sum, next)}, ${first})`;
}
