// Calls that gather a whole partition are computed once for it, by GROUP BY, and joined back to its rows.
import { at, groupBy } from '../../core/lists.js';
import { followsInputOrder } from '../../functions/registry.js';
import { join, keyword, sql, type Sql } from '../../functions/sql.js';
import type { AggregateCall, Assignment, WindowCall } from '../../spi/plan.js';
import { columnName, named } from '../relations.js';
import { ELEMENTS_PER_ROW, withBlankRows } from './gathered-frames.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { partitionKeysOf } from './lower-frames.js';
import { lowerGroups } from './lower-grouping.js';

export interface PartitionCall {
  readonly call: WindowCall;
  /** What the rows need of its result. */
  readonly results: readonly Assignment[];
}

function asAggregate({ column, name, handle, args, distinct, orderBy }: WindowCall): AggregateCall {
  const inputOrder = followsInputOrder({ name, handle }) ? orderBy.filter(({ expr }) => expr.kind !== 'literal') : [];
  return { column, name, handle, args, distinct, inputOrder: inputOrder.length > 0 ? inputOrder : undefined };
}

/** A table with a row for each partition. The calls have the same partition keys. */
function partitionTable(alike: readonly PartitionCall[], source: Sql, lowering: Lowering) {
  const [calls, results] = [alike.map(({ call }) => call), alike.flatMap((each) => each.results)];
  const { id } = at(calls, 0).column;
  const [name, elements] = [keyword(`partitions${id}`), keyword(`elements${id}`)];
  const keys = partitionKeysOf(at(calls, 0), lowering).map((value, i) => ({ value, name: keyword(`key${id}_${i}`) }));
  const names = keys.map((key) => key.name);
  const items = [...names, ...results.map(({ column, expr }) => named(lowerExpr(expr, lowering), column))];
  const groups = lowerGroups(keys, calls.map(asAggregate), sql`FROM ${source}`, lowering);
  const arrays = results.filter(({ column }) => column.type.kind === 'array');
  const lengths = join([sql`0`, ...arrays.map(({ column }) => sql`coalesce(len(${columnName(column)}), 0)`)], ' + ');
  const matches = join([sql`true`, ...keys.map((key) => sql`${key.value} IS NOT DISTINCT FROM ${key.name}`)], ' AND ');
  return {
    definition: sql`${name} AS MATERIALIZED (SELECT *, ${lengths} AS ${elements} FROM (SELECT ${items} FROM (${groups})))`,
    hasArrays: arrays.length > 0,
    name,
    elements,
    matches,
    long: sql`SELECT ${[...names, elements]} FROM ${name} WHERE ${elements} >= ${ELEMENTS_PER_ROW}`,
  };
}

/** The common tables to compute from `source`, and a FROM clause that adds their results to `rows`. */
export function joinPartitions(calls: readonly PartitionCall[], source: Sql, rows: Sql, lowering: Lowering) {
  const tables = [...groupBy(calls, ({ call }) => join(partitionKeysOf(call, lowering)).text).values()].map((alike) =>
    partitionTable(alike, source, lowering),
  );
  const definitions = tables.map(({ definition }) => definition);
  const withArrays = tables.filter(({ hasArrays }) => hasArrays);
  const [first] = withArrays;
  const others = tables
    .filter((table) => table !== first)
    .map(({ name, matches }) => sql`LEFT JOIN ${name} ON ${matches}`);
  if (!first) return { definitions, from: sql`FROM (${rows}) ${join(others, ' ')}` };

  const lookups = withArrays.map(({ long, matches }) => sql`LEFT JOIN (${long}) ON ${matches}`);
  const elements = join(
    withArrays.map((table) => sql`coalesce(${table.elements}, 0)`),
    ' + ',
  );
  const measured = sql`SELECT members.*, ${elements} AS elements FROM (${rows}) AS members ${join(lookups, ' ')}`;
  // The first join drops the blank rows, by a zero that the engine cannot foresee. It would merge a filter's small chunks.
  const dropping = sql`JOIN (SELECT *, least(${first.elements}, 0) AS zero FROM ${first.name}) ON ${first.matches} AND blank = zero`;
  return {
    definitions,
    from: sql`FROM (${withBlankRows(measured, sql`elements`)}) ${join([dropping, ...others], ' ')}`,
  };
}
