// DuckDB's window operator makes a list for each row and frees none of them, which is quadratic in the size of a frame.
// So a call that gathers its input is left to `whole-partitions.ts` or `gathered-frames.ts`.
import { at, groupBy } from '../../core/lists.js';
import { digestedArray, isCollector } from '../../functions/collected.js';
import { keyword, sql, type Sql } from '../../functions/sql.js';
import type { ColumnRef } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';
import { keep, outputOf, type Assignment, type PlanOf, type WindowCall } from '../../spi/plan.js';
import { named, selectList } from '../relations.js';
import { gatherNeighbours, isNarrow, lowerSliced } from './gathered-frames.js';
import { gathers, lowerAggregate } from './lower-aggregates.js';
import { lowerExpr, type Lowering } from './lower-expr.js';
import { overWindow } from './lower-frames.js';
import { joinPartitions } from './whole-partitions.js';

const isWholePartition = ({ frame }: WindowCall) => frame.start === -Infinity && frame.end === Infinity;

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

  const partitionCalls = joined.map((call) => {
    const own = [...digests].filter(([, collector]) => collector === call).map(([digest]) => digest);
    return { call, results: needed.has(call.column.id) ? [keep(call.column), ...own] : own };
  });
  const { definitions, from } = joinPartitions(partitionCalls, source, rows, lowering);
  return sql`WITH ${source} AS MATERIALIZED ${below}, ${definitions} SELECT ${items} ${from}`;
}
