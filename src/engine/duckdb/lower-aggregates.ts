import { asArguments, type AggregateContext } from '../../functions/definition.js';
import { firstOfEachValue } from '../../functions/families/collections/lists.js';
import { definitionOf } from '../../functions/registry.js';
import { EMPTY, impure, keyword, sql, typed, type Sql } from '../../functions/sql.js';
import type { AggregateCall, WindowCall } from '../../spi/plan.js';
import { sortKeySql } from '../relations.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { summedType } from './small-decimals.js';

/** How a call gets at its rows, where they are not those of a plain GROUP BY. */
export interface RowAccess {
  /** Makes a value of the bare call of one of the engine's functions. */
  readonly complete?: (native: Sql) => Sql;
  readonly gather?: (value: Sql, distinct: boolean) => Sql;
  readonly rank?: AggregateContext['rank'];
  readonly accumulate?: AggregateContext['accumulate'];
}

export function lowerAggregate(call: AggregateCall | WindowCall, lowering: Lowering, access: RowAccess = {}): Sql {
  const definition = definitionOf(call);
  if (definition.kind !== 'aggregate' && definition.kind !== 'window')
    throw new Error(`${call.name} is not an aggregate`);
  const complete = (native: Sql) => impure(access.complete?.(native) ?? native);
  const keys = call.inputOrder?.map((key) => sortKeySql(lowerExpr(key.expr, lowering), key));
  // The engine's DISTINCT aggregates take no other order than that of their values.
  const isNativelyDistinct = call.distinct && !keys;
  const called = (name: string, args: readonly Sql[]) =>
    sql`${keyword(name)}(${keyword(isNativelyDistinct ? 'DISTINCT ' : '')}${args}${keys ? sql` ORDER BY ${keys}` : EMPTY})`;
  const gatherGroup = (value: Sql, distinct: boolean) => {
    const values = complete(sql`${called('list', [value])} FILTER (WHERE ${value} IS NOT NULL)`);
    return distinct && !isNativelyDistinct ? firstOfEachValue(values) : values;
  };
  const context: AggregateContext = {
    returns: call.column.type,
    settings: lowering.settings,
    distinct: call.distinct,
    ignoreNulls: 'frame' in call && call.ignoreNulls,
    native: (name, ...args) => complete(called(name, args)),
    gather: (value, { distinct = call.distinct } = {}) => (access.gather ?? gatherGroup)(value, distinct),
    rank: call.distinct ? undefined : access.rank,
    accumulate: access.accumulate,
  };
  const args = call.args.map((argument) => {
    const value = lowerExpr(argument, lowering);
    const isDecimalSum = call.name === 'sum' && argument.type.kind === 'decimal';
    return isDecimalSum ? typed(value, summedType(argument, lowering.digits)) : value;
  });
  return definition.duckdb(asArguments(args), context);
}

/** Whether a call keeps its input in a list. */
export function gathers(call: AggregateCall, lowering: Lowering): boolean {
  const gathered: Sql[] = [];
  const gather = (value: Sql) => {
    gathered.push(value);
    return EMPTY;
  };
  lowerAggregate(call, lowering, { gather });
  return gathered.length > 0;
}
