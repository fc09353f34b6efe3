// Replaces constant parts of conditions by their values, so that `day = date_sub(current_date, 1)` can skip files.
import { at } from '../../../core/lists.js';
import { isPrimitive } from '../../../core/data/types.js';
import { constantShift } from '../../../functions/families/time/constant-shifts.js';
import { isVolatile } from '../../../functions/registry.js';
import { literal, someExpr, substitute, type Expr } from '../../../spi/expr.js';
import { mapExpressions, scansOf } from '../../../spi/plan-traversal.js';
import type { Plan } from '../../../spi/plan.js';
import { rewriteNodes, type Rule } from '../rule.js';

const isFoldable = (expr: Expr) =>
  expr.kind !== 'literal' &&
  isPrimitive(expr.type) &&
  !someExpr(expr, (part) => part.kind === 'column' || part.kind === 'subquery') &&
  !isVolatile(expr);

const inConditions = (plan: Plan, replacement: (expr: Expr) => Expr | undefined) =>
  rewriteNodes(plan, (node) =>
    node.kind === 'filter' || node.kind === 'join'
      ? mapExpressions(node, (expr) => substitute(expr, replacement))
      : undefined,
  );

export const foldConstants = {
  name: 'fold-constants',
  async rewrite(plan, evaluate) {
    const constants: Expr[] = [];
    inConditions(plan, (expr) => (isFoldable(expr) && constants.push(expr) ? expr : undefined));
    if (constants.length === 0 || scansOf(plan).length === 0) return undefined;
    // A constant that fails may stand in a branch that no row takes, so its error waits for the query.
    const values = await evaluate(constants.map((expr) => constantShift(expr) ?? expr)).catch(() => undefined);
    if (!values) return undefined;
    const folded = new Map(constants.map((expr, i) => [expr, literal(at(values, i), expr.type)]));
    return inConditions(plan, (expr) => folded.get(expr));
  },
} satisfies Rule;
