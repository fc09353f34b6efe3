import { digestedArray, isCollector } from '../../../functions/collected.js';
import { substitute, type ColumnRef, type Expr } from '../../../spi/expr.js';
import { columnsBeyond, mapExpressions, mapInputs, nodesOf } from '../../../spi/plan-traversal.js';
import { keep, outputOf, projectOnto, type Assignment, type Plan } from '../../../spi/plan.js';
import { rewriteNodes, type Rule } from '../rule.js';
import { pruneColumns } from './prune-columns.js';

const collects = (plan: Plan, array: ColumnRef) =>
  plan.kind === 'window' && plan.calls.some((call) => call.column.id === array.id && isCollector(call));

/** The plan with one more column, which is computed right above the window that collects `array`, if one does. */
function withDigest(plan: Plan, array: ColumnRef, digest: Assignment): Plan | undefined {
  if (collects(plan, array))
    return { kind: 'project', input: plan, assignments: [...outputOf(plan).map(keep), digest] };
  if (plan.kind === 'filter' || plan.kind === 'sort' || plan.kind === 'window') {
    const input = withDigest(plan.input, array, digest);
    return input && { ...plan, input };
  }
  if (plan.kind !== 'project') return undefined;
  const source = plan.assignments.find(({ column }) => column.id === array.id)?.expr;
  if (source?.kind !== 'column') return undefined;
  const below = { ...digest, expr: substitute(digest.expr, (part) => (part.kind === 'column' ? source : undefined)) };
  if (collects(plan.input, source)) return { ...plan, assignments: [...plan.assignments, below] };
  const input = withDigest(plan.input, source, below);
  return input && { ...plan, input, assignments: [...plan.assignments, keep(digest.column)] };
}

/**
 * The arrays of `collect_list` over a window are quadratic in the size of a partition. This computes `size(array)` and
 * the like in a projection right above the window, where an engine can do it without an array for each row.
 */
export const digestCollectedEarly: Rule = {
  name: 'digest-collected-early',
  rewrite(root) {
    if (!nodesOf(root).some((node) => node.kind === 'window' && node.calls.some(isCollector))) return undefined;
    const newColumn = columnsBeyond(root);
    const rewritten = rewriteNodes(root, (plan) => {
      if (plan.kind !== 'project' && plan.kind !== 'filter') return undefined;
      let { input } = plan;
      const moved = (expr: Expr) => {
        const array = digestedArray(expr);
        const digest = array && { column: newColumn('digest', expr.type), expr };
        const extended = digest && withDigest(input, array, digest);
        if (extended) input = extended;
        return extended && digest.column;
      };
      const node = mapExpressions(plan, (expr) => substitute(expr, moved));
      if (input === plan.input) return undefined;
      const whole = mapInputs(node, () => input);
      return plan.kind === 'filter' ? projectOnto(whole, outputOf(plan)) : whole;
    });
    return rewritten && (pruneColumns.rewrite(rewritten) ?? rewritten);
  },
};
