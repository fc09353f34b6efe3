import { INT } from '../../core/data/types.js';
import type { NewColumn } from '../../spi/expr.js';
import { isSorted } from '../../spi/plan-traversal.js';
import { keep, outputOf, projectOnto, rowNumber, type Plan, type PlanOf } from '../../spi/plan.js';

type RowStep = PlanOf<'filter' | 'project'>;

/** For a rewrite that brings in a join, which gives its rows in any order: sorted rows are numbered, and sorted again. */
export function stillSorted<Step extends RowStep>(
  node: Step,
  newColumn: NewColumn,
  rewrite: (node: Step) => Plan,
): Plan {
  if (!isSorted(node)) return rewrite(node);
  const place = newColumn('row_number', INT);
  const calls = [rowNumber(place, { partitionBy: [], orderBy: [] })];
  const input: Plan = { kind: 'window', input: node.input, calls };
  const numbered =
    node.kind === 'filter' ? { ...node, input } : { ...node, input, assignments: [...node.assignments, keep(place)] };
  const keys = [{ expr: place, descending: false, nullsFirst: true }];
  return projectOnto({ kind: 'sort', input: rewrite(numbered), keys }, outputOf(node));
}
