import * as exact from '../../../core/data/decimals.js';
import * as types from '../../../core/data/types.js';
import type { DecimalType, HiveType, IntegerKind } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { afterFirst, scalarFunction, type CallSite } from '../../definition.js';
import { lowerCast, toFloat } from '../../duckdb/cast.js';
import { rescaleDecimal } from '../../duckdb/decimals.js';
import { wrapTo } from '../../duckdb/integers.js';
import { engineType, literalOperand, nativeCast } from '../../duckdb/types.js';
import { hostFunction } from '../../host.js';
import { anyNumber, castTo, matching, oneOf, signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, keyword, sql, typed, type Operand, type Sql } from '../../sql.js';

const { MAX_DECIMAL_PRECISION } = types;

/** Each way to round, by the name of DuckDB's function for decimals. */
const DIVIDE = {
  round: exact.divideHalfUp,
  round_even: exact.divideHalfEven,
  trunc: (dividend: bigint, divisor: bigint) => dividend / divisor,
};
type Mode = keyof typeof DIVIDE;

// No double has a digit further from the point.
const MAX_PLACES = 400;

const roundText = (mode: Mode) =>
  hostFunction({
    name: `${mode}_text`,
    takes: ['text', 'integer'],
    returns: 'text',
    run(spelled, places) {
      const number = exact.parseDecimal(spelled);
      if (!number || places >= number.scale) return spelled;
      const scale = Math.max(places, -MAX_PLACES);
      const unscaled = DIVIDE[mode](number.unscaled, exact.powerOfTen(number.scale - scale));
      const shown = Math.max(scale, 0);
      return exact.formatDecimal({ unscaled: exact.rescale({ unscaled, scale }, shown), scale: shown });
    },
  });

const ROUND_TEXT = { round: roundText('round'), round_even: roundText('round_even'), trunc: roundText('trunc') };

const throughText = (mode: Mode, digits: Sql, places: Sql, type: HiveType) =>
  sql`TRY_CAST(${ROUND_TEXT[mode](digits, places)} AS ${engineType(type)})`;

/**
 * Java rounds a double's shortest text, so 1.005 goes up although the double is a little less. While a number has
 * fewer than 15 digits, comparing the double with the nearest one to that number decides the same way.
 * Truncation goes by the double's exact value instead.
 */
function roundDouble(mode: Mode, value: Operand, places: Operand): Sql {
  const unit = sql`pow(10, abs(CAST(${places} AS DOUBLE)))`;
  const shift = (number: Sql, ifPositive: string, ifNegative: string) => {
    const by = (operator: string) => sql`((${number}) ${keyword(operator)} ${unit})`;
    if (typeof places.constant === 'number') return by(places.constant < 0 ? ifNegative : ifPositive);
    return sql`CASE WHEN ${places} < 0 THEN ${by(ifNegative)} ELSE ${by(ifPositive)} END`;
  };
  const size = sql`abs(${value})`;
  const scaled = shift(size, '*', '/');
  const unscale = (number: Sql) => shift(number, '/', '*');
  const below = sql`floor(${scaled})`;
  const tie = unscale(sql`${below} + 0.5e0`);
  const nearest = sql`floor(${scaled} + 0.5e0)`;
  // Dekker's split: each half times a unit of up to 1e11 is exact.
  const high = sql`(${size} * 134217729 - (${size} * 134217729 - ${size}))`;
  const isBelowNearest = sql`CASE WHEN ${places} < 0 THEN ${size} < ${nearest} * ${unit}
    ELSE ${high} * ${unit} - ${nearest} + (${size} - ${high}) * ${unit} < 0 END`;
  const isShort = mode === 'trunc' ? sql`${unit} <= 1e11 AND ${size} < 1e15` : sql`${unit} <= 1e22`;
  const spelled = mode === 'trunc' ? sql`printf('%.80e', ${value})` : sql`CAST(${value} AS VARCHAR)`;
  const digits = {
    round: sql`${below} + CAST(${size} >= ${tie} AS DOUBLE)`,
    round_even: sql`${below} + CAST(${size} > ${tie} OR ${size} = ${tie} AND ${below} % 2 = 1 AS DOUBLE)`,
    trunc: sql`${nearest} - CAST(${isBelowNearest} AS DOUBLE)`,
  }[mode];
  // Adding zero turns -0.0 into 0.0, the only zero that Java's BigDecimal has.
  return sql`CASE WHEN ${scaled} < 1e13 AND ${isShort} THEN sign(${value}) * ${unscale(digits)} + 0e0
    WHEN isfinite(${value}) AND ${places} IS NOT NULL THEN ${throughText(mode, spelled, places, types.DOUBLE)} + 0e0
    WHEN ${places} IS NOT NULL THEN ${value} END`;
}

function roundInteger(mode: Mode, value: Sql, places: Operand, kind: IntegerKind): Sql {
  if (typeof places.constant === 'number' && places.constant >= 0) return value;
  return wrapTo(sql`${keyword(mode)}(CAST(${value} AS HUGEINT), greatest(${places}, -20) + 0 * ${places})`, kind);
}

