import { precisionOf, withoutTrailingZeros } from '../../../core/data/decimals.js';
import { at } from '../../../core/lists.js';
import * as types from '../../../core/data/types.js';
import { BOOLEAN, type HiveType } from '../../../core/data/types.js';
import { literal, type Expr } from '../../../spi/expr.js';
import { comparisonType, prohibitedConversion } from '../../coercion.js';
import { convert, exactNumber } from '../../convert.js';
import { derivedFunction, portable, scalarFunction, type CallSite } from '../../definition.js';
import { lowerCast } from '../../duckdb/cast.js';
import { microsOf, nanosOf } from '../../duckdb/timestamps.js';
import { anyType, signature, type Signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { freshVariable, keyword, sql, type Operand, type Sql } from '../../sql.js';

/**
 * The type that a constant counts as beside a value of type `other`. Hive reads it as that type where nothing is
 * lost, so a bigint compared with '9007199254740993' stays exact, and the column needs no cast.
 */
export function typeBeside(expr: Expr, other: HiveType): HiveType {
  if (expr.kind !== 'literal' || other.kind === 'string') return expr.type;
  // Long IN lists are mostly these, which always fit.
  if (expr.type.kind === 'int' && expr.value !== null && (other.kind === 'int' || other.kind === 'bigint'))
    return other;
  const isConvertible = () => convert(expr, other).kind === 'literal';
  if (other.kind === 'timestamp' && isConvertible()) return other;
  if (other.kind === 'char' && typeof expr.value === 'string')
    return { ...other, length: Math.max(other.length, expr.value.length) };
  const exact = exactNumber(expr);
  if (!exact) return expr.type;
  const number = withoutTrailingZeros(exact);
  if (types.isInteger(other) && number.scale === 0 && isConvertible()) return other;
  if (other.kind === 'float') return other;
  const precision = precisionOf(number);
  const fits = precision <= types.MAX_DECIMAL_PRECISION;
  return other.kind === 'decimal' && fits ? types.decimal(precision, number.scale) : expr.type;
}

/** The type that `left` and each of `others` are compared in. Hive first finds one for `others` alone. */
export function comparedAs(left: Expr, others: readonly Expr[], site: CallSite): HiveType {
  const all = [left, ...others].map(({ type }) => type);
  const timestamp = all.some(types.isNumeric) ? all.find(types.isTimestamp) : undefined;
  const prohibited = timestamp && prohibitedConversion(timestamp, types.DOUBLE, site.settings);
  if (prohibited) return site.fail(prohibited);
  const beside = (a: HiveType, b: HiveType, argument: Expr) =>
    comparisonType(a, b) ?? site.fail(`cannot compare ${types.typeName(a)} with ${types.typeName(b)}`, argument);
  const common = others.reduce<HiveType>(
    (type, other) => beside(type, left.kind === 'literal' ? other.type : typeBeside(other, left.type), other),
    types.VOID,
  );
  const first = at(others, 0);
  return beside(first.kind === 'literal' ? left.type : typeBeside(left, common), common, first);
}

const comparable = (max: number): Signature => ({
  min: 2,
  max,
  convert: ([left, ...others], site) => new Array<HiveType>(others.length + 1).fill(comparedAs(left, others, site)),
});

/** DuckDB merges two inequalities into a BETWEEN, which it cannot run on structs and lists. */
function compare(a: Operand, operator: string, b: Operand): Sql {
  const by = (x: Sql, y: Sql, using = operator) => sql`${x} ${keyword(using)} ${y}`;
  if (!/^[<>]=?$/.test(operator)) return by(a, b);
  if (types.isTimestamp(a.type) && a.type.precision === 'nanos') {
    // The first test alone can skip row groups.
    const [x, y] = [microsOf(a), microsOf(b)];
    return sql`(${by(x, y, `${operator.charAt(0)}=`)} AND (${x} <> ${y} OR ${by(nanosOf(a), nanosOf(b))}))`;
  }
  if (types.isPrimitive(a.type)) return by(a, b);
  const [x, y] = [freshVariable(), freshVariable()];
  return sql`invoke(lambda ${x}, ${y}: ${by(x, y)}, ${a}, ${b})`;
}

const sparkCompare = (a: Operand, operator: string, b: Operand) =>
  spark.ordersAlike(a.type) || !/^[<>]=?$/.test(operator) ? sql`${a} ${keyword(operator)} ${b}` : undefined;

const comparison = (names: readonly [string, ...string[]], description: string, operator = names[0]) =>
  scalarFunction({
    names,
    usage: 'a, b',
    description,
    takes: comparable(2),
    returns: BOOLEAN,
    duckdb: ([a, b]) => compare(a, operator, b),
    spark: ([a, b]) => sparkCompare(a, operator, b),
  });

export const comparisons = [
  comparison(['=', '=='], 'Whether `a` equals `b`.'),
  comparison(['<>', '!='], 'Whether `a` differs from `b`.'),
  comparison(['<'], 'Whether `a` is less than `b`.'),
  comparison(['<='], 'Whether `a` is at most `b`.'),
  comparison(['>'], 'Whether `a` is greater than `b`.'),
  comparison(['>='], 'Whether `a` is at least `b`.'),
  comparison(
    ['<=>', 'is_not_distinct_from'],
    'Like `=`, but two NULLs are equal and the result is never NULL.',
    'IS NOT DISTINCT FROM',
  ),
  scalarFunction({
    names: ['in'],
    usage: 'a, b, ...',
    description: '`a IN (b, ...)`: whether `a` equals one of the others.',
    takes: comparable(Infinity),
    returns: BOOLEAN,
    ...portable(([value, ...candidates]) => sql`${value} IN (${candidates})`),
  }),
  scalarFunction({
    names: ['between'],
    usage: 'a, low, high',
    description: '`a BETWEEN low AND high`, both ends included.',
    takes: { ...comparable(3), min: 3 },
    returns: BOOLEAN,
    duckdb: ([value, low, high]) => sql`${compare(value, '>=', low)} AND ${compare(value, '<=', high)}`,
    spark: ([value, low, high]) =>
      spark.ordersAlike(value.type) ? sql`${value} >= ${low} AND ${value} <= ${high}` : undefined,
  }),
  derivedFunction({
    names: ['nullif'],
    usage: 'a, b',
    description: 'NULL if `a` equals `b`, else `a`.',
    takes: signature([anyType, anyType]),
    expand([a, b], site) {
      const { call, cast } = site;
      if (!site.isVolatile(a)) return call('when', call('=', a, b), literal(null, a.type), a);
      return call('$unless_equal', a, cast(b, comparedAs(a, [b], site)));
    },
  }),
  scalarFunction({
    names: ['$unless_equal'],
    usage: 'a, b',
    description: 'As `nullif`, but evaluates `a` once. They are compared in the type of `b`.',
    internal: true,
    takes: [anyType, anyType],
    returns: ([a]) => a.type,
    duckdb: ([a, b], { settings }) => sql`CASE WHEN ${lowerCast(a, b.type, settings)} = ${b} THEN NULL ELSE ${a} END`,
    spark: ([a, b], { settings }) => sql`if(${spark.lowerCast(a, b.type, settings)} = ${b}, NULL, ${a})`,
  }),
];
