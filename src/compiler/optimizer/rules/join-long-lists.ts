import { isInteger, sameType } from '../../../core/data/types.js';
import { at, groupBy, isSameList } from '../../../core/lists.js';
import { childrenOf, substitute, type Call, type Expr } from '../../../spi/expr.js';
import { columnsBeyond, expressionsOf, mapExpressions, nodesOf } from '../../../spi/plan-traversal.js';
import type { Plan } from '../../../spi/plan.js';
import { rewriteNodes, type Rule } from '../rule.js';
import { stillSorted } from '../still-sorted.js';

const MIN_ITEMS = 200;
/** In all copies of a list, as the branches of a union have them. */
const MAX_WRITTEN_ITEMS = 2000;

const takesSubqueries = (plan: Plan) => plan.kind === 'filter' || plan.kind === 'project';

/**
 * Makes a long IN list a subquery of VALUES, which reaches the embedded engine as a file: that parses SQL slowly, and
 * cannot be interrupted then. It runs once the scans are planned, since handlers skip files by the list.
 */
export const joinLongLists = {
  name: 'join-long-lists',
  rewrite(root) {
    const lists = nodesOf(root).filter(takesSubqueries).flatMap(expressionsOf).flatMap(longListsIn);
    if (lists.length === 0) return undefined;
    const [newColumn, subqueries] = [columnsBeyond(root), new Map<Expr, Expr>()];
    for (const copies of groupBy(lists, ({ args }) => args[1]).values()) {
      const items = at(copies, 0).args.slice(1);
      if (items.length * copies.length <= MAX_WRITTEN_ITEMS) continue;
      const columns = [newColumn('item', at(items, 0).type)];
      const plan: Plan = { kind: 'values', columns, rows: items.map((item) => [item]), isLiteral: true };
      for (const list of copies.filter(({ args }) => isSameList(args.slice(1), items))) {
        const operands = list.args.slice(0, 1);
        subqueries.set(list, { kind: 'subquery', form: 'any', operator: '=', operands, plan, type: list.type });
      }
    }
    const restate = (expr: Expr) => substitute(expr, (part) => (isLet(part) ? part : subqueries.get(part)));
    const joined = (node: Plan) => mapExpressions(node, restate);
    return rewriteNodes(root, (node) =>
      takesSubqueries(node) && joined(node) !== node ? stillSorted(node, newColumn, joined) : undefined,
    );
  },
} satisfies Rule;

/** It becomes a lambda, which cannot hold a subquery. */
const isLet = (expr: Expr) => expr.kind === 'call' && expr.name === '$let';

function longListsIn(expr: Expr): Call[] {
  if (expr.kind !== 'call' || expr.name !== 'in' || expr.args.length <= MIN_ITEMS)
    return childrenOf(expr).flatMap(longListsIn);
  const { type } = at(expr.args, 0);
  const isPlain = expr.args.slice(1).every((item) => item.kind === 'literal' && sameType(item.type, type));
  return isPlain && (type.kind === 'string' || isInteger(type)) ? [expr] : [];
}
