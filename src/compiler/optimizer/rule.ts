import type { Value } from '../../core/data/values.js';
import type { Expr } from '../../spi/expr.js';
import { transformUp } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';

/** Computes constant expressions with the engine, so that folding cannot disagree with it. */
export type Evaluate = (constants: readonly Expr[]) => Promise<readonly Value[]>;

/** A rewrite that keeps a plan's rows and columns. What it gives may be larger only by a constant factor. */
export interface Rule {
  readonly name: string;
  /** Takes a whole plan, and gives undefined when that would not change. */
  rewrite(plan: Plan, evaluate: Evaluate): Plan | undefined | Promise<Plan | undefined>;
}

/** Traversals give back the very node in which nothing was replaced. */
export const ifChanged = (before: Plan, after: Plan): Plan | undefined => (after === before ? undefined : after);

/** Offers each node to `rewrite` once, from the leaves up. */
export const rewriteNodes = (plan: Plan, rewrite: (node: Plan) => Plan | undefined): Plan | undefined =>
  ifChanged(
    plan,
    transformUp(plan, (node) => rewrite(node) ?? node),
  );
