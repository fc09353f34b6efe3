// A condition that moves below a projection takes in the expressions of its columns, and one that moves into a union or
// to a join's other side is copied. Either would double it at each step of a chain, so both are rationed.
import { at, sumOf } from '../../core/lists.js';
import type { Expr } from '../../spi/expr.js';
import { freeColumns, nodesOf } from '../../spi/plan-traversal.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import { weightOf } from '../limits.js';

export const MAX_INLINED_WEIGHT = 1000;
// Each projection counts as more than its expression, which also bounds how deep a condition gets.
const PROJECTION_WEIGHT = 20;
const ALLOWANCE = 20_000;
const ALLOWANCE_PER_NODE = 100;

/** What the conditions of one plan may grow by. Most plans never ask, so nothing is worked out before one does. */
export class GrowthBudget {
  private known: { readonly weights: ReadonlyMap<number, number>; left: number } | undefined;

  constructor(private readonly root: Plan) {}

  /** Whether a condition would still be small once it had taken in every expression between it and the tables. */
  staysSmall(condition: Expr): boolean {
    return addedWeight(condition, this.state().weights) <= MAX_INLINED_WEIGHT;
  }

  /** Takes this much weight from the budget. No one gets over half, so a long condition cannot crowd out short ones. */
  spend(weight: number): boolean {
    const state = this.state();
    if (weight > state.left / 2) return false;
    state.left -= weight;
    return true;
  }

  private state() {
    if (this.known) return this.known;
    const nodes = nodesOf(this.root);
    return (this.known = { weights: inlinedWeights(nodes), left: ALLOWANCE + ALLOWANCE_PER_NODE * nodes.length });
  }
}

const addedWeight = (expr: Expr, weights: ReadonlyMap<number, number>) =>
  sumOf(freeColumns(expr), ({ id }) => weights.get(id) ?? 0);

/** By the id of a computed column, what a use of it grows by on its way to the tables. */
function inlinedWeights(nodes: readonly Plan[]): Map<number, number> {
  const weights = new Map<number, number>();
  for (const node of nodes.toReversed()) {
    if (node.kind === 'project') {
      for (const { column, expr } of node.assignments) {
        const own = expr.kind === 'column' || expr.kind === 'literal' ? 0 : PROJECTION_WEIGHT + weightOf(expr);
        weights.set(column.id, own + addedWeight(expr, weights));
      }
    } else if (node.kind === 'set-operation') {
      const branches = node.inputs.map(outputOf);
      for (const [i, { id }] of node.columns.entries())
        weights.set(id, Math.max(...branches.map((columns) => addedWeight(at(columns, i), weights))));
    }
  }
  return weights;
}
