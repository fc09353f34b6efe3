// Hive reads no entry with a NULL key from delimited text. So a map that is made to be written there may leave it out,
// where any other would have to fail.
import { containsType } from '../../core/data/types.js';
import { classify } from '../../formats/hive-formats.js';
import { mayBeNull } from '../../functions/families/collections/null-keys.js';
import { mapChildren, type Expr } from '../../spi/expr.js';
import { mapInputs } from '../../spi/plan-traversal.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import type { WriteTarget } from '../../spi/write.js';

const hasMap = ({ type }: Expr) => containsType(type, ({ kind }) => kind === 'map');

/** Follows the written maps down to the calls that make them. */
function rewrite(plan: Plan, written: ReadonlySet<number>): Plan {
  if (written.size === 0) return plan;
  if (plan.kind === 'set-operation')
    return plan.columns.some(({ id }) => written.has(id)) ? mapInputs(plan, rewriteAll) : plan;
  const below = new Set(written);
  const visit = (expr: Expr): Expr => {
    if (!hasMap(expr)) return expr;
    if (expr.kind === 'column') below.add(expr.id);
    const visited = mapChildren(expr, visit);
    const mayLose =
      visited.kind === 'call' && visited.name === 'map' && visited.args.some((key, i) => i % 2 === 0 && mayBeNull(key));
    return mayLose ? { ...visited, name: 'delimited_map' } : visited;
  };
  const node: Plan =
    plan.kind === 'project'
      ? {
          ...plan,
          assignments: plan.assignments.map((each) =>
            written.has(each.column.id) ? { ...each, expr: visit(each.expr) } : each,
          ),
        }
      : plan;
  return mapInputs(node, (input) => rewrite(input, below));
}

const rewriteAll = (plan: Plan): Plan =>
  rewrite(
    plan,
    new Set(
      outputOf(plan)
        .filter(hasMap)
        .map(({ id }) => id),
    ),
  );

export const withDelimitedMaps = (plan: Plan, { output }: WriteTarget): Plan =>
  output.format === 'hive' && classify(output.storage).encoding === 'delimited' ? rewriteAll(plan) : plan;
