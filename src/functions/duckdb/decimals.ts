// Exact decimal arithmetic in three tiers: the engine's decimals where the types rule overflow out, 128-bit
// integers where they don't, and big integers for just the rows that overflow those.
import * as exact from '../../core/decimals.js';
import { decimal, MAX_DECIMAL_PRECISION, type DecimalType } from '../../core/types.js';
import { asDecimalType } from '../coercion.js';
import { hostFunction } from '../host.js';
import { bind, keyword, sql, text, typed, type Operand, type Sql } from '../sql.js';
import { engineType, literalOperand, nativeCast } from './types.js';

export type DecimalOperator = '+' | '-' | '*' | '/' | '%';

const hugeint = (value: bigint) => sql`CAST(${text(String(value))} AS HUGEINT)`;

/** The digits of a decimal without its point, as a HUGEINT. */
export function unscaledOf(value: Operand): Sql {
  const { precision, scale } = asDecimalType(value.type);
  if (typeof value.constant === 'bigint') return hugeint(value.constant);
  if (precision + scale >= MAX_DECIMAL_PRECISION)
    return sql`CAST(replace(CAST(${value} AS VARCHAR), '.', '') AS HUGEINT)`;
  const shift = literalOperand(exact.powerOfTen(scale), decimal(scale + 1, 0));
  return sql`CAST(${nativeCast(value, decimal(precision + scale + 1, scale))} * ${shift} AS HUGEINT)`;
}

/** The reverse of `unscaledOf`; NULL when the digits don't fit `type`. */
export function fromUnscaled(unscaled: Sql, type: DecimalType): Sql {
  const digits = sql`TRY_CAST(${unscaled} AS DECIMAL(38, 0))`;
  const shifted = type.scale === 0 ? digits : sql`${digits} * ${literalOperand(1n, decimal(type.scale, type.scale))}`;
  return sql`TRY_CAST(${shifted} AS ${engineType(type)})`;
}

/** Rounds halves away from zero; NULL on overflow. */
export function rescaleDecimal(value: Operand, to: DecimalType): Sql {
  const from = asDecimalType(value.type);
  // DuckDB checks the range before it rounds, which would let 9.99 into DECIMAL(2,1) as 10.0.
  const rounded = from.scale > to.scale ? nativeCast(value, decimal(MAX_DECIMAL_PRECISION, to.scale)) : value;
  return sql`TRY_CAST(${rounded} AS ${engineType(to)})`;
}

function calculate(operator: string, a: exact.Decimal, b: exact.Decimal, scale: number): exact.Decimal {
  if (operator === '*') return { unscaled: a.unscaled * b.unscaled, scale: a.scale + b.scale };
  const common = Math.max(a.scale, b.scale);
  const [x, y] = [exact.rescale(a, common), exact.rescale(b, common)];
  if (operator === '/') return { unscaled: exact.divideHalfUp(x * exact.powerOfTen(scale), y), scale };
  return { unscaled: operator === '+' ? x + y : operator === '-' ? x - y : x % y, scale: common };
}

const bigArithmetic = hostFunction({
  name: 'decimal_arithmetic',
  takes: ['text', 'text', 'text', 'integer'],
  returns: 'text',
  run(operator, left, right, scale) {
    const [a, b] = [exact.parseDecimal(left), exact.parseDecimal(right)];
    if (!a || !b) return null;
    return exact.formatDecimal({ unscaled: exact.rescale(calculate(operator, a, b, scale), scale), scale });
  },
});

const scaleUp = (unscaled: Sql, digits: number) =>
  digits === 0 ? unscaled : sql`${unscaled} * ${hugeint(exact.powerOfTen(digits))}`;

const divideHalfUp = (dividend: Sql, divisor: Sql) =>
  bind(dividend, (x) => bind(divisor, (y) => sql`(${x} + sign(${x}) * (abs(${y}) // 2)) // ${y}`));

/** The unscaled result in 128-bit integers, which may overflow; undefined when it always would. */
function hugeArithmetic(operator: DecimalOperator, a: Operand, b: Operand, scale: number): Sql | undefined {
  const [x, y] = [asDecimalType(a.type).scale, asDecimalType(b.type).scale];
  if (operator === '/') {
    const shift = scale + y - x;
    if (Math.abs(shift) > MAX_DECIMAL_PRECISION) return undefined;
    return divideHalfUp(scaleUp(unscaledOf(a), Math.max(shift, 0)), scaleUp(unscaledOf(b), Math.max(-shift, 0)));
  }
  const exactScale = operator === '*' ? x + y : Math.max(x, y);
  if (exactScale - scale > MAX_DECIMAL_PRECISION) return undefined;
  const [left, right] = operator === '*' ? [0, 0] : [exactScale - x, exactScale - y];
  const result = sql`(${scaleUp(unscaledOf(a), left)}) ${keyword(operator)} (${scaleUp(unscaledOf(b), right)})`;
  return exactScale === scale ? result : divideHalfUp(result, hugeint(exact.powerOfTen(exactScale - scale)));
}

/** NULL when the result overflows `type` or the divisor is zero. The caller shares the operands. */
export function decimalArithmetic(operator: DecimalOperator, a: Operand, b: Operand, type: DecimalType): Sql {
  const [x, y] = [asDecimalType(a.type), asDecimalType(b.type)];
  if (operator === '*' && x.precision + y.precision < MAX_DECIMAL_PRECISION) {
    return nativeCast(sql`${nativeCast(a, decimal(type.precision, x.scale))} * ${b}`, type);
  }
  const scale = Math.max(x.scale, y.scale);
  const digits = Math.max(x.precision - x.scale, y.precision - y.scale) + scale + 1;
  if (operator !== '*' && operator !== '/' && digits <= MAX_DECIMAL_PRECISION) {
    const [left, right] = [nativeCast(a, decimal(digits, scale)), nativeCast(b, decimal(digits, scale))];
    const divisor = operator === '%' ? sql`nullif(${right}, 0)` : right;
    return nativeCast(sql`${left} ${keyword(operator)} ${divisor}`, type);
  }
  const spelled = bigArithmetic(
    text(operator),
    sql`CAST(${a} AS VARCHAR)`,
    sql`CAST(${b} AS VARCHAR)`,
    sql`${type.scale}`,
  );
  const big = sql`TRY_CAST(${spelled} AS ${engineType(type)})`;
  const huge = hugeArithmetic(operator, a, b, type.scale);
  const isDefined = sql`${a} IS NOT NULL AND ${b} ${operator === '/' || operator === '%' ? sql`<> 0` : sql`IS NOT NULL`}`;
  const result = huge ? sql`coalesce(${fromUnscaled(sql`try(${huge})`, type)}, ${big})` : big;
  return sql`CASE WHEN ${isDefined} THEN ${result} END`;
}

/** An engine integer of up to 19 digits, as a decimal operand. */
export const wholeDecimal = (value: Sql): Operand => typed(nativeCast(value, decimal(19, 0)), decimal(19, 0));
