import { chunksOf, partition } from '../../../core/lists.js';
import { conjunctsOf, substitute, type Expr } from '../../../spi/expr.js';
import { columnsBeyond, hasSubquery, mapExpressions, mapInputs, subqueriesOf } from '../../../spi/plan-traversal.js';
import { keep, outputOf, projectOnto, type Assignment, type Plan, type PlanOf } from '../../../spi/plan.js';
import type { NewColumn } from '../../analyzer/analysis.js';
import { filtered } from '../conditions.js';
import { STAGE_COST, SUBQUERY_COST } from '../planning-cost.js';
import { rewriteNodes, type Rule } from '../rule.js';

const PER_NODE = STAGE_COST / SUBQUERY_COST;

/** Spreads the many subqueries of one node over several nodes, between which the plan can be cut into stages. */
export const spreadSubqueries = {
  name: 'spread-subqueries',
  rewrite(plan) {
    const newColumn = columnsBeyond(plan);
    return rewriteNodes(plan, (node) => {
      if (subqueriesOf(node).length <= PER_NODE) return undefined;
      if (node.kind === 'filter') return oneByOne(node, newColumn);
      if (node.kind === 'sort') return projectOnto(precomputed(node, newColumn), outputOf(node));
      return node.kind === 'project' ? precomputed(node, newColumn) : undefined;
    });
  },
} satisfies Rule;

/** Each condition stays one, which an engine runs as a semi join. Those with no subquery come first, as they did. */
function oneByOne({ input, condition }: PlanOf<'filter'>, newColumn: NewColumn): Plan {
  const [late, early] = partition(conjunctsOf(condition), hasSubquery);
  return late.reduce<Plan>(
    (rows, each) => {
      const node = filtered(rows, [each]);
      if (node.kind !== 'filter' || subqueriesOf(node).length <= PER_NODE) return node;
      return projectOnto(precomputed(node, newColumn), outputOf(rows));
    },
    filtered(input, early),
  );
}

/** The node with a column for each of its subqueries, which projections below it compute. */
function precomputed(node: PlanOf<'project' | 'filter' | 'sort'>, newColumn: NewColumn): Plan {
  const assignments = new Map<Expr, Assignment>();
  const columnFor = (expr: Expr) => {
    if (expr.kind !== 'subquery') return undefined;
    const assignment = assignments.get(expr) ?? { column: newColumn('subquery', expr.type), expr };
    assignments.set(expr, assignment);
    return assignment.column;
  };
  const restated = mapExpressions(node, (expr) => substitute(expr, columnFor));
  const layers = [...chunksOf([...assignments.values()], PER_NODE)].reduce<Plan>(
    (input, added) => ({ kind: 'project', input, assignments: [...outputOf(input).map(keep), ...added] }),
    node.input,
  );
  return mapInputs(restated, () => layers);
}
