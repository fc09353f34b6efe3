import { BOOLEAN } from '../../../core/data/types.js';
import { at, partition, sumOf } from '../../../core/lists.js';
import { call, conjunction, conjunctsOf, type Expr } from '../../../spi/expr.js';
import { columnsBeyond, freeColumns, outerColumns } from '../../../spi/plan-traversal.js';
import { outputOf, type Plan, type PlanOf } from '../../../spi/plan.js';
import { weightOf } from '../../limits.js';
import { MAX_INLINED_WEIGHT } from '../growth-budget.js';
import { filtered, idsOf, inline, isMovable } from '../conditions.js';
import { argumentsOf, isKey } from '../join-keys.js';
import { rewriteNodes, type Rule } from '../rule.js';
import { stillSorted } from '../still-sorted.js';

/**
 * Where EXISTS or IN refers to the enclosing row by more than equal keys, the embedded engine keeps every pair of rows that
 * matches. A semi or anti join stops at a row's first match.
 */
export const joinOnExists = {
  name: 'join-on-exists',
  rewrite(root) {
    const newColumn = columnsBeyond(root);
    return rewriteNodes(root, (plan) =>
      plan.kind === 'filter' && conjunctsOf(plan.condition).some(asJoin) && outerColumns(plan).length === 0
        ? stillSorted(plan, newColumn, joined)
        : undefined,
    );
  },
} satisfies Rule;

function joined({ input, condition }: PlanOf<'filter'>): Plan {
  const conditions = conjunctsOf(condition);
  const others = conditions.filter((each) => !asJoin(each));
  return conditions
    .flatMap((each) => asJoin(each) ?? [])
    .reduce((left, join): Plan => ({ kind: 'join', left, ...join }), filtered(input, others));
}

/** The node below the projections, and `values` in terms of its columns. */
function belowProjections(plan: Plan, values: readonly Expr[]): [Plan, readonly Expr[]] {
  if (plan.kind !== 'project' || sumOf(values, weightOf) > MAX_INLINED_WEIGHT) return [plan, values];
  const exprs = new Map(plan.assignments.map(({ column, expr }) => [column.id, expr]));
  return belowProjections(
    plan.input,
    values.map((value) => inline(value, exprs)),
  );
}

function asJoin(condition: Expr): Pick<PlanOf<'join'>, 'type' | 'right' | 'on'> | undefined {
  const [test = condition] = argumentsOf('not', condition);
  // NOT IN is not true where either side has a NULL, so it is no anti join.
  if (test.kind !== 'subquery' || (test.form !== 'exists' && (test.form !== 'any' || test !== condition)))
    return undefined;
  const [query, values] = belowProjections(test.plan, outputOf(test.plan).slice(0, test.operands.length));
  if (query.kind !== 'filter') return undefined;
  const inner = idsOf(outputOf(query.input));
  const isOwn = (part: Expr) => freeColumns(part).every(({ id }) => inner.has(id));
  const [own, links] = partition(conjunctsOf(query.condition), isOwn);
  if (links.every((each) => isKey(each, inner)) || outerColumns(query.input).length > 0) return undefined;
  const comparisons = test.operands.map((operand, i) => call(test.operator ?? '=', [operand, at(values, i)], BOOLEAN));
  const on = conjunction([...comparisons, ...links]);
  const type = test === condition ? 'semi' : 'anti';
  return isMovable(on) ? { type, right: filtered(query.input, own), on } : undefined;
}
