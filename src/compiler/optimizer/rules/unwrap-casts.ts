// A date that is compared with a timestamp, or a number with a wider one, is cast first. The engine can neither skip row
// groups by such a condition nor tell how many rows it keeps, so the constant takes the column's type instead.
import { powerOfTen } from '../../../core/data/decimals.js';
import { BOOLEAN, isInteger } from '../../../core/data/types.js';
import { toBigInt, type PresentValue } from '../../../core/data/values.js';
import type { Predicate } from '../../../core/filters/predicate.js';
import { call, conjunction, literal, mapChildren, type ColumnRef, type Expr } from '../../../spi/expr.js';
import { mapExpressions } from '../../../spi/plan-traversal.js';
import { rewriteNodes, type Rule } from '../rule.js';
import { toPredicate } from '../to-predicate.js';

export const unwrapCasts = {
  name: 'unwrap-casts',
  rewrite: (root) =>
    rewriteNodes(root, (plan) =>
      plan.kind === 'filter' || plan.kind === 'join' ? mapExpressions(plan, unwrapped) : undefined,
    ),
} satisfies Rule;

/** The result is true for the same rows. It may be false where the condition is NULL, so NOT is not entered. */
function unwrapped(condition: Expr): Expr {
  if (condition.kind !== 'call') return condition;
  if (condition.name === 'and' || condition.name === 'or') return mapChildren(condition, unwrapped);
  const column = condition.args.find((argument) => argument.kind === 'cast')?.operand;
  if (column?.kind !== 'column') return condition;
  if (column.type.kind !== 'date' && column.type.kind !== 'decimal' && !isInteger(column.type)) return condition;
  const { predicate, exact } = toPredicate(condition, new Set([column.id]), Infinity);
  return (exact ? restated(predicate, column) : undefined) ?? condition;
}

function restated(predicate: Predicate, column: ColumnRef): Expr | undefined {
  const { type } = column;
  const fits = (value: PresentValue) =>
    type.kind !== 'decimal' ||
    (toBigInt(value) < powerOfTen(type.precision) && toBigInt(value) > -powerOfTen(type.precision));
  const test = (name: string, values: readonly PresentValue[]) =>
    values.every(fits) ? call(name, [column, ...values.map((value) => literal(value, type))], BOOLEAN) : undefined;
  if (predicate.kind === 'compare') return test(predicate.operator, [predicate.value]);
  if (predicate.kind === 'in') return test('in', predicate.values);
  if (predicate.kind !== 'and') return undefined;
  const parts = predicate.parts.map((part) => restated(part, column));
  return parts.every((part) => part !== undefined) ? conjunction(parts) : undefined;
}
