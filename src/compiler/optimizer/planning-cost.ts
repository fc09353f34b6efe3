// DuckDB's time to plan and start a query grows with the cube of the joins that are stacked on each other, and faster
// still with subqueries, and it cannot be interrupted then. It also refuses a tree of over 1,000 levels.
import { subqueriesOf } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';

/** What a stage may cost: 400 projections, 33 joins or 16 subqueries. */
export const STAGE_COST = 400;
export const SUBQUERY_COST = 25;

// Each projection holds a vector for every column, in every thread.
const COLUMN_COST = 1 / 32;

const NODE_COSTS: Readonly<Record<Plan['kind'], number>> = {
  scan: 0,
  values: 0,
  materialize: 0,
  filter: 1,
  project: 1,
  sort: 1,
  limit: 1,
  'set-operation': 3,
  aggregate: 3,
  generate: 6,
  window: 6,
  join: 12,
};

/** Without that of the plans below it. */
export const ownCostOf = (node: Plan): number =>
  NODE_COSTS[node.kind] +
  SUBQUERY_COST * subqueriesOf(node).length +
  (node.kind === 'project' && node.assignments.some(({ expr }) => expr.kind !== 'column')
    ? COLUMN_COST * node.assignments.length
    : 0);
