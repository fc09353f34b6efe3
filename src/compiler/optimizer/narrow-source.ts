// A materialized source is evaluated once, so it must have the columns and rows that any of its consumers reads.
import { BOOLEAN } from '../../core/data/types.js';
import { at } from '../../core/lists.js';
import { call, conjunction, conjunctsOf, TRUE, type Expr } from '../../spi/expr.js';
import { freeColumns, inputsOf, subqueriesOf } from '../../spi/plan-traversal.js';
import { outputOf, type Materialize, type Plan, projectOnto } from '../../spi/plan.js';
import { expressionKey } from '../analyzer/expression-key.js';
import { weightOf } from '../limits.js';
import { filtered, idsOf, isMovable, isMovableTo } from './conditions.js';

export interface Consumer {
  readonly node: Materialize;
  readonly conditions: readonly Expr[];
}

/** One node may stand in several places, each under a filter of its own. */
export function consumersIn(plan: Plan, source: Plan): Consumer[] {
  const found: Consumer[] = [];
  const visit = (node: Plan, condition: Expr = TRUE): void => {
    if (node.kind === 'materialize' && node.source === source)
      found.push({ node, conditions: conjunctsOf(condition).filter(isMovable) });
    for (const input of inputsOf(node)) visit(input, node.kind === 'filter' ? node.condition : TRUE);
    for (const subquery of subqueriesOf(node)) visit(subquery);
  };
  visit(plan);
  return found;
}

/** `plans` are optimized. */
export const narrowSource = (source: Plan, plans: readonly Plan[]): Plan =>
  narrowedFor(
    source,
    plans.flatMap((plan) => consumersIn(plan, source)),
  );

/** The conditions on several columns that every consumer has. */
function commonConditions(consumers: readonly Consumer[], columns: ReadonlySet<number>): Expr[] {
  const isWanted = (condition: Expr) => idsOf(freeColumns(condition)).size > 1 && isMovableTo(condition, columns);
  const [first = [], ...others] = consumers.map(({ conditions }) => conditions.filter(isWanted));
  const keys = others.map((conditions) => new Set(conditions.map(expressionKey)));
  return first.filter((condition) => keys.every((each) => each.has(expressionKey(condition))));
}

/** Other conditions are joined column by column, so that each can still reach its scan. */
export function narrowedFor(source: Plan, consumers: readonly Consumer[]): Plan {
  const read = new Set(consumers.flatMap(({ node }) => node.columns.map(({ id }) => id)));
  const columns = outputOf(source).filter(({ id }) => read.has(id));
  const conditions = columns.flatMap(({ id }) => {
    const isOnColumn = (condition: Expr) => {
      const used = freeColumns(condition);
      return used.length > 0 && used.every((each) => each.id === id);
    };
    const wanted = consumers.map((consumer) => consumer.conditions.filter(isOnColumn));
    return wanted.some((parts) => parts.length === 0) ? [] : eitherOf(wanted.map(conjunction));
  });
  return projectOnto(filtered(source, [...conditions, ...commonConditions(consumers, read)]), columns);
}

const MAX_WEIGHT_PER_CONSUMER = 25;

/** Conditions that hold where any of these does. Along a chain of sources, alternatives would multiply without a bound. */
function eitherOf(conditions: readonly Expr[]): readonly Expr[] {
  const distinct = [...new Map(conditions.map((each) => [expressionKey(each), each])).values()];
  if (distinct.length === 1) return conjunctsOf(at(distinct, 0));
  const either = call('or', distinct, BOOLEAN);
  return weightOf(either) > MAX_WEIGHT_PER_CONSUMER * (conditions.length + 2) ? [] : [either];
}
