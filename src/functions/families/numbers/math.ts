import * as types from '../../../core/data/types.js';
import { DOUBLE, type DecimalType, type HiveType } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import { literal } from '../../../spi/expr.js';
import { asDecimalType, commonNumericType, comparisonType } from '../../coercion.js';
import { derivedFunction, portable, scalarFunction } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { wrapTo, widen } from '../../duckdb/integers.js';
import { nativeCast } from '../../duckdb/types.js';
import { anyPrimitive, accept, matching, oneOf } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { bind, join, keyword, share, sql, typed, type Operand, type Sql } from '../../sql.js';
import { lowerArithmetic, numericOperands } from './arithmetic.js';

const native = (name: string) => (x: Sql) => sql`${keyword(name)}(${x})`;

/** NULL where `isOutside` holds. DuckDB orders NaN above every number; Java's comparisons let it through. */
const except = (isOutside: (x: Sql) => Sql, lower: (x: Sql) => Sql) => (x: Sql) =>
  sql`CASE WHEN NOT (${isOutside(x)}) OR isnan(${x}) THEN ${lower(x)} END`;

const notPositive = (x: Sql) => sql`${x} <= 0`;
const beyondOne = (x: Sql) => sql`abs(${x}) > 1`;

const ofDouble = (name: string, description: string, lower = native(name), inSpark = lower) =>
  scalarFunction({
    names: [name],
    usage: 'x',
    description,
    takes: [DOUBLE],
    returns: DOUBLE,
    duckdb: ([x]) => lower(x),
    spark: ([x]) => inSpark(x),
  });

const constant = (name: string, description: string, value: number) =>
  derivedFunction({ names: [name], usage: '', description, takes: [], expand: () => literal(value, DOUBLE) });

/** The C library's root may be off in its last digit, so a shorter number that cubes to `x` is preferred. */
const cubeRoot = (x: Sql) =>
  bind(sql`round(cbrt(${x}), 5)`, (short) => sql`CASE WHEN pow(${short}, 3) = ${x} THEN ${short} ELSE cbrt(${x}) END`);

const extremeType = (operands: readonly HiveType[]) =>
  operands.reduce<HiveType>(
    (common, type) =>
      [common, type].every(types.isNumeric)
        ? commonNumericType(common, type)
        : (comparisonType(common, type) ?? DOUBLE),
    types.VOID,
  );

/** NULL for a NULL argument, and for text that does not convert, unless no argument before it did: Hive skips that. */
function lowerExtreme(name: string, args: readonly Operand[], values: readonly Operand[]): Sql {
  const tests = args.flatMap((argument, i) => {
    const isPresent = sql`${argument} IS NOT NULL`;
    if (i === 0 || types.sameType(argument.type, at(values, i).type)) return isPresent;
    return [isPresent, sql`(${at(values, i - 1)} IS NULL OR ${at(values, i)} IS NOT NULL)`];
  });
  return sql`CASE WHEN ${join(tests, ' AND ')} THEN ${keyword(name)}(${values}) END`;
}

const extreme = (name: string, description: string) =>
  scalarFunction({
    names: [name],
    usage: 'a, b, ...',
    description,
    takes: {
      min: 2,
      max: Infinity,
      convert(args, site) {
        const type = extremeType(args.map((argument) => accept(anyPrimitive, argument, site)));
        return args.map((each) => (types.isText(each.type) && !types.isText(type) ? each.type : type));
      },
    },
    returns: (args) => (args.find(({ type }) => !types.isText(type)) ?? args[0]).type,
    duckdb: (args, { returns, settings }) =>
      share(
        args.map((each) => lowerCast(each, returns, settings)),
        (values) => lowerExtreme(name, args, values),
      ),
    spark: (args, { returns, settings }) =>
      spark.share(
        args.map((each) => spark.lowerCast(each, returns, settings)),
        (values) => lowerExtreme(name, args, values),
      ),
  });

const isDecimal = (type: HiveType) => type.kind === 'decimal';
const decimalOrDouble = oneOf(matching('a number', isDecimal, DOUBLE), DOUBLE);

const NEVER_WRAPS = ['decimal', 'tinyint', 'smallint'];

function positiveRemainderType(a: DecimalType, b: DecimalType): DecimalType {
  const scale = Math.max(a.scale, b.scale);
  const whole = Math.max(a.precision - a.scale, b.precision - b.scale);
  return types.decimal(Math.min(whole + scale, types.MAX_DECIMAL_PRECISION), scale);
}

