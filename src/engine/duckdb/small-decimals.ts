// Hive's types make the product of two DECIMAL(15,2) a 128-bit number that may overflow. Where a table's bounds show
// that the values are small, the engine's own 64-bit arithmetic is exact. If a bound is false, that fails the statement.
import { precisionOf } from '../../core/data/decimals.js';
import { decimal, isInteger, type HiveType } from '../../core/data/types.js';
import { toBigInt } from '../../core/data/values.js';
import { literalOperand, nativeCast } from '../../functions/duckdb/types.js';
import { keyword, sql, typed, type Operand, type Sql } from '../../functions/sql.js';
import { literal, type ColumnRef, type Expr } from '../../spi/expr.js';
import { freeColumns, inputsOf, subqueriesOf } from '../../spi/plan-traversal.js';
import type { Plan, PlanOf } from '../../spi/plan.js';

const MAX_DIGITS = 17;

/** The most digits that a decimal column's values have, by the column's id. */
export type ColumnDigits = ReadonlyMap<number, number>;

const scaleOf = (type: HiveType) => (type.kind === 'decimal' ? type.scale : 0);

const digitsOfValue = (unscaled: bigint, scale: number) => Math.max(precisionOf({ unscaled, scale }), 1);

/** Infinity unless `expr` is sums, differences and products of small columns and literals, with no digit lost. */
function digitsOf(expr: Expr, columns: ColumnDigits): number {
  if (expr.kind === 'literal' && (typeof expr.value === 'bigint' || typeof expr.value === 'number'))
    return expr.type.kind === 'decimal' || isInteger(expr.type)
      ? digitsOfValue(BigInt(expr.value), scaleOf(expr.type))
      : Infinity;
  if (expr.type.kind !== 'decimal') return Infinity;
  const { precision, scale } = expr.type;
  if (expr.kind === 'column') return Math.min(columns.get(expr.id) ?? precision, precision);
  const fitting = (digits: number) => (digits <= Math.min(precision, MAX_DIGITS) ? digits : Infinity);
  if (expr.kind === 'cast')
    return scaleOf(expr.operand.type) === scale ? fitting(digitsOf(expr.operand, columns)) : Infinity;
  if (expr.kind !== 'call' || !['+', '-', '*'].includes(expr.name)) return Infinity;
  const [a = Infinity, b = Infinity] = expr.args.map((argument) => digitsOf(argument, columns));
  const [scaleA = 0, scaleB = 0] = expr.args.map(({ type }) => scaleOf(type));
  if (expr.name === '*') return scale === scaleA + scaleB ? fitting(a + b) : Infinity;
  return scale === Math.max(scaleA, scaleB) ? fitting(Math.max(a - scaleA, b - scaleB) + 1 + scale) : Infinity;
}

/** As `digitsOf`, but through a choice among values too. */
function boundOf(expr: Expr, columns: ColumnDigits): number {
  if (expr.kind !== 'call' || expr.name !== 'when') return digitsOf(expr, columns);
  const results = expr.args.filter((_, i, { length }) => i % 2 === 1 || i === length - 1);
  return Math.max(...results.map((result) => boundOf(result, columns)));
}

export function columnDigits(plan: Plan, columns = new Map<number, number>()): ColumnDigits {
  // A column that is read twice, from different files, takes the larger bound.
  const note = ({ id }: ColumnRef, digits: number) => columns.set(id, Math.max(digits, columns.get(id) ?? 0));
  for (const below of [...inputsOf(plan), ...subqueriesOf(plan)]) columnDigits(below, columns);
  if (plan.kind === 'scan') {
    for (const { column, virtual } of plan.columns) {
      if (column.type.kind !== 'decimal') continue;
      const bounds = virtual ? undefined : plan.planned?.boundsOf?.(column.name);
      const digits = bounds?.map((bound) => digitsOf(literal(bound, column.type), columns)) ?? [Infinity];
      note(column, Math.max(...digits));
    }
  } else if (plan.kind === 'project') {
    for (const { column, expr } of plan.assignments)
      if (column.type.kind === 'decimal') note(column, boundOf(expr, columns));
  }
  return columns;
}

function plainArithmetic(expr: Expr, column: (column: ColumnRef) => Sql): Sql {
  if (expr.kind === 'column') return column(expr);
  if (expr.kind === 'cast') return plainArithmetic(expr.operand, column);
  if (expr.kind === 'call') {
    const [a, b] = expr.args.map((argument) => plainArithmetic(argument, column));
    if (a && b) return sql`(${a} ${keyword(expr.name)} ${b})`;
  }
  if (expr.kind !== 'literal' || expr.value === null) throw new Error(`A ${expr.kind} is no small decimal`);
  const [unscaled, scale] = [toBigInt(expr.value), scaleOf(expr.type)];
  return literalOperand(unscaled, decimal(digitsOfValue(unscaled, scale), scale));
}

/** Decimal arithmetic without its guards, or undefined where it needs them. */
export function lowerSmallDecimal(
  expr: Expr,
  columns: ColumnDigits,
  column: (column: ColumnRef) => Sql,
): Operand | undefined {
  if (expr.type.kind !== 'decimal' || digitsOf(expr, columns) > MAX_DIGITS) return undefined;
  return typed(nativeCast(plainArithmetic(expr, column), expr.type), expr.type);
}

/** The type to sum a column as: a small one needs no guard against overflow. */
export const summedType = (expr: Expr, columns: ColumnDigits): HiveType =>
  expr.type.kind === 'decimal' && digitsOf(expr, columns) <= MAX_DIGITS
    ? decimal(Math.min(expr.type.precision, MAX_DIGITS), expr.type.scale)
    : expr.type;

/** An aggregation's input, in which the small values that are only summed stay 64 bits wide. */
export function narrowedInput({ input, keys, calls }: PlanOf<'aggregate'>, columns: ColumnDigits): Plan {
  if (input.kind !== 'project') return input;
  const otherUses = calls.flatMap(({ name, args }) =>
    args.filter(({ kind }) => name !== 'sum' || kind !== 'column').flatMap(freeColumns),
  );
  const keptWide = new Set([...keys, ...otherUses].map(({ id }) => id));
  const assignments = input.assignments.map(({ column, expr }) =>
    expr.kind === 'call' &&
    expr.type.kind === 'decimal' &&
    !keptWide.has(column.id) &&
    digitsOf(expr, columns) <= MAX_DIGITS
      ? { column, expr: { ...expr, type: decimal(MAX_DIGITS + 1, expr.type.scale) } }
      : { column, expr },
  );
  return { ...input, assignments };
}
