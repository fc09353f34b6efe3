// DuckDB's window operator makes a list for each row and frees none of them, which is quadratic in the size of a frame.
// So a call that gathers its input does without: over a whole partition it is computed by GROUP BY and joined back, and
// over other frames as `gathered-frames.ts` says.
import { at, groupBy } from '../../core/lists.js';
import { digestedArray, isCollector } from '../../functions/collected.js';
import { followsInputOrder } from '../../functions/registry.js';
import { join, keyword, sql, type Sql } from '../../functions/sql.js';
import type { ColumnRef } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';
import { keep, outputOf, type Assignment, type PlanOf, type WindowCall } from '../../spi/plan.js';
import { columnName, named, selectList } from '../relations.js';
import { gatherNeighbours, isNarrow, lowerSliced, withBlankRows } from './gathered-frames.js';
import { gathers, lowerAggregate } from './lower-aggregates.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { overWindow, partitionKeysOf } from './lower-frames.js';
import { lowerGroups } from './lower-grouping.js';

const isWholePartition = ({ frame }: WindowCall) => frame.start === -Infinity && frame.end === Infinity;

/** Adds to `source` the results for its partitions. The calls have the same partition keys. */
function joinBack(calls: readonly WindowCall[], results: readonly Assignment[], source: Sql, lowering: Lowering) {
  const { id } = at(calls, 0).column;
  const name = keyword(`partitions${id}`);
  const keys = partitionKeysOf(at(calls, 0), lowering).map((value, i) => ({ value, name: keyword(`key${id}_${i}`) }));
  const grouped = calls.map(({ column, name, args, distinct, orderBy }) => {
    const inputOrder = followsInputOrder({ name }) ? orderBy.filter(({ expr }) => expr.kind !== 'literal') : [];
    return { column, name, args, distinct, inputOrder: inputOrder.length > 0 ? inputOrder : undefined };
  });
  const items = results.map(({ column, expr }) => named(lowerExpr(expr, lowering), column));
  const groups = lowerGroups(keys, grouped, sql`FROM ${source}`, lowering);
  const matches = [sql`true`, ...keys.map((key) => sql`${key.value} IS NOT DISTINCT FROM ${key.name}`)];
  const lengths = results
    .filter(({ column }) => column.type.kind === 'array')
    .map(({ column }) => sql`coalesce(len(${columnName(column)}), 0)`);
  const definition = sql`${name} AS MATERIALIZED (SELECT ${[...keys.map((key) => key.name), ...items]} FROM (${groups}))`;
  if (lengths.length === 0) return { definition, join: sql`JOIN ${name} ON ${join(matches, ' AND ')}`, longest: [] };
  // The join drops the blank rows, by a zero that the engine cannot foresee. It would merge a filter's small chunks.
  const elements = join(lengths, ' + ');
  return {
    definition,
    join: sql`JOIN (SELECT *, least(${elements}, 0) AS zero FROM ${name}) AS ${name}
      ON ${join(matches, ' AND ')} AND blank = ${name}.zero`,
    longest: [sql`(SELECT max(${elements}) FROM ${name})`],
  };
}

/** `size` of a collector over a frame, as a count over it. */
function asCount({ column, expr }: Assignment, collector: WindowCall, lowering: Lowering): Sql | undefined {
  if (expr.kind !== 'call' || expr.name !== 'size' || at(expr.args, 0).kind !== 'column') return undefined;
  const distinct = collector.distinct || collector.name === 'collect_set';
  const count = lowerOver({ ...collector, column, name: 'count', distinct }, lowering);
  return named(sql`CAST(${count} AS INTEGER)`, column);
}

const lowerOver = (call: WindowCall, lowering: Lowering) =>
  lowerAggregate(call, lowering, {
    complete: (native) => overWindow(native, call, lowering),
    gather: (value, distinct) => gatherNeighbours(value, distinct, call, lowering),
  });

/** `assignments` are those of the projection right above the window. */
export function lowerWindows(
  plan: PlanOf<'window'>,
  lowering: Lowering,
  assignments: readonly Assignment[] = outputOf(plan).map(keep),
): Sql {
  const collectors = new Map(plan.calls.filter(isCollector).map((call) => [call.column.id, call]));
  const counts = new Map<ColumnRef, Sql>();
  const digests = new Map<Assignment, WindowCall>();
  for (const assignment of assignments) {
    const collector = collectors.get(digestedArray(assignment.expr)?.id ?? NaN);
    const count = collector && asCount(assignment, collector, lowering);
    if (count) counts.set(assignment.column, count);
    else if (collector && isWholePartition(collector)) digests.set(assignment, collector);
  }
  const outputs = assignments.map((each) => (counts.has(each.column) || digests.has(each) ? keep(each.column) : each));
  const needed = new Set(outputs.flatMap(({ expr }) => freeColumns(expr)).map(({ id }) => id));
  const digested = new Set(digests.values());
  const calls = plan.calls.filter((call) => needed.has(call.column.id) || digested.has(call));
  const ways = groupBy(calls, (call) =>
    isNarrow(call) || !gathers(call, lowering) ? 'windowed' : isWholePartition(call) ? 'joined' : 'sliced',
  );
  const [windowed = [], joined = [], sliced = []] = (['windowed', 'joined', 'sliced'] as const).map((way) =>
    ways.get(way),
  );

  const source = keyword(`partitioned${at(plan.calls, 0).column.id}`);
  const below = sql`(${lowering.plan(plan.input)})`;
  const input = joined.length > 0 ? source : below;
  const results = [...counts.values(), ...windowed.map((call) => named(lowerOver(call, lowering), call.column))];
  const kept = [...outputOf(plan.input), ...counts.keys(), ...windowed.map(({ column }) => column)];
  const rows = lowerSliced(sliced, { input, results, kept }, lowering);
  const items = selectList(
    outputs.map(({ column, expr }) => lowering.fences.define(column, lowerExpr(expr, lowering))),
  );
  if (joined.length === 0) return sql`SELECT ${items} FROM (${rows})`;

  const joins = [...groupBy(joined, (call) => join(partitionKeysOf(call, lowering)).text).values()].map((alike) => {
    const whole = alike.filter(({ column }) => needed.has(column.id)).map(({ column }) => keep(column));
    const own = [...digests].filter(([, collector]) => alike.includes(collector)).map(([digest]) => digest);
    return joinBack(alike, [...whole, ...own], source, lowering);
  });
  const longest = joins.flatMap((each) => each.longest);
  return sql`WITH ${source} AS MATERIALIZED ${below}, ${joins.map((each) => each.definition)}
    SELECT ${items} FROM (${longest.length > 0 ? withBlankRows(rows, join(longest, ' + ')) : rows})
    ${join(
      joins.map((each) => each.join),
      ' ',
    )}`;
}
