import { isFloating, isPrimitive } from '../../../core/data/types.js';
import { substitute, TRUE, type Expr } from '../../../spi/expr.js';
import { expressionsOf, freeColumns } from '../../../spi/plan-traversal.js';
import type { AggregateCall } from '../../../spi/plan.js';
import { idsOf } from '../conditions.js';
import { rewriteNodes, type Rule } from '../rule.js';

const IGNORE_ORDER = ['sort_array', 'size', 'array_contains'];

const ignoresOrder = (expr: Expr) =>
  expr.kind === 'call' &&
  IGNORE_ORDER.includes(expr.name) &&
  expr.args.every(({ kind }, i) => kind === (i === 0 ? 'column' : 'literal'));

const columnsInOrder = (expr: Expr) => freeColumns(substitute(expr, (part) => (ignoresOrder(part) ? TRUE : undefined)));

/** Of 0.0 and -0.0 a set keeps the first, so there the order shows even after a sort. */
const isOrderedSet = ({ name, distinct, args }: AggregateCall) =>
  name === 'collect_set' && !distinct && args.every(({ type }) => isPrimitive(type) && !isFloating(type));

/**
 * `collect_set` keeps the order in which values first came, for which an engine holds every repeat. Where the set is only
 * sorted, measured or searched, this makes it a DISTINCT aggregate, which holds each value once.
 */
export const collectInAnyOrder = {
  name: 'collect-in-any-order',
  rewrite: (root) =>
    rewriteNodes(root, (plan) => {
      if (plan.kind !== 'project') return undefined;
      const having = plan.input.kind === 'filter' ? plan.input : undefined;
      const groups = having?.input ?? plan.input;
      if (groups.kind !== 'aggregate' || !groups.calls.some(isOrderedSet)) return undefined;
      const inOrder = idsOf([...expressionsOf(plan), having?.condition ?? TRUE].flatMap(columnsInOrder));
      const isFreed = (call: AggregateCall) => isOrderedSet(call) && !inOrder.has(call.column.id);
      if (!groups.calls.some(isFreed)) return undefined;
      const input = {
        ...groups,
        calls: groups.calls.map((call) => (isFreed(call) ? { ...call, distinct: true } : call)),
      };
      return { ...plan, input: having ? { ...having, input } : input };
    }),
} satisfies Rule;
