import { allOf, isAlways, sizeOf } from '../../../core/filters/predicate.js';
import { conjunctsOf, type Expr } from '../../../spi/expr.js';
import { outputOf, type Plan, type Scan } from '../../../spi/plan.js';
import { filtered, idsOf, isMovableTo } from '../conditions.js';
import { rewriteNodes, type Rule } from '../rule.js';
import { MAX_PREDICATE_SIZE, toPredicate } from '../to-predicate.js';

/** Offers a filter to the table's handler, so that fewer partitions and files are listed. */
export const pushFilterIntoScan = {
  name: 'push-filter-into-scan',
  rewrite: (plan) =>
    rewriteNodes(plan, (node) =>
      node.kind === 'filter' && node.input.kind === 'scan' ? offer(node.input, conjunctsOf(node.condition)) : undefined,
    ),
} satisfies Rule;

function offer(scan: Scan, offered: readonly Expr[]): Plan | undefined {
  const stored = idsOf(scan.columns.flatMap(({ column, virtual }) => (virtual ? [] : [column])));
  const pushed = [scan.predicate];
  let room = MAX_PREDICATE_SIZE;
  const residual = offered.filter((condition) => {
    const { predicate, exact } = toPredicate(condition, stored, room);
    room -= sizeOf(predicate);
    const pushdown = isAlways(predicate) ? 'unsupported' : scan.table.pushdown(predicate);
    if (pushdown !== 'unsupported') pushed.push(predicate);
    return !exact || pushdown !== 'exact';
  });
  const columns = idsOf(outputOf(scan));
  const conditions = residual.filter((condition) => isMovableTo(condition, columns));
  if (pushed.length === 1 && conditions.length === 0) return undefined;
  return filtered({ ...scan, predicate: allOf(pushed), conditions }, residual);
}
