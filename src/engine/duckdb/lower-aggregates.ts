import { unsupported } from '../../core/errors.js';
import { isFloating, isNumeric, isTimestamp, typeName } from '../../core/types.js';
import { asArguments } from '../../functions/definition.js';
import { epochNanos } from '../../functions/duckdb/timestamps.js';
import { definitionOf } from '../../functions/registry.js';
import { EMPTY, impure, keyword, sql, type Operand, type Sql } from '../../functions/sql.js';
import type { AggregateCall, SortKey, WindowCall } from '../../spi/plan.js';
import { lowerExpr, type Lowering } from './lower-expr.js';

export const sortKeySql = (value: Sql, { descending, nullsFirst }: SortKey): Sql =>
  sql`${value} ${keyword(descending ? 'DESC' : 'ASC')} NULLS ${keyword(nullsFirst ? 'FIRST' : 'LAST')}`;

export function lowerAggregate(call: AggregateCall | WindowCall, lowering: Lowering): Sql {
  const definition = definitionOf(call.name);
  if (definition.kind !== 'aggregate' && definition.kind !== 'window')
    throw new Error(`${call.name} is not an aggregate`);
  const window = 'frame' in call ? call : undefined;
  const over = window ? sql` OVER (${windowSql(window, lowering)})` : EMPTY;
  const distinct = keyword(call.distinct ? 'DISTINCT ' : '');
  return definition.duckdb(asArguments(call.args.map((argument) => lowerExpr(argument, lowering))), {
    returns: call.column.type,
    settings: lowering.settings,
    distinct: call.distinct,
    ignoreNulls: window?.ignoreNulls ?? false,
    native: (name, ...args) => impure(sql`${keyword(name)}(${distinct}${args})${over}`),
  });
}

/** A sort key as a number that distances can be added to, and the size of a distance of one. */
function measured(key: Operand): [Sql, bigint] {
  if (isTimestamp(key.type)) return [epochNanos(key), 1_000_000_000n];
  if (key.type.kind === 'date') return [sql`${key} - DATE '1970-01-01'`, 1n];
  if (!isNumeric(key.type)) throw unsupported(`A RANGE with a distance over ${typeName(key.type)}`, 'Use ROWS.');
  return [isFloating(key.type) || key.type.kind === 'decimal' ? key : sql`CAST(${key} AS HUGEINT)`, 1n];
}

function windowSql({ partitionBy, orderBy, frame }: WindowCall, lowering: Lowering): Sql {
  const hasDistance = [frame.start, frame.end].some((edge) => edge !== 0 && Number.isFinite(edge));
  let unit = 1n;
  const keys = orderBy.map((key) => {
    let value: Sql = lowerExpr(key.expr, lowering);
    if (frame.unit === 'range' && hasDistance) [value, unit] = measured(lowerExpr(key.expr, lowering));
    return sortKeySql(value, key);
  });
  const edge = (distance: number) => {
    // With no order, every row is a peer of every other.
    if (distance === 0 || (frame.unit === 'range' && keys.length === 0)) return sql`CURRENT ROW`;
    const amount = Number.isFinite(distance) ? sql`${BigInt(Math.abs(distance)) * unit}` : sql`UNBOUNDED`;
    return sql`${amount} ${keyword(distance < 0 ? 'PRECEDING' : 'FOLLOWING')}`;
  };
  const partition =
    partitionBy.length > 0 ? sql`PARTITION BY ${partitionBy.map((key) => lowerExpr(key, lowering))}` : EMPTY;
  const order = keys.length > 0 ? sql`ORDER BY ${keys}` : EMPTY;
  return sql`${partition} ${order} ${keyword(frame.unit)} BETWEEN ${edge(frame.start)} AND ${edge(frame.end)}`;
}
