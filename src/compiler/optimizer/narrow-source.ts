// A materialized source is evaluated once, so it must have the columns and rows that any of its consumers reads.
import { BOOLEAN } from '../../core/data/types.js';
import { at } from '../../core/lists.js';
import { call, conjunction, conjunctsOf, type Expr } from '../../spi/expr.js';
import { freeColumns, nodesOf } from '../../spi/plan-traversal.js';
import { outputOf, type Materialize, type Plan, projectOnto } from '../../spi/plan.js';
import { filtered, isMovable } from './conditions.js';

export interface Consumer {
  readonly node: Materialize;
  readonly conditions: readonly Expr[];
}

export function consumersIn(plan: Plan, source: Plan): Consumer[] {
  const nodes = nodesOf(plan);
  const filters = new Map(nodes.flatMap((node) => (node.kind === 'filter' ? [[node.input, node.condition]] : [])));
  return nodes.flatMap((node) => {
    if (node.kind !== 'materialize' || node.source !== source) return [];
    const condition = filters.get(node);
    return [{ node, conditions: condition ? conjunctsOf(condition).filter(isMovable) : [] }];
  });
}

/** `plans` are optimized. */
export const narrowSource = (source: Plan, plans: readonly Plan[]): Plan =>
  narrowedFor(
    source,
    plans.flatMap((plan) => consumersIn(plan, source)),
  );

/** Conditions are joined column by column, so that each can still reach its scan. */
export function narrowedFor(source: Plan, consumers: readonly Consumer[]): Plan {
  const read = new Set(consumers.flatMap(({ node }) => node.columns.map(({ id }) => id)));
  const columns = outputOf(source).filter(({ id }) => read.has(id));
  const conditions = columns.flatMap(({ id }) => {
    const isOnColumn = (condition: Expr) => {
      const used = freeColumns(condition);
      return used.length > 0 && used.every((each) => each.id === id);
    };
    const wanted = consumers.map((consumer) => consumer.conditions.filter(isOnColumn));
    if (wanted.some((parts) => parts.length === 0)) return [];
    return wanted.length > 1 ? call('or', wanted.map(conjunction), BOOLEAN) : at(wanted, 0);
  });
  return projectOnto(filtered(source, conditions), columns);
}
