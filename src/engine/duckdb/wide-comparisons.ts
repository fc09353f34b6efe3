// Where no type holds two decimals, they are compared as ANY_DECIMAL, which costs each value a 128-bit division. Between
// just two types a cheaper pair has the same order: the value at the finer scale, cut off at the ends, and where it was cut.
import { powerOfTen } from '../../core/data/decimals.js';
import { decimal, MAX_DECIMAL_PRECISION } from '../../core/data/types.js';
import { ANY_DECIMAL } from '../../functions/coercion.js';
import { engineType, literalOperand } from '../../functions/duckdb/types.js';
import { bind, sql, typed, unlessNull, type Operand } from '../../functions/sql.js';
import type { Call, Expr } from '../../spi/expr.js';

const COMPARISONS = ['=', '<>', '<', '<=', '>', '>='];

/** The arguments of such a comparison; undefined for any other call. */
export function lowerWideOperands({ name, args }: Call, lower: (expr: Expr) => Operand): Operand[] | undefined {
  if (!COMPARISONS.includes(name)) return undefined;
  const sides = args.flatMap((side) =>
    side.kind === 'cast' && side.type === ANY_DECIMAL && side.operand.type.kind === 'decimal'
      ? { expr: side.operand, scale: side.operand.type.scale }
      : [],
  );
  if (sides.length < 2) return undefined;
  const finer = decimal(MAX_DECIMAL_PRECISION, Math.max(...sides.map(({ scale }) => scale)));
  const most = powerOfTen(MAX_DECIMAL_PRECISION) - 1n;
  const [lowest, highest] = [literalOperand(-most, finer), literalOperand(most, finer)];
  return sides.map(({ expr, scale }) => {
    const pair = bind(lower(expr), (value) => {
      const rescaled = sql`TRY_CAST(${value} AS ${engineType(finer)})`;
      if (scale === finer.scale) return unlessNull(value, sql`row(${rescaled}, 0)`);
      return sql`CASE WHEN ${rescaled} IS NOT NULL THEN row(${rescaled}, 0)
        WHEN ${value} < 0 THEN row(${lowest}, -1) WHEN ${value} > 0 THEN row(${highest}, 1) END`;
    });
    return typed(pair, ANY_DECIMAL);
  });
}
