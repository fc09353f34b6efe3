import { asArguments, type AggregateContext } from '../../functions/definition.js';
import { definitionOf } from '../../functions/registry.js';
import { EMPTY, impure, keyword, sql, typed, type Sql } from '../../functions/sql.js';
import type { AggregateCall, WindowCall } from '../../spi/plan.js';
import { sortKeySql } from '../relations.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { lowerFrame } from './lower-frames.js';
import { summedType } from './small-decimals.js';

export function lowerAggregate(call: AggregateCall | WindowCall, lowering: Lowering): Sql {
  const definition = definitionOf(call.name);
  if (definition.kind !== 'aggregate' && definition.kind !== 'window')
    throw new Error(`${call.name} is not an aggregate`);
  const window = 'frame' in call ? call : undefined;
  const complete = (native: Sql) => impure(window ? overWindow(native, window, lowering) : native);
  const keys = call.inputOrder?.map((key) => sortKeySql(lowerExpr(key.expr, lowering), key));
  const called = (name: string, args: readonly Sql[]) =>
    sql`${keyword(name)}(${keyword(call.distinct ? 'DISTINCT ' : '')}${args}${keys ? sql` ORDER BY ${keys}` : EMPTY})`;
  const context: AggregateContext = {
    returns: call.column.type,
    settings: lowering.settings,
    distinct: call.distinct,
    ignoreNulls: window?.ignoreNulls ?? false,
    native: (name, ...args) => complete(called(name, args)),
    nativeWhere: (condition, name, ...args) => complete(sql`${called(name, args)} FILTER (WHERE ${condition})`),
  };
  const args = call.args.map((argument) => {
    const value = lowerExpr(argument, lowering);
    const isDecimalSum = call.name === 'sum' && argument.type.kind === 'decimal';
    return isDecimalSum ? typed(value, summedType(argument, lowering.digits)) : value;
  });
  return definition.duckdb(asArguments(args), context);
}

function overWindow(native: Sql, window: WindowCall, lowering: Lowering): Sql {
  const { partitionBy, orderBy } = window;
  const { measure, frame, frameOfNulls } = lowerFrame(window, lowering);
  const partition =
    partitionBy.length > 0 ? sql`PARTITION BY ${partitionBy.map((key) => lowerExpr(key, lowering))}` : EMPTY;
  const keys = orderBy.map((key) => sortKeySql(measure ?? lowerExpr(key.expr, lowering), key));
  const over = (rows: Sql) =>
    sql`${native} OVER (${partition} ${keys.length > 0 ? sql`ORDER BY ${keys}` : EMPTY} ${rows})`;
  if (!measure || !frameOfNulls) return over(frame);
  return sql`CASE WHEN ${measure} IS NULL THEN ${over(frameOfNulls)} ELSE ${over(frame)} END`;
}
