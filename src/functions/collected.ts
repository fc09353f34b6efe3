import type { ColumnRef, Expr } from '../spi/expr.js';
import type { AggregateCall } from '../spi/plan.js';

export const isCollector = ({ name }: AggregateCall): boolean => name === 'collect_list' || name === 'collect_set';

/** Functions of an array that never fail, so they may be computed for rows that a condition would have ruled out. */
const TOTAL = new Set(
  'size index concat_ws sort_array array_contains array_position array_min array_max array_distinct'.split(' '),
);

/** The array column that an expression makes something of, if it takes nothing else but constants and cannot fail. */
export function digestedArray(expr: Expr): ColumnRef | undefined {
  if (expr.kind !== 'call' || !TOTAL.has(expr.name)) return undefined;
  const [operand, other] = expr.args.filter((each) => (each.kind === 'cast' ? each.operand : each).kind !== 'literal');
  if (!operand || other) return undefined;
  return operand.kind === 'column' && operand.type.kind === 'array' ? operand : digestedArray(operand);
}
