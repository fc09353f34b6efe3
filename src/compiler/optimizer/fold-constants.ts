// Replaces constant parts of conditions by their values, so that `day = date_sub(current_date, 1)` can skip files.
import { at } from '../../core/lists.js';
import { isPrimitive } from '../../core/data/types.js';
import type { Value } from '../../core/data/values.js';
import { isVolatile } from '../../functions/registry.js';
import { literal, someExpr, substitute, type Expr } from '../../spi/expr.js';
import { mapExpressions, scansOf, transformUp } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';

/** Computes constant expressions with the engine, so that folding cannot disagree with it. */
export type Evaluate = (constants: readonly Expr[]) => Promise<readonly Value[]>;

const isFoldable = (expr: Expr) =>
  expr.kind !== 'literal' &&
  isPrimitive(expr.type) &&
  !someExpr(expr, (part) => part.kind === 'column' || part.kind === 'subquery') &&
  !isVolatile(expr);

const inConditions = (plan: Plan, replacement: (expr: Expr) => Expr | undefined) =>
  transformUp(plan, (node) =>
    node.kind === 'filter' || node.kind === 'join'
      ? mapExpressions(node, (expr) => substitute(expr, replacement))
      : node,
  );

export async function foldConstants(plan: Plan, evaluate: Evaluate): Promise<Plan> {
  if (scansOf(plan).length === 0) return plan;
  const constants: Expr[] = [];
  const marked = inConditions(plan, (expr) => (isFoldable(expr) && constants.push(expr) ? expr : undefined));
  if (constants.length === 0) return plan;
  // A constant that fails may stand in a branch that no row takes, so its error waits for the query.
  const values = await evaluate(constants).catch(() => undefined);
  if (!values) return plan;
  const folded = new Map(constants.map((expr, i) => [expr, literal(at(values, i), expr.type)]));
  return inConditions(marked, (expr) => folded.get(expr));
}
