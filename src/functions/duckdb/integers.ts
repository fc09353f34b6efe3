import { INTEGER_BITS, type IntegerKind } from '../../core/data/types.js';
import { sql, type Sql } from '../sql.js';
import { nativeCast } from './types.js';

/** A type with room for any sum or product of two values of `kind`. */
export const widen = (value: Sql, kind: IntegerKind): Sql =>
  kind === 'bigint' ? sql`CAST(${value} AS HUGEINT)` : sql`CAST(${value} AS BIGINT)`;

/** `wrapTo`, for the result of arithmetic on a widened value. */
export function wrapWidened(value: Sql, kind: IntegerKind): Sql {
  const half = 1n << BigInt(INTEGER_BITS[kind] - 1);
  return nativeCast(sql`xor(${value} & ${2n * half - 1n}, ${half}) - ${half}`, { kind });
}

/** Keeps the low bits of a wider integer, as Java does. */
export const wrapTo = (value: Sql, kind: IntegerKind): Sql => wrapWidened(widen(value, kind), kind);
