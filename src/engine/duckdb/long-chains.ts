// DuckDB limits the depth of an expression, and its search for common parts takes cubic time in that. So a long chain
// such as `a + b + …` is cut into groups, each a lambda over the result so far, and one more lambda hides them all.
import { at } from '../../core/lists.js';
import { freshVariable, sql, typed, type Operand } from '../../functions/sql.js';
import { childrenOf, type Expr } from '../../spi/expr.js';

const LONG = 24;
const GROUP = 16;

/** A lambda cannot hold a subquery, and another long chain would add its lambdas to these. */
export const fitsInLambda = (expr: Expr, levels = LONG): boolean =>
  expr.kind !== 'subquery' && levels > 0 && childrenOf(expr).every((child) => fitsInLambda(child, levels - 1));

const firstOperandOf = (expr: Expr) => (expr.kind === 'subquery' ? undefined : childrenOf(expr)[0]);

/** The steps that each take the one before as their first operand, which is always evaluated. `last` is the last. */
function stepsUpTo(last: Expr): Expr[] {
  const steps: Expr[] = [];
  for (let step = last, first; (first = firstOperandOf(step)); step = first) steps.push(step);
  if (steps.length < LONG) return [];
  const misfit = steps.findIndex((step) => childrenOf(step).some((operand, i) => i > 0 && !fitsInLambda(operand)));
  return steps.slice(0, misfit < 0 ? undefined : misfit).reverse();
}

export function invoked(value: Operand, build: (value: Operand) => Operand): Operand {
  const variable = freshVariable();
  const body = build(typed(variable, value.type));
  return typed(sql`invoke(lambda ${variable}: ${body}, ${value})`, body.type);
}

/** Lowers one node, with the given way to lower its operands. */
export type LowerStep = (step: Expr, lowerOperand: (operand: Expr) => Operand) => Operand;

/** Undefined unless `expr` ends a long chain. */
export function lowerLongChain(expr: Expr, lower: (expr: Expr) => Operand, lowerStep: LowerStep): Operand | undefined {
  const steps = stepsUpTo(expr);
  if (steps.length < LONG) return undefined;
  const next = (before: Operand, step: Expr) =>
    lowerStep(step, (operand) => (operand === firstOperandOf(step) ? before : lower(operand)));
  return invoked(lower(at(childrenOf(at(steps, 0)), 0)), (start) => {
    let result = start;
    for (let i = 0; i < steps.length; i += GROUP)
      result = invoked(result, (before) => steps.slice(i, i + GROUP).reduce(next, before));
    return result;
  });
}
