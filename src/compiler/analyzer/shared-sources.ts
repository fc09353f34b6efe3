// The FROM of a multi-insert, and a common table that Hive materializes, give every consumer the same rows.
import { isFloating } from '../../core/data/types.js';
import { definitionOf, isVolatile } from '../../functions/registry.js';
import { expressionsOf, isSorted, nodesOf, outerColumns } from '../../spi/plan-traversal.js';
import { outputOf, type AggregateCall, type Plan, projectOnto } from '../../spi/plan.js';
import { rowOrderOf } from '../optimizer/row-order.js';
import type { Analysis } from './analysis.js';

/** A list's order and the last digits of a sum depend on how the threads shared the rows. */
function mayVary({ name, column }: AggregateCall): boolean {
  const definition = definitionOf(name);
  return isFloating(column.type) || ('gathers' in definition && definition.gathers === true);
}

/** A LIMIT and a window may each settle ties in another way the next time. */
function isRepeatable(node: Plan): boolean {
  if (node.kind === 'limit' || node.kind === 'window') return false;
  if (node.kind === 'scan') return !node.table.isUnpinned;
  return !(node.kind === 'aggregate' && node.calls.some(mayVary)) && !expressionsOf(node).some(isVolatile);
}

/** A plan that gives the same rows wherever it is used. One that does so anyway is left for each consumer to prune. */
export const evaluatedOnce = (plan: Plan, analysis: Analysis): Plan =>
  nodesOf(plan).every(isRepeatable) ? plan : materialized(plan, analysis);

/** The plan itself if it refers to an enclosing query. */
export function materialized(plan: Plan, { newColumn }: Analysis): Plan {
  if (outerColumns(plan).length > 0) return plan;
  const order = rowOrderOf(plan, { newColumn, takesGroups: true });
  const source = order?.plan ?? plan;
  const rows: Plan = {
    kind: 'materialize',
    source,
    columns: outputOf(source),
    order: order && { keys: order.keys, isTotal: order.isTotal },
  };
  const input: Plan = order && isSorted(plan) ? { kind: 'sort', input: rows, keys: order.keys } : rows;
  return projectOnto(input, outputOf(plan));
}