function roundDecimal(mode: Mode, value: Operand, from: DecimalType, places: Operand, to: DecimalType): Sql {
  if (typeof places.constant !== 'number') return throughText(mode, sql`CAST(${value} AS VARCHAR)`, places, to);
  // A cast rounds as `round` does, and has a quick way for a wide type's small values.
  if (places.constant >= from.scale || (mode === 'round' && places.constant >= 0)) return rescaleDecimal(value, to);
  return sql`TRY_CAST(try(${keyword(mode)}(${value}, ${places})) AS ${engineType(to)})`;
}

const NO_PLACES = literalOperand(0, types.INT);

function lowerRounding(mode: Mode, [value, places = NO_PLACES]: readonly [Operand, ...Operand[]], to: HiveType): Sql {
  const from = value.type;
  if (types.isInteger(from)) return roundInteger(mode, value, places, from.kind);
  if (from.kind === 'decimal' && to.kind === 'decimal') return roundDecimal(mode, value, from, places, to);
  if (from.kind === 'double') return roundDouble(mode, value, places);
  const rounded = bind(typed(nativeCast(value, types.DOUBLE), types.DOUBLE), (wide) => roundDouble(mode, wide, places));
  return bind(rounded, toFloat);
}

function sparkRounding(mode: Mode, [value, places = NO_PLACES]: readonly [Operand, ...Operand[]], to: HiveType) {
  const count = places.constant;
  if (typeof count !== 'number' || Math.abs(count) > MAX_DECIMAL_PRECISION) return undefined;
  const from = value.type;
  if (from.kind === 'decimal' ? count >= from.scale : types.isInteger(from) && count >= 0)
    return spark.nativeCast(value, to);
  // Spark fails where the carry overflows, and Hive gives NULL.
  if (from.kind === 'decimal' && from.precision === MAX_DECIMAL_PRECISION && from.scale === 0) return undefined;
  if (mode !== 'trunc')
    return spark.nativeCast(sql`${mode === 'round' ? sql`round` : sql`bround`}(${value}, ${count})`, to);
  if (types.isFloating(from)) return undefined;
  return spark.nativeCast(
    sql`CASE WHEN ${value} < 0 THEN ceil(${value}, ${count}) ELSE floor(${value}, ${count}) END`,
    to,
  );
}

const constantPlaces = (places: Expr | undefined) => (places?.kind === 'literal' ? Number(places.value) : 0);

function roundedType([{ type }, places]: readonly [Expr, ...Expr[]], site: CallSite): HiveType {
  if (type.kind !== 'decimal') return type;
  if (places && places.kind !== 'literal')
    site.fail(`${site.name} of a decimal takes a constant number of places`, places);
  const count = constantPlaces(places);
  const scale = Math.min(Math.max(count, 0), MAX_DECIMAL_PRECISION);
  const whole = type.precision - type.scale + (count < type.scale ? 1 : 0);
  return types.decimal(Math.min(whole + scale, MAX_DECIMAL_PRECISION), scale);
}

function truncatedType([{ type }, places]: readonly [Expr, ...Expr[]]): HiveType {
  if (type.kind !== 'decimal' || (places && places.kind !== 'literal')) return type;
  const scale = Math.min(Math.max(constantPlaces(places), 0), type.scale);
  return types.decimal(Math.max(type.precision - type.scale + scale, 1), scale);
}

const takes = signature([anyNumber], { optional: [castTo(types.INT, 'an integer', types.isInteger)] });

const toPlaces = (name: string, mode: Mode, description: string) =>
  scalarFunction({
    names: [name],
    usage: 'x[, places]',
    description,
    isConstantAt: afterFirst,
    takes,
    internal: mode === 'trunc',
    returns: mode === 'trunc' ? truncatedType : roundedType,
    duckdb: (args, { returns }) => lowerRounding(mode, args, returns),
    spark: (args, { returns }) => sparkRounding(mode, args, returns),
  });

const isExact = (type: HiveType) => types.isInteger(type) || type.kind === 'decimal';

const toWhole = (names: readonly ['floor' | 'ceil', ...string[]], description: string) =>
  scalarFunction({
    names,
    usage: 'x',
    description,
    takes: [oneOf(matching('a number', isExact, types.DOUBLE), types.DOUBLE)],
    returns: ([{ type }]) =>
      type.kind === 'decimal'
        ? types.decimal(Math.min(type.precision - type.scale + 1, MAX_DECIMAL_PRECISION), 0)
        : types.BIGINT,
    duckdb([value], { returns, settings }) {
      if (types.isInteger(value.type)) return nativeCast(value, returns);
      const whole = sql`${keyword(names[0])}(${value})`;
      if (returns.kind === 'decimal') return nativeCast(whole, returns);
      return lowerCast(typed(whole, types.DOUBLE), returns, settings);
    },
    spark: ([value], { returns }) => spark.nativeCast(sql`${keyword(names[0])}(${value})`, returns),
  });

export const rounding = [
  toPlaces('round', 'round', 'Rounds to `places` after the point, or before it if negative; halves go away from zero.'),
  toPlaces('bround', 'round_even', 'Like `round`, but halves go to the even digit.'),
  toPlaces('trunc_number', 'trunc', 'Like `round`, but towards zero.'),
  toWhole(['floor'], 'The greatest whole number that is at most `x`.'),
  toWhole(['ceil', 'ceiling'], 'The least whole number that is at least `x`.'),
];
