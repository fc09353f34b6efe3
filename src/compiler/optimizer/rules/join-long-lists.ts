import { isInteger, sameType } from '../../../core/data/types.js';
import { mapChildren, type Expr } from '../../../spi/expr.js';
import { columnsBeyond, mapExpressions } from '../../../spi/plan-traversal.js';
import type { Plan } from '../../../spi/plan.js';
import type { NewColumn } from '../../analyzer/analysis.js';
import { rewriteNodes, type Rule } from '../rule.js';

const MAX_WRITTEN_ITEMS = 2000;

/**
 * Makes a long IN list a subquery of VALUES, which reaches the embedded engine as a file: that parses SQL slowly, and
 * cannot be interrupted then. It runs once the scans are planned, since handlers skip files by the list.
 */
export const joinLongLists = {
  name: 'join-long-lists',
  rewrite(plan) {
    const newColumn = columnsBeyond(plan);
    // A `$let` becomes a lambda, which cannot hold a subquery.
    const visit = (expr: Expr): Expr =>
      expr.kind === 'call' && expr.name === '$let' ? expr : (asSubquery(expr, newColumn) ?? mapChildren(expr, visit));
    return rewriteNodes(plan, (node) =>
      node.kind === 'filter' || node.kind === 'project' ? mapExpressions(node, visit) : undefined,
    );
  },
} satisfies Rule;

function asSubquery(expr: Expr, newColumn: NewColumn): Expr | undefined {
  if (expr.kind !== 'call' || expr.name !== 'in' || expr.args.length <= MAX_WRITTEN_ITEMS) return undefined;
  const [value, ...items] = expr.args;
  if (!value || !(value.type.kind === 'string' || isInteger(value.type))) return undefined;
  if (!items.every(({ kind, type }) => kind === 'literal' && sameType(type, value.type))) return undefined;
  const rows = items.map((item) => [item]);
  const plan: Plan = { kind: 'values', columns: [newColumn('item', value.type)], rows, isLiteral: true };
  return { kind: 'subquery', form: 'any', operator: '=', operands: [value], plan, type: expr.type };
}