export const math = [
  scalarFunction({
    names: ['abs'],
    usage: 'x',
    description: 'The absolute value.',
    takes: [oneOf(types.INT, types.BIGINT, decimalOrDouble)],
    returns: ([x]) => x.type,
    duckdb: ([x]) =>
      types.isInteger(x.type) ? wrapTo(sql`abs(${widen(x, x.type.kind)})`, x.type.kind) : sql`abs(${x})`,
    spark: spark.same('abs'),
  }),
  scalarFunction({
    names: ['sign'],
    usage: 'x',
    description: '-1, 0 or 1, as `x` is negative, zero or positive.',
    takes: [decimalOrDouble],
    returns: ([x]) => (isDecimal(x.type) ? types.INT : DOUBLE),
    duckdb: ([x], { returns }) =>
      nativeCast(isDecimal(x.type) ? sql`sign(${x})` : sql`CASE WHEN isnan(${x}) THEN -1 ELSE sign(${x}) END`, returns),
    spark: ([x], { returns }) =>
      spark.nativeCast(sql`CASE WHEN ${x} = 0 THEN 0 WHEN isnan(${x}) THEN -1 ELSE sign(${x}) END`, returns),
  }),
  scalarFunction({
    names: ['pmod'],
    usage: 'a, b',
    description: 'The remainder with the sign of `b`; NULL when `b` is zero.',
    takes: numericOperands('%'),
    returns: ([a, b]) => (a.type.kind === 'decimal' ? positiveRemainderType(a.type, asDecimalType(b.type)) : a.type),
    duckdb([a, b], { returns }) {
      const remainder = typed(lowerArithmetic('%', a, b, returns), returns);
      return bind(remainder, (rest) => {
        const sum = lowerArithmetic('+', rest, b, returns);
        // Java adds the divisor to every remainder, which may wrap an int or a long around, or round a double.
        if (NEVER_WRAPS.includes(returns.kind))
          return sql`CASE WHEN sign(${rest}) * sign(${b}) < 0 THEN ${sum} ELSE ${rest} END`;
        return bind(typed(sum, returns), (shifted) => lowerArithmetic('%', shifted, b, returns));
      });
    },
    spark([a, b], { returns }) {
      const rest = spark.nativeCast(sql`${a} % ${b}`, returns);
      if (!NEVER_WRAPS.includes(returns.kind)) return sql`(${rest} + ${b}) % ${b}`;
      return spark.nativeCast(
        sql`CASE WHEN sign(${rest}) * sign(${b}) < 0 THEN ${rest} + ${b} ELSE ${rest} END`,
        returns,
      );
    },
  }),
  scalarFunction({
    names: ['power', 'pow'],
    usage: 'x, p',
    description: '`x` to the power `p`.',
    takes: [DOUBLE, DOUBLE],
    returns: DOUBLE,
    // C gives 1 for a base of 1 or -1 and a power that is not finite.
    duckdb: ([x, p]) =>
      sql`CASE WHEN abs(${x}) = 1 AND NOT isfinite(${p}) THEN CAST('nan' AS DOUBLE) ELSE pow(${x}, ${p}) END`,
    spark: spark.same('power'),
  }),
  ofDouble(
    'sqrt',
    'The square root; NULL if `x` is negative.',
    except((x) => sql`${x} < 0`, native('sqrt')),
  ),
  ofDouble('cbrt', 'The cube root.', cubeRoot, native('cbrt')),
  ofDouble('exp', 'e to the power `x`.'),
  ofDouble('ln', 'The natural logarithm; NULL unless `x` is positive.', except(notPositive, native('ln'))),
  ofDouble('log10', 'The logarithm to base 10.', except(notPositive, native('log10'))),
  ofDouble(
    'log2',
    'The logarithm to base 2.',
    except(notPositive, (x) => sql`ln(${x}) / ln(2e0)`),
  ),
  derivedFunction({
    names: ['log'],
    usage: '[base, ]x',
    description: 'The logarithm, natural unless a base is given; NULL unless the base is above 1.',
    takes: { min: 1, max: 2, convert: (args, site) => args.map((argument) => accept(DOUBLE, argument, site)) },
    expand: (args, { call }) => call(args.length === 1 ? 'ln' : 'log_base', ...args),
  }),
  scalarFunction({
    names: ['log_base'],
    usage: 'base, x',
    description: 'The logarithm to a base above 1.',
    internal: true,
    takes: [DOUBLE, DOUBLE],
    returns: DOUBLE,
    ...portable(([base, x]) => sql`CASE WHEN ${base} > 1 AND ${x} > 0 THEN ln(${x}) / ln(${base}) END`),
  }),
  ofDouble('sin', 'The sine of `x` radians.'),
  ofDouble('cos', 'The cosine of `x` radians.'),
  ofDouble('tan', 'The tangent of `x` radians.'),
  ofDouble('asin', 'The arc sine; NULL unless `x` is from -1 to 1.', except(beyondOne, native('asin'))),
  ofDouble('acos', 'The arc cosine; NULL unless `x` is from -1 to 1.', except(beyondOne, native('acos'))),
  ofDouble('atan', 'The arc tangent.'),
  ofDouble('sinh', 'The hyperbolic sine.'),
  ofDouble('cosh', 'The hyperbolic cosine.'),
  ofDouble('tanh', 'The hyperbolic tangent.'),
  ofDouble('degrees', '`x` radians in degrees.', (x) => sql`${x} * 180 / pi()`),
  ofDouble('radians', '`x` degrees in radians.', (x) => sql`${x} / 180 * pi()`),
  constant('e', 'The base of natural logarithms.', Math.E),
  constant('pi', 'The ratio of a circle to its diameter.', Math.PI),
  scalarFunction({
    names: ['factorial'],
    usage: 'n',
    description: '`n!`; NULL unless `n` is from 0 to 20.',
    takes: [types.INT],
    returns: types.BIGINT,
    duckdb: ([n]) => sql`CAST(factorial(CASE WHEN ${n} BETWEEN 0 AND 20 THEN ${n} END) AS BIGINT)`,
    spark: spark.same('factorial'),
  }),
  extreme('greatest', 'The greatest argument; NULL if any is NULL.'),
  extreme('least', 'The least argument; NULL if any is NULL.'),
];
