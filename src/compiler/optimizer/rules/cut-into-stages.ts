import { sumOf } from '../../../core/lists.js';
import {
  freeColumns,
  inputsOf,
  mapInputs,
  mapSubqueries,
  outerColumns,
  subqueriesOf,
} from '../../../spi/plan-traversal.js';
import { outputOf, type Plan } from '../../../spi/plan.js';
import { ownCostOf, STAGE_COST } from '../planning-cost.js';
import { ifChanged, type Rule } from '../rule.js';

// Storing rows costs time and space, so a plan that is only somewhat deep stays whole.
const MAX_WHOLE_COST = 2 * STAGE_COST;

/**
 * Cuts a very deep plan into `materialize` nodes, which the embedded engine plans and runs one at a time. It runs once
 * the scans are planned, so every condition has reached its table.
 */
export const cutIntoStages = {
  name: 'cut-into-stages',
  rewrite(plan) {
    const costs = new Map<Plan, number>();
    const costOf = (node: Plan): number => {
      const cost = costs.get(node) ?? costOver(node, costOf);
      costs.set(node, cost);
      return cost;
    };
    const cut = (node: Plan): Plan => {
      if (costOf(node) < STAGE_COST) return node;
      const withInputs = mapInputs(node, (input) => stage(cut(input)));
      // A subquery that refers to the enclosing rows cannot run before them.
      return mapSubqueries(withInputs, (query) => (outerColumns(query).length > 0 ? query : stage(cut(query))));
    };
    // A later table may be what links those of a product, and a sort only keeps its top rows beside a LIMIT.
    const isFull = (node: Plan) =>
      costOf(node) >= (hasProduct(node) ? MAX_WHOLE_COST : STAGE_COST) && node.kind !== 'sort';
    const stage = (source: Plan): Plan =>
      isFull(source) ? { kind: 'materialize', source, columns: outputOf(source) } : source;
    return costOf(plan) > MAX_WHOLE_COST ? ifChanged(plan, cut(plan)) : undefined;
  },
} satisfies Rule;

/** The branches of a union, and subqueries, are planned side by side. The inputs of a join are planned together. */
function costOver(node: Plan, costOf: (below: Plan) => number): number {
  const [inputs, subqueries] = [inputsOf(node), subqueriesOf(node)];
  const below = node.kind === 'join' ? [sumOf(inputs, costOf)] : inputs.map(costOf);
  return ownCostOf(node) + Math.max(0, ...below, ...subqueries.map(costOf));
}

const hasProduct = (node: Plan): boolean =>
  node.kind === 'join' && (freeColumns(node.on).length === 0 || inputsOf(node).some(hasProduct));
