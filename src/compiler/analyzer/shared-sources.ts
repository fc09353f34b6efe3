// The FROM of a multi-insert, and a common table that Hive materializes, give every consumer the same rows.
import { isFloating, isPrimitive } from '../../core/data/types.js';
import { isVolatile } from '../../functions/registry.js';
import { expressionsOf, inputsOf, isSorted, nodesOf, outerColumns } from '../../spi/plan-traversal.js';
import { outputOf, type AggregateCall, type Plan, projectOnto } from '../../spi/plan.js';
import { rowOrderOf } from '../optimizer/row-order.js';
import type { Analysis } from './analysis.js';

/** A list's order and the last digits of a sum depend on how the threads shared the rows. */
const mayVary = ({ column: { type } }: AggregateCall): boolean => isFloating(type) || !isPrimitive(type);

/** A LIMIT and a window may each settle ties in another way the next time. */
function isRepeatable(node: Plan): boolean {
  if (node.kind === 'limit' || node.kind === 'window') return false;
  if (node.kind === 'scan') return !node.table.isUnpinned;
  if (node.kind === 'materialize') return !node.isOptional;
  return !(node.kind === 'aggregate' && node.calls.some(mayVary)) && !expressionsOf(node).some(isVolatile);
}

/** A plan that gives the same rows wherever it is used. One that does so anyway is left for each consumer to prune. */
export const evaluatedOnce = (plan: Plan, analysis: Analysis): Plan =>
  nodesOf(plan).every(isRepeatable) ? plan : materialized(plan, analysis);

// Rules recurse, and the call stack holds some 1,500 levels of a plan.
const MAX_DEPTH = 700;

const depths = new WeakMap<Plan, number>();

function depthOf(plan: Plan): number {
  const depth = depths.get(plan) ?? 1 + Math.max(0, ...inputsOf(plan).map(depthOf));
  depths.set(plan, depth);
  return depth;
}

/** The plan of a table in FROM, cut off from the rest of the statement if it is very deep. */
export const shallow = (plan: Plan, analysis: Analysis): Plan =>
  depthOf(plan) > MAX_DEPTH ? materialized(plan, analysis) : plan;

/** The plan itself if it refers to an enclosing query. */
export function materialized(plan: Plan, { newColumn }: Analysis, isOptional?: boolean): Plan {
  if (outerColumns(plan).length > 0) return plan;
  const order = rowOrderOf(plan, { newColumn, takesGroups: true });
  const source = order?.plan ?? plan;
  const rows: Plan = {
    kind: 'materialize',
    source,
    columns: outputOf(source),
    order: order && { keys: order.keys, isTotal: order.isTotal },
    isOptional,
  };
  const input: Plan = order && isSorted(plan) ? { kind: 'sort', input: rows, keys: order.keys } : rows;
  return projectOnto(input, outputOf(plan));
}
