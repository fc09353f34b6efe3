// Spark sizes the results of decimal arithmetic as Hive does. Only a mean needs care.
import { decimal, MAX_DECIMAL_PRECISION, type DecimalType } from '../../core/data/types.js';
import { sql, type Sql } from '../sql.js';
import { refuseRow } from './sql.js';
import { literalOperand, nativeCast } from './types.js';

/** Spark never divides to fewer places. */
const MIN_QUOTIENT_SCALE = 6;

/** Spark takes the mean of narrower decimals in doubles. */
const MIN_EXACT_PRECISION = 12;

const MEAN_HEADROOM = 4;

export function decimalMean(
  value: Sql,
  from: DecimalType,
  to: DecimalType,
  native: (name: string, argument: Sql) => Sql,
): Sql {
  if (to.scale === from.scale + MEAN_HEADROOM) {
    const wide = nativeCast(value, decimal(Math.max(from.precision, MIN_EXACT_PRECISION), from.scale));
    return nativeCast(native('avg', wide), to);
  }
  // There is no room for Spark's four more places, and rounding twice would be wrong.
  const [sum, count] = [native('sum', value), nativeCast(native('count', value), decimal(19, 0))];
  const total = nativeCast(sum, decimal(MAX_DECIMAL_PRECISION, to.scale));
  let mean = sql`${total} / ${count}`;
  if (to.scale < MIN_QUOTIENT_SCALE) {
    const unit = literalOperand(1n, decimal(to.scale + 1, to.scale));
    const rest = sql`(${total} % (${count} * ${unit}))`;
    const carry = sql`CASE WHEN 2 * abs(${rest}) >= ${count} * ${unit} THEN CAST(sign(${rest}) AS INT) * ${unit} ELSE 0 END`;
    const down = nativeCast(sql`(${total} - ${rest}) / ${count}`, to);
    mean = sql`${down} + ${nativeCast(carry, decimal(to.scale + 1, to.scale))}`;
  }
  return sql`CASE WHEN ${sum} IS NOT NULL
    THEN coalesce(${nativeCast(mean, to)}, ${refuseRow('A mean of decimals that are so large')}) END`;
}
