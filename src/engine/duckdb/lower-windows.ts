import { at, groupBy } from '../../core/lists.js';
import { definitionOf, followsInputOrder } from '../../functions/registry.js';
import { EMPTY, join, keyword, sql, type Sql } from '../../functions/sql.js';
import { outputOf, type PlanOf, type WindowCall } from '../../spi/plan.js';
import { columnName } from '../relations.js';
import { lowerAggregate } from './lower-aggregates.js';
import { lowerExpr, type Lowering } from './lower-expr.js';

/**
 * DuckDB's window operator copies a list for each row, which is quadratic in the size of the partition. An aggregate
 * that gathers a whole partition is computed once by GROUP BY instead, and joined back.
 */
function isJoinedBack({ name, distinct, orderBy, frame }: WindowCall): boolean {
  const definition = definitionOf(name);
  const isWholePartition = frame.start === -Infinity && frame.end === Infinity;
  // The engine's DISTINCT aggregates take no other order than that of their values.
  const canGroup = isWholePartition && (orderBy.length === 0 || !distinct);
  return canGroup && definition.kind === 'aggregate' && definition.gathers === true;
}

/** For calls that have the same partition keys. */
function joinBack(calls: readonly WindowCall[], source: Sql, lowering: Lowering): Sql {
  const { partitionBy, column } = at(calls, 0);
  const keys = partitionBy
    .filter((key) => key.kind !== 'literal')
    .map((key, i) => ({ value: lowerExpr(key, lowering), alias: keyword(`key${column.id}_${i}`) }));
  const items = [
    ...keys.map(({ value, alias }) => sql`${value} AS ${alias}`),
    ...calls.map(({ column, name, args, distinct, orderBy }) => {
      const inputOrder = followsInputOrder({ name }) ? orderBy.filter(({ expr }) => expr.kind !== 'literal') : [];
      const call = { column, name, args, distinct, inputOrder: inputOrder.length > 0 ? inputOrder : undefined };
      return sql`${lowerAggregate(call, lowering)} AS ${columnName(column)}`;
    }),
  ];
  const grouping = keys.length > 0 ? sql`GROUP BY ${keys.map(({ alias }) => alias)}` : EMPTY;
  const matches = [sql`true`, ...keys.map(({ value, alias }) => sql`${value} IS NOT DISTINCT FROM ${alias}`)];
  return sql`JOIN (SELECT ${items} FROM ${source} ${grouping}) ON ${join(matches, ' AND ')}`;
}

export function lowerWindows({ input, calls }: PlanOf<'window'>, lowering: Lowering): Sql {
  const joined = calls.filter(isJoinedBack);
  const items = [
    ...outputOf(input).map(columnName),
    ...calls.map((call) =>
      joined.includes(call)
        ? columnName(call.column)
        : sql`${lowerAggregate(call, lowering)} AS ${columnName(call.column)}`,
    ),
  ];
  if (joined.length === 0) return sql`SELECT ${items} FROM (${lowering.plan(input)})`;
  const source = keyword(`partitioned${at(joined, 0).column.id}`);
  const keysOf = ({ partitionBy }: WindowCall) => join(partitionBy.map((key) => lowerExpr(key, lowering))).text;
  const joins = [...groupBy(joined, keysOf).values()].map((alike) => joinBack(alike, source, lowering));
  return sql`WITH ${source} AS MATERIALIZED (${lowering.plan(input)}) SELECT ${items} FROM ${source} ${join(joins, ' ')}`;
}
