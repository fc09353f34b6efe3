import { asArguments, type AggregateContext } from '../../functions/definition.js';
import { definitionOf } from '../../functions/registry.js';
import { refuse, sortKeyOf } from '../../functions/spark/index.js';
import { EMPTY, join, keyword, sql, typed, type Sql } from '../../functions/sql.js';
import type { AggregateCall, SortKey, WindowCall } from '../../spi/plan.js';
import { frameSql, isDistance, nullsFrameOf, sortKeySql } from '../relations.js';
import { lowerExpr, refuseCall, type Lowering } from './lower-expr.js';
import { lowerRange, NO_ROWS } from './lower-range.js';

export const lowerSortKey = (key: SortKey, value: Sql): Sql => sortKeySql(sortKeyOf(typed(value, key.expr.type)), key);

export function lowerAggregate(call: AggregateCall | WindowCall, lowering: Lowering): Sql {
  const definition = definitionOf(call);
  if (definition.kind !== 'aggregate' && definition.kind !== 'window')
    throw new Error(`${call.name} is not an aggregate`);
  const window = 'frame' in call ? call : undefined;
  const native = (name: string, ...args: Sql[]) => {
    if (call.inputOrder) return collectedInOrder(sql`${args}`, call.inputOrder, lowering);
    if (!window) return sql`${keyword(name)}(${keyword(call.distinct ? 'DISTINCT ' : '')}${args})`;
    if (!call.distinct) return overWindow(sql`${keyword(name)}(${args})`, window, lowering);
    const all = sql`array_distinct(${overWindow(sql`collect_list(${args})`, window, lowering)})`;
    if (name === 'collect_set') return all;
    return name === 'count' ? sql`CAST(size(${all}) AS BIGINT)` : refuse(`${call.name}(DISTINCT) over a window`);
  };
  const context: AggregateContext = {
    returns: call.column.type,
    settings: lowering.settings,
    distinct: call.distinct,
    ignoreNulls: window?.ignoreNulls ?? false,
    native,
    gather: () => refuseCall(call),
  };
  const args = asArguments(call.args.map((argument) => lowerExpr(argument, lowering)));
  return definition.spark?.(args, context) ?? refuseCall(call);
}

/** Spark's `collect_list` takes no order, so each value is collected with its keys, and then sorted. */
function collectedInOrder(value: Sql, order: readonly SortKey[], lowering: Lowering): Sql {
  const fields = order.map(({ expr }, i) => sql`${sortKeyOf(lowerExpr(expr, lowering))} AS key${i}`);
  const cases = order.map(({ descending, nullsFirst }, i) => {
    const [a, b] = [sql`a.key${i}`, sql`b.key${i}`];
    const [below, absent] = [descending ? 1 : -1, nullsFirst ? -1 : 1];
    return sql`WHEN ${a} < ${b} THEN ${below} WHEN ${a} > ${b} THEN ${-below}
      WHEN (${a} IS NULL) <> (${b} IS NULL) THEN if(${a} IS NULL, ${absent}, ${-absent})`;
  });
  const entries = sql`collect_list(if(${value} IS NULL, NULL, struct(${value} AS value, ${fields})))`;
  return sql`transform(array_sort(${entries}, (a, b) -> CASE ${join(cases, ' ')} ELSE 0 END), a -> a.value)`;
}

/** Of the functions that work only over a window, these alone heed its frame. Spark rejects a frame on the others. */
const FRAMED = ['first_value', 'last_value'];

function overWindow(native: Sql, call: WindowCall, lowering: Lowering): Sql {
  const { name, partitionBy, orderBy, frame } = call;
  const lower = (key: SortKey) => lowerExpr(key.expr, lowering);
  const partition =
    partitionBy.length > 0 ? sql`PARTITION BY ${partitionBy.map((key) => lowerExpr(key, lowering))}` : EMPTY;
  const over = (rows: Sql, measure?: Sql) => {
    const keys = orderBy.map((key) => (measure ? sortKeySql(measure, key) : lowerSortKey(key, lower(key))));
    return sql`${native} OVER (${partition} ORDER BY ${keys.length > 0 ? keys : sql`true`} ${rows})`;
  };
  if (definitionOf(call).kind === 'window' && !FRAMED.includes(name)) return over(EMPTY);
  const { unit, start, end } = frame;
  if (unit === 'rows' || !(isDistance(start) || isDistance(end))) return over(frameSql(unit, frame));

  const [key] = orderBy;
  // With no order, every row is a peer of every other.
  if (!key) return over(start > 0 || end < 0 ? NO_ROWS : frameSql(unit, { unit, start: -Infinity, end: Infinity }));
  const { measure, rows } = lowerRange(frame, lower(key));
  const ofNulls = nullsFrameOf(frame, key, lowering.settings);
  if (!ofNulls) return over(rows, measure);
  return sql`CASE WHEN ${measure} IS NULL THEN ${over(ofNulls === 'empty' ? NO_ROWS : frameSql(unit, ofNulls), measure)}
    ELSE ${over(rows, measure)} END`;
}
