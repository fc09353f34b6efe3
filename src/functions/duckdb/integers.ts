import { INTEGER_BITS, type IntegerKind } from '../../core/data/types.js';
import { sql, type Sql } from '../sql.js';
import { nativeCast } from './types.js';

/** A type with room for any sum or product of two values of `kind`. */
export const widen = (value: Sql, kind: IntegerKind): Sql =>
  kind === 'bigint' ? sql`CAST(${value} AS HUGEINT)` : sql`CAST(${value} AS BIGINT)`;

/** Keeps the low bits of a wider integer, as Java does. */
export function wrapTo(value: Sql, kind: IntegerKind): Sql {
  const half = 1n << BigInt(INTEGER_BITS[kind] - 1);
  return nativeCast(sql`xor(${widen(value, kind)} & ${2n * half - 1n}, ${half}) - ${half}`, { kind });
}
