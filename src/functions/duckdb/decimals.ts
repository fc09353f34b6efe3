// Exact decimal arithmetic. Each row takes the cheapest way that is exact for it: the engine's decimals, doubles,
// 128-bit integers, or big integers. Sizes are estimated first, since `try` costs an exception for each row that fails.
import * as exact from '../../core/decimals.js';
import { decimal, MAX_DECIMAL_PRECISION, type DecimalType } from '../../core/types.js';
import { asDecimalType } from '../coercion.js';
import { hostFunction } from '../host.js';
import { bind, EMPTY, join, keyword, sql, text, typed, type Operand, type Sql } from '../sql.js';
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
  // An integer that overflows would cost an exception, so it becomes a decimal first.
  const rounded = nativeCast(value, from.scale > to.scale ? decimal(MAX_DECIMAL_PRECISION, to.scale) : from);
  return sql`TRY_CAST(${rounded} AS ${engineType(to)})`;
}

const withoutExponent = hostFunction({
  name: 'decimal_without_exponent',
  takes: ['text', 'integer'],
  returns: 'text',
  run(spelled, scale) {
    const number = spelled.length <= 1000 ? exact.parseDecimal(spelled.trim()) : undefined;
    return number ? exact.formatDecimal({ unscaled: exact.rescale(number, scale), scale }) : null;
  },
});

/** DuckDB's own cast skips underscores, and checks the range before it applies an exponent. The caller shares `value`. */
export const decimalFromText = (value: Sql, type: DecimalType): Sql => sql`TRY_CAST(CASE
  WHEN NOT (contains(${value}, 'e') OR contains(${value}, 'E') OR contains(${value}, '_')) THEN ${value}
  WHEN regexp_matches(${value}, '[\d.][eE][+-]?\d') THEN ${withoutExponent(value, sql`${type.scale}`)} END AS ${engineType(type)})`;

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

/** The rows that a way of computing is exact for, and its result. */
type Way = readonly [condition: Sql, result: Sql];

const double = (value: Sql) => sql`CAST(${value} AS DOUBLE)`;

/** Whether `size` with `scale` digits after the point leaves room in 38 digits. */
const fits = (size: Sql, scale: number) => sql`abs(${size}) < ${double(text(`8e${37 - scale}`))}`;

function inEngineDecimals(operator: DecimalOperator, a: Operand, b: Operand, type: DecimalType): Way[] {
  const [x, y] = [asDecimalType(a.type).scale, asDecimalType(b.type).scale];
  const scale = operator === '*' ? x + y : Math.max(x, y);
  if (operator === '/' || scale > MAX_DECIMAL_PRECISION) return [];
  const wide = (value: Sql, own: number) =>
    nativeCast(value, decimal(MAX_DECIMAL_PRECISION, operator === '*' ? own : scale));
  const size = operator === '*' ? sql`${double(a)} * ${double(b)}` : sql`abs(${double(a)}) + abs(${double(b)})`;
  const result = typed(sql`${wide(a, x)} ${keyword(operator)} ${wide(b, y)}`, decimal(MAX_DECIMAL_PRECISION, scale));
  return [[fits(size, scale), rescaleDecimal(result, type)]];
}

/** Exact where the estimate, for all its roundings, is clearly nearer to one result than to the next. */
function inDoubles(operator: DecimalOperator, a: Operand, b: Operand, type: DecimalType): Way[] {
  if ((operator !== '*' && operator !== '/') || type.scale > 18) return [];
  const unscaled = sql`(${double(a)} ${keyword(operator)} ${double(b)} * ${double(text(`1e${type.scale}`))})`;
  const isClear = sql`abs(${unscaled} - round(${unscaled})) + abs(${unscaled}) * 2e-15 < 0.5`;
  const digits = sql`CAST(CAST(${unscaled} AS BIGINT) AS DECIMAL(18, 0))`;
  const shifted = type.scale === 0 ? digits : sql`${digits} * ${literalOperand(1n, decimal(type.scale, type.scale))}`;
  return [[isClear, sql`TRY_CAST(${shifted} AS ${engineType(type)})`]];
}

function inHugeIntegers(operator: DecimalOperator, a: Operand, b: Operand, type: DecimalType): Way[] {
  const [x, y] = [asDecimalType(a.type).scale, asDecimalType(b.type).scale];
  const shift = type.scale + y - x;
  if (operator !== '/' || Math.abs(shift) > MAX_DECIMAL_PRECISION) return [];
  const [up, down] = [Math.max(shift, 0), Math.max(-shift, 0)];
  const quotient = divideHalfUp(scaleUp(unscaledOf(a), up), scaleUp(unscaledOf(b), down));
  return [[sql`${fits(double(a), x + up)} AND ${fits(double(b), y + down)}`, fromUnscaled(quotient, type)]];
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
  const spelled = (value: Sql) => sql`CAST(${value} AS VARCHAR)`;
  const big = bigArithmetic(text(operator), spelled(a), spelled(b), sql`${type.scale}`);
  const ways = [inEngineDecimals, inDoubles, inHugeIntegers]
    .flatMap((way) => way(operator, a, b, type))
    .map(([condition, result]) => sql`WHEN ${condition} THEN ${result}`);
  const isZeroDivisor = operator === '/' || operator === '%' ? sql`OR ${b} = 0` : EMPTY;
  return sql`CASE WHEN ${a} IS NULL OR ${b} IS NULL ${isZeroDivisor} THEN NULL ${join(ways, ' ')}
    ELSE TRY_CAST(${big} AS ${engineType(type)}) END`;
}

/** An engine integer of up to 19 digits, as a decimal operand. */
export const wholeDecimal = (value: Sql): Operand => typed(nativeCast(value, decimal(19, 0)), decimal(19, 0));
