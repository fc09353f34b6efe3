// An engine that splits rows among files loses their order, so a query's SORT BY is made the order of each file.
import { keysWithin, rowOrderOf } from '../../compiler/optimizer/row-order.js';
import { columnsBeyond, isSorted } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { WriteTarget } from '../../spi/write.js';

/** The table's own order comes first, if it has one. */
export function withQueryOrder(plan: Plan, target: WriteTarget): { plan: Plan; target: WriteTarget } {
  const { partitionBy, sortBy = [], targetFileBytes } = target;
  const splitsRows = partitionBy.length > 0 || targetFileBytes !== undefined;
  const mayOrder = splitsRows && sortBy.length === 0 && isSorted(plan);
  const order = mayOrder ? rowOrderOf(plan, { newColumn: columnsBeyond(plan), takesGroups: false }) : undefined;
  if (!order) return { plan, target };
  const keys = keysWithin(order, partitionBy);
  // Without partitions the whole is sorted too, so that the files' ranges do not overlap.
  const rows: Plan = partitionBy.length > 0 ? order.plan : { kind: 'sort', input: order.plan, keys };
  return { plan: rows, target: { ...target, sortBy: keys } };
}
