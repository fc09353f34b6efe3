// Many calls that differ only in their columns, as one call. Each row is repeated for each slot, in which it has the
// arguments of one call from each stack of alike calls. The slot is a further key, and a last step spreads the results.
import { at, groupBy, sumOf } from '../../core/lists.js';
import { nullOf } from '../../functions/duckdb/types.js';
import { definitionOf } from '../../functions/registry.js';
import { EMPTY, join, keyword, sql, type Sql } from '../../functions/sql.js';
import type { ColumnRef } from '../../spi/expr.js';
import type { AggregateCall } from '../../spi/plan.js';
import { columnName, named } from '../relations.js';
import { lowerAggregate } from './lower-aggregates.js';
import { lowerExpr, type Lowering } from './lower-expr.js';

export interface GroupKey {
  readonly value: Sql;
  /** In the result. */
  readonly name: Sql;
}

interface StackedColumn {
  readonly name: Sql;
  /** By slot. */
  readonly values: readonly Sql[];
}

/** Up to this cost the engine's own way is the faster, and fits in little memory. */
export const MAX_COST = 24;
const SLOTS_PER_BATCH = 8;

/** One for each of the engine's DISTINCT aggregates in the SQL, and a half for each filtered one. */
export const costOf = (results: readonly Sql[]): number =>
  sumOf(results, ({ text }) => text.split('(DISTINCT ').length - 1 + (text.split(' FILTER (').length - 1) / 2);

/** A call that is not stackable stays alone, and is read from the first slot, which has every row. */
function isStackable(call: AggregateCall): boolean {
  const definition = definitionOf(call);
  const countsNulls = definition.kind === 'aggregate' && definition.countsNulls;
  return !countsNulls && call.args.every(({ kind }) => kind === 'column' || kind === 'literal');
}

function stacksOf(calls: readonly AggregateCall[], lowering: Lowering): AggregateCall[][] {
  const shapeOf = (call: AggregateCall) => {
    const args = call.args.map((each) => [each.type, each.kind === 'literal' && lowerExpr(each, lowering).text]);
    return isStackable(call) ? JSON.stringify([call.name, call.distinct, call.inputOrder, args]) : call.column.id;
  };
  return [...groupBy(calls, shapeOf).values()];
}

/** `results` has the SQL of each call. */
export function isWorthStacking(calls: readonly AggregateCall[], results: readonly Sql[], lowering: Lowering): boolean {
  const cost = costOf(results);
  if (cost <= MAX_COST) return false;
  const firsts = stacksOf(calls, lowering).map((stack) => at(results, calls.indexOf(at(stack, 0))));
  return costOf(firsts) <= cost / 2;
}

/** One row with the calls' results for no input. */
export function overNoRows(calls: readonly AggregateCall[], lowering: Lowering): Sql {
  const ofNulls = { ...lowering, column: ({ type }: ColumnRef) => nullOf(type) };
  const results = calls.map((call) => named(lowerAggregate({ ...call, inputOrder: undefined }, ofNulls), call.column));
  return sql`SELECT ${[...results, sql`count(*)`]} WHERE false`;
}

/** The first call of a stack stands for all, with the stacked values in place of its columns. */
function lowerStack(stack: readonly AggregateCall[], lowering: Lowering) {
  const first = at(stack, 0);
  const stacked = new Map<ColumnRef, StackedColumn>();
  const args = first.args.map((argument, i) => {
    if (argument.kind !== 'column' || !isStackable(first)) return argument;
    // No plan has this id, so nothing is assumed of the values from the bounds of the first call's column.
    const column = { ...argument, id: -1 };
    const values = stack.map((call) => lowerExpr(at(call.args, i), lowering));
    stacked.set(column, { name: keyword(`stacked${first.column.id}_${i}`), values });
    return column;
  });
  const column = (each: ColumnRef) => stacked.get(each)?.name ?? lowering.column(each);
  return { columns: [...stacked.values()], result: lowerAggregate({ ...first, args }, { ...lowering, column }), first };
}

/** The arguments of a pivot's calls are mostly NULL, so a batch of slots that has no value makes no rows. */
function rowPerSlot(columns: readonly StackedColumn[], count: number, from: Sql): Sql {
  const slot = { name: sql`slot`, values: Array.from({ length: count }, (_, i) => sql`${i}`) };
  const batches = Array.from({ length: Math.ceil((count - 1) / SLOTS_PER_BATCH) }, (_, i) => ({
    isFilled: keyword(`filled${i}`),
    of: ({ values }: StackedColumn) => values.slice(1 + i * SLOTS_PER_BATCH, 1 + (i + 1) * SLOTS_PER_BATCH),
  }));
  const tests = batches.map(({ isFilled, of }) => {
    const present = columns.flatMap(of).map((value) => sql`${value} IS NOT NULL`);
    return sql`(${join([sql`false`, ...present], ' OR ')}) AS ${isFilled}`;
  });
  const unnested = [slot, ...columns].map((column) => {
    const later = batches
      .filter(({ of }) => of(column).length > 0)
      .map(({ isFilled, of }) => sql`CASE WHEN ${isFilled} THEN [${of(column)}] END`);
    return sql`unnest(list_concat(${[sql`[${at(column.values, 0)}]`, ...later]})) AS ${column.name}`;
  });
  return sql`SELECT *, ${unnested} FROM (SELECT ${[sql`*`, ...tests]} ${from})`;
}

export function lowerStacked(
  keys: readonly GroupKey[],
  calls: readonly AggregateCall[],
  from: Sql,
  lowering: Lowering,
): Sql {
  const stacks = stacksOf(calls, lowering);
  const lowered = stacks.map((stack) => lowerStack(stack, lowering));
  const columns = lowered.flatMap((each) => each.columns);
  const rows = rowPerSlot(columns, Math.max(...stacks.map(({ length }) => length)), from);
  const isNeeded = join([sql`slot = 0`, ...columns.map(({ name }) => sql`${name} IS NOT NULL`)], ' OR ');
  const bySlot = sql`SELECT ${[
    ...keys.map(({ value, name }) => sql`${value} AS ${name}`),
    sql`slot`,
    ...lowered.map(({ result, first }) => named(result, first.column)),
  ]} FROM (${rows}) WHERE ${isNeeded} GROUP BY ${[...keys.map(({ value }) => value), sql`slot`]}`;

  const names = keys.map(({ name }) => name);
  const firsts = lowered.map(({ first }) => first);
  const lists = firsts.map(({ column }) => named(sql`list(${columnName(column)})`, column));
  const byGroup = sql`SELECT ${[...names, sql`list(slot) AS slots`, ...lists]} FROM (${bySlot})
    ${keys.length > 0 ? sql`GROUP BY ${names}` : EMPTY}`;
  const spread = stacks.flatMap((stack) => {
    const results = columnName(at(stack, 0).column);
    return stack.map(({ column }, slot) => {
      const position = sql`list_position(slots, ${slot})`;
      return named(
        sql`CASE WHEN ${position} IS NULL THEN nothing.${results} ELSE found.${results}[${position}] END`,
        column,
      );
    });
  });
  return sql`SELECT ${[...names, ...spread]} FROM (${byGroup}) AS found, (${overNoRows(firsts, lowering)}) AS nothing`;
}
