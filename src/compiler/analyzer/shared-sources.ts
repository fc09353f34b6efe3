// The FROM of a multi-insert, and a common table that Hive materializes, give every consumer the same rows.
import { isFloating } from '../../core/data/types.js';
import { groupBy } from '../../core/lists.js';
import { definitionOf, isVolatile } from '../../functions/registry.js';
import { belowRowSteps, expressionsOf, isSorted, nodesOf, outerColumns } from '../../spi/plan-traversal.js';
import { outputOf, type AggregateCall, type Plan, projectOnto } from '../../spi/plan.js';
import { rowOrderOf } from '../optimizer/row-order.js';
import { tableReferencesIn, type CommonTable, type Query } from '../syntax/query.js';
import type { Analysis, AnalyzedQuery } from './analysis.js';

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
export function evaluatedOnce(plan: Plan, { newColumn }: Analysis): Plan {
  if (nodesOf(plan).every(isRepeatable) || outerColumns(plan).length > 0) return plan;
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

function isOneRow(plan: Plan): boolean {
  const node = belowRowSteps(plan);
  return node.kind === 'aggregate' && node.keys.length === 0;
}

/** Those of a query's common tables that it names often enough for Hive to materialize them. */
export function commonTablesNamedOften(query: Query, { environment: { settings } }: Analysis): Set<CommonTable> {
  const threshold = settings.number('hive.optimize.cte.materialize.threshold');
  const names = tableReferencesIn(query).flatMap(({ table }) => (table.database === undefined ? [table.name] : []));
  const uses = groupBy(names, (name) => name);
  const isOften = ({ name }: CommonTable) => (uses.get(name)?.length ?? 0) >= Math.max(threshold, 2);
  return new Set(threshold < 0 ? [] : query.with.filter(isOften));
}

/** One use of a common table that is named often. Each is analyzed, so that the limits on a statement count it. */
export function useCommonTable(definition: CommonTable, query: AnalyzedQuery, analysis: Analysis): AnalyzedQuery {
  const { environment, newColumn, materialized } = analysis;
  let shared = materialized.get(definition);
  if (!shared) {
    const qualifies =
      isOneRow(query.plan) || !environment.settings.flag('hive.optimize.cte.materialize.full.aggregate.only');
    const plan = qualifies ? evaluatedOnce(query.plan, analysis) : query.plan;
    if (plan === query.plan) return query;
    materialized.set(definition, (shared = { ...query, plan }));
  }
  // Two uses may be joined, so each gets columns of its own.
  const uses = shared.columns.map((output) => ({ output, column: newColumn(output.name, output.column.type) }));
  const assignments = uses.map(({ output, column }) => ({ column, expr: output.column }));
  return {
    plan: { kind: 'project', input: shared.plan, assignments },
    columns: uses.map(({ output, column }) => ({ ...output, column })),
  };
}
