// Drops the columns that nothing uses, so that scans read only what the query needs.
import { at } from '../../core/lists.js';
import type { ColumnRef } from '../../spi/expr.js';
import { expressionsOf, freeColumns, mapInputs, mapSubqueries } from '../../spi/plan-traversal.js';
import { outputOf, type Plan, projectOnto } from '../../spi/plan.js';

export const pruneColumns = (plan: Plan): Plan => exactly(plan, outputOf(plan));

/** The plan with these columns and no others. */
function exactly(plan: Plan, columns: readonly ColumnRef[]): Plan {
  const input = prune(plan, new Set(columns.map((column) => column.id)));
  return outputOf(input).length === columns.length ? input : projectOnto(input, columns);
}

/** The plan with at least the `needed` columns. */
function prune(plan: Plan, needed: ReadonlySet<number>): Plan {
  if (plan.kind === 'set-operation') {
    // Any other set operation compares whole rows.
    const isNeeded = ({ id }: ColumnRef) => needed.has(id) || plan.operator !== 'union' || !plan.all;
    const select = (columns: readonly ColumnRef[]) => columns.filter((_, i) => isNeeded(at(plan.columns, i)));
    return {
      ...plan,
      columns: select(plan.columns),
      inputs: plan.inputs.map((input) => exactly(input, select(outputOf(input)))),
    };
  }
  const node = mapSubqueries(withoutUnused(plan, needed), (subquery, form) =>
    exactly(subquery, form === 'exists' ? [] : outputOf(subquery)),
  );
  const used = expressionsOf(node)
    .flatMap(freeColumns)
    .map((column) => column.id);
  const passesColumnsOn = node.kind !== 'project' && node.kind !== 'aggregate';
  const neededBelow = new Set(passesColumnsOn ? [...needed, ...used] : used);
  const pruned = mapInputs(node, (input) => prune(input, neededBelow));
  return pruned.kind === 'window' && pruned.calls.length === 0 ? pruned.input : pruned;
}

function withoutUnused(plan: Plan, needed: ReadonlySet<number>): Plan {
  const used = <T extends { column: ColumnRef }>(items: readonly T[]) =>
    items.filter(({ column }) => needed.has(column.id));
  if (plan.kind === 'scan') return { ...plan, columns: used(plan.columns) };
  if (plan.kind === 'materialize') return { ...plan, columns: plan.columns.filter(({ id }) => needed.has(id)) };
  if (plan.kind === 'project') return { ...plan, assignments: used(plan.assignments) };
  if (plan.kind === 'window') return { ...plan, calls: used(plan.calls) };
  return plan.kind === 'aggregate' ? { ...plan, calls: used(plan.calls) } : plan;
}
