import { conjunctsOf, type Expr } from '../../../spi/expr.js';
import { columnsBeyond, outerColumns } from '../../../spi/plan-traversal.js';
import type { Plan, PlanOf } from '../../../spi/plan.js';
import { filtered } from '../conditions.js';
import { correlationBeyondKeys } from '../correlation.js';
import { argumentsOf } from '../join-keys.js';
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

function asJoin(condition: Expr): Pick<PlanOf<'join'>, 'type' | 'right' | 'on'> | undefined {
  const [test = condition] = argumentsOf('not', condition);
  const type = test === condition ? 'semi' : 'anti';
  // NOT IN is not true where either side has a NULL, so it is no anti join.
  if (test.kind !== 'subquery' || test.form === 'scalar' || (test.form === 'any' && type === 'anti')) return undefined;
  const correlation = correlationBeyondKeys(test);
  return correlation && { type, ...correlation };
}
