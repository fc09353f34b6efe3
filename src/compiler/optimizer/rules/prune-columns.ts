// Drops the columns that nothing uses, so that scans read only what the query needs.
import { at } from '../../../core/lists.js';
import type { ColumnRef } from '../../../spi/expr.js';
import { expressionsOf, freeColumns, mapInputs, mapSubqueries } from '../../../spi/plan-traversal.js';
import { keep, outputOf, type Plan, projectOnto } from '../../../spi/plan.js';
import { idsOf } from '../conditions.js';
import { ifChanged, type Rule } from '../rule.js';

export const pruneColumns = {
  name: 'prune-columns',
  rewrite: (plan) => ifChanged(plan, exactly(plan, outputOf(plan))),
} satisfies Rule;

/** The plan with these columns and no others. */
function exactly(plan: Plan, columns: readonly ColumnRef[]): Plan {
  const input = prune(plan, idsOf(columns));
  return outputOf(input).length === columns.length ? input : projectOnto(input, columns);
}

/** The plan with at least the `needed` columns. */
function prune(plan: Plan, needed: ReadonlySet<number>): Plan {
  if (plan.kind === 'set-operation') {
    // Any other set operation compares whole rows.
    const isNeeded = ({ id }: ColumnRef) => needed.has(id) || plan.operator !== 'union' || !plan.all;
    const select = (columns: readonly ColumnRef[]) => columns.filter((_, i) => isNeeded(at(plan.columns, i)));
    const columns = select(plan.columns);
    const narrowed = columns.length === plan.columns.length ? plan : { ...plan, columns };
    return mapInputs(narrowed, (input) => exactly(input, select(outputOf(input))));
  }
  const node = mapSubqueries(withoutUnused(plan, needed), (subquery, form) =>
    exactly(subquery, form === 'exists' ? [] : outputOf(subquery)),
  );
  const used = expressionsOf(node)
    .flatMap(freeColumns)
    .map((column) => column.id);
  const passesColumnsOn = node.kind !== 'project' && node.kind !== 'aggregate';
  const neededBelow = new Set(passesColumnsOn ? [...needed, ...used] : used);
  const pruned = mapInputs(node, (input) => {
    // Each of a run of lateral views would otherwise repeat all that the earlier ones made.
    if (node.kind !== 'generate' || input.kind !== 'generate') return prune(input, neededBelow);
    return exactly(
      input,
      outputOf(input).filter(({ id }) => neededBelow.has(id)),
    );
  });
  return pruned.kind === 'window' && pruned.calls.length === 0 ? pruned.input : pruned;
}

function withoutUnused(plan: Plan, needed: ReadonlySet<number>): Plan {
  const narrowed = <T extends { column: ColumnRef }>(items: readonly T[], rebuild: (used: T[]) => Plan) => {
    const used = items.filter(({ column }) => needed.has(column.id));
    return used.length === items.length ? plan : rebuild(used);
  };
  if (plan.kind === 'scan') return narrowed(plan.columns, (columns) => ({ ...plan, columns }));
  if (plan.kind === 'materialize')
    return narrowed(plan.columns.map(keep), (used) => ({ ...plan, columns: used.map(({ column }) => column) }));
  if (plan.kind === 'project') return narrowed(plan.assignments, (assignments) => ({ ...plan, assignments }));
  if (plan.kind === 'window') return narrowed(plan.calls, (calls) => ({ ...plan, calls }));
  return plan.kind === 'aggregate' ? narrowed(plan.calls, (calls) => ({ ...plan, calls })) : plan;
}
