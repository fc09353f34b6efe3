import { precisionOf } from '../../../core/data/decimals.js';
import * as types from '../../../core/data/types.js';
import type { DecimalType, HiveType, IntegerKind } from '../../../core/data/types.js';
import type { Expr } from '../../../spi/expr.js';
import { asDecimalType, commonNumericType } from '../../coercion.js';
import { exactNumber, foldIntegers } from '../../convert.js';
import { portable, scalarFunction, type CallSite } from '../../definition.js';
import { decimalArithmetic, type DecimalOperator } from '../../duckdb/decimals.js';
import { widen, wrapTo, wrapWidened } from '../../duckdb/integers.js';
import { nativeCast } from '../../duckdb/types.js';
import { accept, anyInteger, anyNumber, matching, oneOf, type Signature } from '../../parameters.js';
import * as spark from '../../spark/index.js';
import { keyword, sql, type Operand, type Sql } from '../../sql.js';

const MIN_SCALE = 6;

/** Past 38 digits, Hive keeps the whole digits and gives up scale, down to six. */
function boundedDecimal(precision: number, scale: number): DecimalType {
  const excess = Math.max(precision - types.MAX_DECIMAL_PRECISION, 0);
  return types.decimal(precision - excess, Math.max(scale - excess, Math.min(scale, MIN_SCALE)));
}

function decimalResult(operator: DecimalOperator, a: DecimalType, b: DecimalType): DecimalType {
  const [wholeA, wholeB] = [a.precision - a.scale, b.precision - b.scale];
  if (operator === '*') return boundedDecimal(a.precision + b.precision + 1, a.scale + b.scale);
  if (operator === '/') {
    const scale = Math.max(MIN_SCALE, a.scale + b.precision + 1);
    return boundedDecimal(wholeA + b.scale + scale, scale);
  }
  const scale = Math.max(a.scale, b.scale);
  return boundedDecimal((operator === '%' ? Math.min(wholeA, wholeB) : Math.max(wholeA, wholeB) + 1) + scale, scale);
}

/** Beside a decimal, an integer constant counts with just its own digits. */
function decimalOperandType(operand: Expr): DecimalType {
  const expr = foldIntegers(operand);
  if (expr.type.kind === 'void') return types.decimal(1, 0);
  const constant = expr.kind === 'literal' && types.isInteger(expr.type) ? exactNumber(expr) : undefined;
  return constant ? types.decimal(precisionOf(constant), 0) : asDecimalType(expr.type);
}

/** Two numbers, converted to the type that `operator` works in. */
export const numericOperands = (operator: DecimalOperator): Signature => ({
  min: 2,
  max: 2,
  convert([a, b], site) {
    const given = [a, b].filter((operand) => operand.type.kind !== 'void');
    const type = (given.length > 0 ? given : [a])
      .map((each) => accept(anyNumber, each, site))
      .reduce(commonNumericType);
    if (type.kind === 'decimal') return [decimalOperandType(a), decimalOperandType(b)];
    return operator === '/' ? [types.DOUBLE, types.DOUBLE] : [type, type];
  },
});

const numericResult = (operator: DecimalOperator, a: HiveType, b: HiveType): HiveType =>
  a.kind === 'decimal' ? decimalResult(operator, a, asDecimalType(b)) : a;

function integerArithmetic(operator: DecimalOperator, a: Sql, b: Sql, kind: IntegerKind): Sql {
  // DuckDB overflows on the least integer modulo -1.
  if (operator === '%')
    return sql`${a} % CASE ${b} WHEN 0 THEN NULL WHEN -1 THEN ${nativeCast(sql`1`, { kind })} ELSE ${b} END`;
  const apply = (left: Sql) => sql`${left} ${keyword(operator)} ${b}`;
  const wrapped = wrapWidened(sql`(${apply(widen(a, kind))})`, kind);
  if (kind !== 'bigint') return wrapped;
  // Only the rows near overflow pay for 128 bits. `try` would cost an exception for each row that overflows.
  return sql`CASE WHEN abs(${apply(sql`CAST(${a} AS DOUBLE)`)}) < 9e18 THEN ${apply(a)} ELSE ${wrapped} END`;
}

