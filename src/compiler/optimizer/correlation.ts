// A correlated EXISTS or IN, as the rows that it searches and the condition that links them to the enclosing row.
import { BOOLEAN } from '../../core/data/types.js';
import { at, partition, sumOf } from '../../core/lists.js';
import { call, conjunction, conjunctsOf, type Expr, type Subquery } from '../../spi/expr.js';
import { freeColumns, outerColumns } from '../../spi/plan-traversal.js';
import { outputOf, type Plan, type PlanOf } from '../../spi/plan.js';
import { weightOf } from '../limits.js';
import { filtered, idsOf, inline, isMovable } from './conditions.js';
import { MAX_INLINED_WEIGHT } from './growth-budget.js';
import { isKey } from './join-keys.js';

export type Correlation = Pick<PlanOf<'join'>, 'right' | 'on'>;

/** The node below the projections, and `values` in terms of its columns. */
function belowProjections(plan: Plan, values: readonly Expr[]): [Plan, readonly Expr[]] {
  if (plan.kind !== 'project' || sumOf(values, weightOf) > MAX_INLINED_WEIGHT) return [plan, values];
  const exprs = new Map(plan.assignments.map(({ column, expr }) => [column.id, expr]));
  const restated = values.map((value) => inline(value, exprs));
  return belowProjections(plan.input, restated);
}

/** Undefined where the link is only equal keys, which the engine handles well, or is deeper in the subquery. */
export function correlationBeyondKeys({ plan, operands, operator = '=' }: Subquery): Correlation | undefined {
  const [query, values] = belowProjections(plan, outputOf(plan).slice(0, operands.length));
  if (query.kind !== 'filter') return undefined;
  const inner = idsOf(outputOf(query.input));
  const isOwn = (part: Expr) => freeColumns(part).every(({ id }) => inner.has(id));
  const [own, links] = partition(conjunctsOf(query.condition), isOwn);
  if (links.every((each) => isKey(each, inner)) || outerColumns(query.input).length > 0) return undefined;
  const on = conjunction([
    ...operands.map((operand, i) => call(operator, [operand, at(values, i)], BOOLEAN)),
    ...links,
  ]);
  return isMovable(on) ? { right: filtered(query.input, own), on } : undefined;
}
