// Scripts count on the order that a subquery or a window put the rows in. This makes it explicit where it shows.
import { followsInputOrder } from '../../../functions/registry.js';
import type { NewColumn } from '../../../spi/expr.js';
import { belowRowSteps, columnsBeyond } from '../../../spi/plan-traversal.js';
import { outputOf, projectOnto } from '../../../spi/plan.js';
import type { AggregateCall, Plan, PlanOf, WindowCall } from '../../../spi/plan.js';
import { keysWithin, rowOrderOf } from '../row-order.js';
import { rewriteNodes, type Rule } from '../rule.js';

export const keepRowOrder = {
  name: 'keep-row-order',
  rewrite(root) {
    const newColumn = columnsBeyond(root);
    return rewriteNodes(root, (plan) => {
      if (plan.kind === 'aggregate') return inGroups(plan, newColumn);
      if (plan.kind === 'window') return inPartitions(plan, newColumn);
      return plan.kind === 'limit' ? firstRows(plan, newColumn) : undefined;
    });
  },
} satisfies Rule;

const showsOrder = (call: AggregateCall) => !call.distinct && followsInputOrder(call);

function inGroups(plan: PlanOf<'aggregate'>, newColumn: NewColumn): Plan | undefined {
  if (!plan.calls.some(showsOrder)) return undefined;
  const order = rowOrderOf(plan.input, { newColumn, takesGroups: true });
  if (!order) return undefined;
  const inputOrder = keysWithin(order, plan.grouping ? [] : plan.keys);
  if (inputOrder.length === 0) return undefined;
  const calls = plan.calls.map((call) => (showsOrder(call) ? { ...call, inputOrder } : call));
  return { ...plan, input: order.plan, calls };
}

function lacksOrder(call: WindowCall): boolean {
  const { unit, start, end } = call.frame;
  const slides = start !== -Infinity || end !== Infinity;
  return call.orderBy.length === 0 && unit === 'rows' && (slides || showsOrder(call));
}

function inPartitions(plan: PlanOf<'window'>, newColumn: NewColumn): Plan | undefined {
  if (!plan.calls.some(lacksOrder)) return undefined;
  const order = rowOrderOf(plan.input, { newColumn, takesGroups: false });
  if (!order) return undefined;
  const calls = plan.calls.map((call) =>
    lacksOrder(call) ? { ...call, orderBy: keysWithin(order, call.partitionBy) } : call,
  );
  return projectOnto({ ...plan, input: order.plan, calls }, outputOf(plan));
}

/** A sort keeps its order up to a LIMIT by itself. A window gives its partitions in any order. */
const isOverWindow = (plan: Plan) => ['window', 'materialize'].includes(belowRowSteps(plan).kind);

function firstRows(plan: PlanOf<'limit'>, newColumn: NewColumn): Plan | undefined {
  const order = isOverWindow(plan.input) ? rowOrderOf(plan, { newColumn, takesGroups: false }) : undefined;
  return order && projectOnto(order.plan, outputOf(plan));
}