/** Hive's arithmetic: integers wrap around, decimals overflow to NULL, and a zero divisor gives NULL. */
export function lowerArithmetic(operator: DecimalOperator, a: Operand, b: Operand, type: HiveType): Sql {
  if (type.kind === 'decimal') return decimalArithmetic(operator, a, b, type);
  if (types.isInteger(type)) return integerArithmetic(operator, a, b, type.kind);
  return sql`${a} ${keyword(operator)} ${operator === '/' || operator === '%' ? sql`nullif(${b}, 0)` : b}`;
}

const binary = (names: readonly [DecimalOperator, ...string[]], description: string) =>
  scalarFunction({
    names,
    usage: 'a, b',
    description,
    takes: numericOperands(names[0]),
    returns: ([a, b]) => numericResult(names[0], a.type, b.type),
    duckdb: ([a, b], { returns }) => lowerArithmetic(names[0], a, b, returns),
    spark: ([a, b], { returns }) => spark.nativeCast(sql`${a} ${keyword(names[0])} ${b}`, returns),
  });

const commonInteger = (args: readonly Expr[], site: CallSite) =>
  args.map((argument) => accept(anyInteger, argument, site)).reduce(commonNumericType);

const bitwise = (name: string, description: string, lower: (a: Sql, b: Sql) => Sql) =>
  scalarFunction({
    names: [name],
    usage: 'a, b',
    description,
    takes: { min: 2, max: 2, convert: (args, site) => args.map(() => commonInteger(args, site)) },
    returns: ([a]) => a.type,
    duckdb: ([a, b]) => lower(a, b),
    spark: ([a, b]) => sql`${a} ${keyword(name)} ${b}`,
  });

const signed = oneOf(anyNumber, matching('an interval', types.isInterval));

export const arithmetic = [
  binary(['+'], 'The sum. Integers wrap around; a decimal that overflows is NULL.'),
  binary(['-'], 'The difference.'),
  binary(['*'], 'The product.'),
  binary(['/'], 'The quotient, a double unless it is of decimals; NULL when `b` is zero.'),
  binary(['%', 'mod'], 'The remainder, with the sign of `a`; NULL when `b` is zero.'),
  scalarFunction({
    names: ['div'],
    usage: 'a, b',
    description: 'The quotient of two integers, rounded towards zero.',
    takes: [types.BIGINT, types.BIGINT],
    returns: types.BIGINT,
    // Only the least BIGINT divided by -1 overflows.
    duckdb: ([a, b]) =>
      sql`CASE WHEN ${b} = -1 THEN ${wrapTo(sql`- ${widen(a, 'bigint')}`, 'bigint')} ELSE ${a} // nullif(${b}, 0) END`,
    spark: ([a, b]) => sql`${a} div ${b}`,
  }),
  scalarFunction({
    names: ['negative'],
    usage: 'a',
    description: '`-a`.',
    takes: [signed],
    returns: ([a]) => a.type,
    duckdb: ([a]) => (types.isInteger(a.type) ? wrapTo(sql`- ${widen(a, a.type.kind)}`, a.type.kind) : sql`- ${a}`),
    spark: ([a]) => sql`- ${a}`,
  }),
  scalarFunction({
    names: ['positive'],
    usage: 'a',
    description: '`+a`.',
    takes: [signed],
    returns: ([a]) => a.type,
    ...portable(([a]) => a),
  }),
  bitwise('&', 'Bitwise and.', (a, b) => sql`${a} & ${b}`),
  bitwise('|', 'Bitwise or.', (a, b) => sql`${a} | ${b}`),
  bitwise('^', 'Bitwise exclusive or.', (a, b) => sql`xor(${a}, ${b})`),
  scalarFunction({
    names: ['~'],
    usage: 'a',
    description: 'Bitwise not.',
    takes: [anyInteger],
    returns: ([a]) => a.type,
    ...portable(([a]) => sql`~ ${a}`),
  }),
];
