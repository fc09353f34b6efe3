// Hive reads no entry with a NULL key from delimited text. So a map that is made to be written there may leave it out,
// where any other would have to fail.
import { containsType } from '../../core/data/types.js';
import { at } from '../../core/lists.js';
import { classify } from '../../formats/hive-formats.js';
import { mayBeNull } from '../../functions/families/collections/null-keys.js';
import { mapChildren, type ColumnRef, type Expr } from '../../spi/expr.js';
import { expressionsOf, freeColumns, mapInputs, materializedIn } from '../../spi/plan-traversal.js';
import { outputOf, type Materialize, type Plan } from '../../spi/plan.js';
import type { WriteTarget } from '../../spi/write.js';

const hasMap = ({ type }: Expr) => containsType(type, ({ kind }) => kind === 'map');

/** Follows the written maps down to the calls that make them. One that is also read, as by `size`, must keep every entry. */
function rewrite(plan: Plan, written: ReadonlySet<number>): Plan {
  if (written.size === 0) return plan;
  if (plan.kind === 'materialize') return { ...plan, delimitedMaps: written };
  if (plan.kind === 'set-operation')
    return mapInputs(plan, (input) => rewriteOutputs(input, (_, i) => written.has(at(plan.columns, i).id)));

  const below = new Set(written);
  const read: Expr[] = plan.kind === 'project' ? [] : [...expressionsOf(plan)];
  const visit = (expr: Expr): Expr => {
    if (!hasMap(expr)) {
      read.push(expr);
      return expr;
    }
    if (expr.kind === 'column') below.add(expr.id);
    const visited = mapChildren(expr, visit);
    const mayLose =
      visited.kind === 'call' && visited.name === 'map' && visited.args.some((key, i) => i % 2 === 0 && mayBeNull(key));
    return mayLose ? { ...visited, name: 'delimited_map' } : visited;
  };
  let node: Plan = plan;
  if (plan.kind === 'project') {
    const assignments = plan.assignments.map(({ column, expr }) => {
      if (written.has(column.id)) return { column, expr: visit(expr) };
      read.push(expr);
      return { column, expr };
    });
    node = { ...plan, assignments };
  }
  for (const { id } of read.flatMap(freeColumns)) below.delete(id);
  return mapInputs(node, (input) => rewrite(input, below));
}

function rewriteOutputs(plan: Plan, isWritten: (column: ColumnRef, position: number) => boolean): Plan {
  const written = outputOf(plan).filter((column, i) => hasMap(column) && isWritten(column, i));
  return rewrite(plan, new Set(written.map(({ id }) => id)));
}

export const withDelimitedMaps = (plan: Plan, { output }: WriteTarget): Plan =>
  output.format === 'hive' && classify(output.storage).encoding === 'delimited'
    ? rewriteOutputs(plan, () => true)
    : plan;

/** The source of a node, for that consumer to evaluate by itself. */
export const ownSourceOf = ({ source, delimitedMaps = new Set() }: Materialize): Plan => rewrite(source, delimitedMaps);

/** For a materialized source, where each of the optimized `consumers` that reads a map only writes it so. */
export function withSharedDelimitedMaps(source: Plan, consumers: readonly Plan[]): Plan {
  const nodes = consumers.flatMap(materializedIn);
  return rewriteOutputs(source, ({ id }) =>
    nodes.every(({ columns, delimitedMaps }) => delimitedMaps?.has(id) || !columns.some((each) => each.id === id)),
  );
}
