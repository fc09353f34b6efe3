// Exact decimal arithmetic. Each row takes the cheapest way that is exact for it: the engine's decimals, doubles,
// or big integers. Sizes are estimated first, since `try` costs an exception for each row that fails.
import * as exact from '../../core/data/decimals.js';
import { decimal, MAX_DECIMAL_PRECISION, type DecimalType } from '../../core/data/types.js';
import { partition } from '../../core/lists.js';
import { asDecimalType } from '../coercion.js';
import { hostFunction } from '../host.js';
import { bind, join, keyword, sql, text, typed, type Operand, type Sql } from '../sql.js';
import { engineType, literalOperand, nativeCast } from './types.js';

export type DecimalOperator = '+' | '-' | '*' | '/' | '%';

const hugeint = (value: bigint) => sql`${text(String(value))}::HUGEINT`;

/** The digits of a decimal without its point, as a HUGEINT. */
export function unscaledOf(value: Operand): Sql {
  const { precision, scale } = asDecimalType(value.type);
  if (typeof value.constant === 'bigint') return hugeint(value.constant);
  if (scale === 0) return sql`CAST(${value} AS HUGEINT)`;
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

/** The most digits that the engine keeps in 64 bits, where it divides several times as quickly as in 128. */
const SHORT_PRECISION = 18;
const MAX_ESTIMATED_QUOTIENT_SCALE = 12;

function roundedTo(value: Operand, from: DecimalType, scale: number): Sql {
  const wide = (number: Sql) => nativeCast(number, decimal(MAX_DECIMAL_PRECISION, scale));
  if (from.precision <= SHORT_PRECISION || from.scale > SHORT_PRECISION) return wide(value);
  const limit = literalOperand(exact.powerOfTen(SHORT_PRECISION), from);
  return bind(value, (shared) => {
    const short = sql`TRY_CAST(${shared} AS ${engineType(decimal(SHORT_PRECISION, from.scale))})`;
    return sql`CASE WHEN abs(${shared}) < ${limit} THEN ${wide(short)} ELSE ${wide(shared)} END`;
  });
}

/** Rounds halves away from zero; NULL on overflow. */
export function rescaleDecimal(value: Operand, to: DecimalType): Sql {
  const from = asDecimalType(value.type);
  if (from.scale <= to.scale && from.precision - from.scale <= to.precision - to.scale)
    return sql`TRY_CAST(${value} AS ${engineType(to)})`;
  // DuckDB checks the range before it rounds, which would let 9.99 into DECIMAL(2,1) as 10.0.
  // An integer that overflows would cost an exception, so it becomes a decimal first.
  const rounded = from.scale > to.scale ? roundedTo(value, from, to.scale) : nativeCast(value, from);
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

/**
 * DuckDB's own cast skips underscores, and checks the range before it applies an exponent. Hive takes no exponent over
 * 99. The caller shares `value`.
 */
export const decimalFromText = (value: Sql, type: DecimalType): Sql => sql`TRY_CAST(CASE
  WHEN NOT (contains(${value}, 'e') OR contains(${value}, 'E') OR contains(${value}, '_')) THEN ${value}
  WHEN regexp_matches(${value}, '[\d.][eE][+-]?0*\d\d?(\D|$)') THEN ${withoutExponent(value, sql`${type.scale}`)} END AS ${engineType(type)})`;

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

/** What a row must pass for a way of computing to be exact, and its result. */
type Way = readonly [conditions: readonly Sql[], result: Sql];

const double = (value: Sql) => sql`CAST(${value} AS DOUBLE)`;

/** The test, if one is needed, that `value` with `scale` digits after the point stays below 4e37, so that two of them add up within 38 digits. */
function fits(value: Operand, scale: number): Sql[] {
  const type = asDecimalType(value.type);
  const zeros = MAX_DECIMAL_PRECISION - 1 - scale + type.scale;
  if (zeros >= type.precision) return [];
  return [zeros < 0 ? sql`false` : sql`abs(${value}) < ${literalOperand(4n * exact.powerOfTen(zeros), type)}`];
}

const widened = (value: Sql, scale: number) => nativeCast(value, decimal(MAX_DECIMAL_PRECISION, scale));

const rescaled = (result: Sql, scale: number, type: DecimalType) =>
  rescaleDecimal(typed(result, decimal(MAX_DECIMAL_PRECISION, scale)), type);

function aligned(operator: DecimalOperator, a: Operand, b: Operand, type: DecimalType): Way {
  const scale = Math.max(asDecimalType(a.type).scale, asDecimalType(b.type).scale);
  const result = sql`${widened(a, scale)} ${keyword(operator)} ${widened(b, scale)}`;
  return [[...fits(a, scale), ...fits(b, scale)], rescaled(result, scale, type)];
}

/** Exact where the estimate, for all its roundings, is clearly nearer to one result than to the next. */
function estimated(estimate: Sql, type: DecimalType): Way[] {
  if (type.scale > 18) return [];
  const unscaled = sql`(${estimate} * 1e${type.scale})`;
  const isClear = sql`abs(${unscaled} - round(${unscaled})) + abs(${unscaled}) * 2e-15 < 0.5`;
  const digits = sql`CAST(CAST(${unscaled} AS BIGINT) AS DECIMAL(18, 0))`;
  const shifted = type.scale === 0 ? digits : sql`${digits} * ${literalOperand(1n, decimal(type.scale, type.scale))}`;
  return [[[isClear], sql`TRY_CAST(${shifted} AS ${engineType(type)})`]];
}

/** `throughText` is for a double that is near a tie, large, or so small that Hive refuses its text. The caller shares `value`. */
export function decimalFromDouble(value: Sql, type: DecimalType, throughText: Sql): Sql {
  const [way] = estimated(value, type);
  if (!way) return throughText;
  const [conditions, result] = way;
  return sql`CASE WHEN ${join(conditions, ' AND ')} AND (${value} = 0 OR abs(${value}) > 1e-99) THEN ${result} ELSE ${throughText} END`;
}

function multiplied(a: Operand, b: Operand, estimate: Sql, type: DecimalType): Way[] {
  const [x, y] = [asDecimalType(a.type).scale, asDecimalType(b.type).scale];
  if (x + y > MAX_DECIMAL_PRECISION) return [];
  const result = rescaled(sql`${widened(a, x)} * ${widened(b, y)}`, x + y, type);
  return [[[sql`abs(${estimate}) < ${keyword(`9e${MAX_DECIMAL_PRECISION - 1 - x - y}`)}`], result]];
}

/**
 * The engine rounds a half to even. A further digit on the dividend takes a tie away from zero, and is too small to
 * move any other quotient.
 */
function divided(a: Operand, b: Operand, type: DecimalType): Way[] {
  const [x, y] = [asDecimalType(a.type), asDecimalType(b.type)];
  const scale = Math.max(x.scale, type.scale + y.scale) + 1;
  if (scale >= MAX_DECIMAL_PRECISION) return [];
  const wide = decimal(Math.min(x.precision - x.scale + scale, MAX_DECIMAL_PRECISION), scale);
  const dividend = sql`${nativeCast(a, wide)} + sign(${a}) * ${literalOperand(1n, decimal(scale, scale))}`;
  const quotient = sql`TRY_CAST(decimal_division(${dividend}, ${b}, ${type.scale}) AS ${engineType(type)})`;
  return [[[...fits(a, scale), ...fits(b, scale - type.scale)], quotient]];
}

/** A quotient by a constant such as 2 or 100, whose reciprocal is exact, as a product. */
function byReciprocal(a: Operand, b: Operand, type: DecimalType): Sql | undefined {
  const [x, y, divisor] = [asDecimalType(a.type), asDecimalType(b.type), b.constant];
  if (typeof divisor !== 'bigint' || divisor === 0n || x.scale > type.scale) return undefined;
  const one = exact.powerOfTen(y.scale + type.scale - x.scale);
  if (one % divisor !== 0n) return undefined;
  const reciprocal = { unscaled: one / divisor, scale: type.scale - x.scale };
  const digits = exact.precisionOf(reciprocal);
  if (x.precision + digits >= MAX_DECIMAL_PRECISION) return undefined;
  const factor = literalOperand(reciprocal.unscaled, decimal(digits, reciprocal.scale));
  const product = decimal(x.precision + digits, type.scale);
  return sql`TRY_CAST(${decimalArithmetic('*', a, factor, product)} AS ${engineType(type)})`;
}

/** NULL when the result overflows `type` or the divisor is zero. The caller shares the operands. */
export function decimalArithmetic(operator: DecimalOperator, a: Operand, b: Operand, type: DecimalType): Sql {
  const [x, y] = [asDecimalType(a.type), asDecimalType(b.type)];
  if (operator === '*' && x.precision + y.precision < MAX_DECIMAL_PRECISION) {
    return nativeCast(sql`${nativeCast(a, decimal(type.precision, x.scale))} * ${b}`, type);
  }
  const product = operator === '/' && byReciprocal(a, b, type);
  if (product) return product;
  const scale = Math.max(x.scale, y.scale);
  const digits = Math.max(x.precision - x.scale, y.precision - y.scale) + scale + 1;
  if (operator !== '*' && operator !== '/' && digits <= MAX_DECIMAL_PRECISION) {
    const [left, right] = [nativeCast(a, decimal(digits, scale)), nativeCast(b, decimal(digits, scale))];
    const divisor = operator === '%' ? sql`nullif(${right}, 0)` : right;
    return nativeCast(sql`${left} ${keyword(operator)} ${divisor}`, type);
  }
  const big = bigArithmetic(text(operator), a, b, sql`${type.scale}`);
  const isNonzero = ({ constant }: Operand) => typeof constant === 'bigint' && constant !== 0n;
  const nullCases = [
    sql`${a} IS NULL`,
    ...(isNonzero(b) ? [] : [sql`${b} IS NULL`]),
    ...(isNonzero(b) || (operator !== '/' && operator !== '%') ? [] : [sql`${b} = 0`]),
  ];
  const firstOf = (ways: readonly Way[]) => {
    const [tested, always] = partition(ways, ([conditions]) => conditions.length > 0);
    const arms = tested.map(([conditions, result]) => sql`WHEN ${join(conditions, ' AND ')} THEN ${result}`);
    return sql`CASE WHEN ${join(nullCases, ' OR ')} THEN NULL ${join(arms, ' ')}
      ELSE ${always[0]?.[1] ?? sql`TRY_CAST(${big} AS ${engineType(type)})`} END`;
  };
  if (operator !== '*' && operator !== '/') return firstOf([aligned(operator, a, b, type)]);
  // The engine is slow only to divide by more than 64 bits, and a double decides no quotient of many digits.
  if (operator === '/' && (y.precision <= SHORT_PRECISION || type.scale > MAX_ESTIMATED_QUOTIENT_SCALE))
    return firstOf(divided(a, b, type));

  return bind(sql`${double(a)} ${keyword(operator)} ${double(b)}`, (estimate) =>
    firstOf([
      ...estimated(estimate, type),
      ...(operator === '*' ? multiplied(a, b, estimate, type) : divided(a, b, type)),
    ]),
  );
}

/** A count of rows as a decimal operand. */
export const decimalCount = (count: Sql): Operand => typed(nativeCast(count, decimal(17, 0)), decimal(17, 0));
