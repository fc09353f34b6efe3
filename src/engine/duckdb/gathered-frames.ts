// The list of the values in a window's frame, in memory that is linear in the input.
import { at, groupBy } from '../../core/lists.js';
import { firstOfEachValue, withoutNulls } from '../../functions/families/collections/lists.js';
import { bind, EMPTY, impure, join, keyword, sql, type Sql } from '../../functions/sql.js';
import type { ColumnRef } from '../../spi/expr.js';
import type { WindowCall, WindowFrame } from '../../spi/plan.js';
import { columnName, named } from '../relations.js';
import { lowerAggregate } from './lower-aggregates.js';
import type { Lowering } from './lower-expr.js';
import { overWindow, partitionKeysOf } from './lower-frames.js';

const MAX_NARROW_ROWS = 12;
/** The most that the lists of a full chunk of rows should have on average. */
const ELEMENTS_PER_ROW = 256;
const UP_TO_THIS_ROW: WindowFrame = { unit: 'rows', start: -Infinity, end: 0 };

export const isNarrow = ({ frame: { unit, start, end } }: WindowCall): boolean =>
  unit === 'rows' && end - start < MAX_NARROW_ROWS;

const unlessEmpty = (list: Sql) => bind(list, (values) => sql`CASE WHEN len(${values}) > 0 THEN ${values} END`);

/** For a narrow frame, from `lead` and `lag`. */
export function gatherNeighbours(value: Sql, distinct: boolean, call: WindowCall, lowering: Lowering): Sql {
  const { start, end } = call.frame;
  const neighbours = Array.from({ length: end - start + 1 }, (_, i) => {
    const native = start + i < 0 ? sql`lag(${value}, ${-start - i})` : sql`lead(${value}, ${start + i})`;
    return overWindow(native, { ...call, frame: UP_TO_THIS_ROW }, lowering);
  });
  const values = unlessEmpty(withoutNulls(impure(sql`[${neighbours}]`)));
  return distinct ? firstOfEachValue(values) : values;
}

/**
 * For rows that are about to get lists of this many elements. The engine holds 2,048 rows at a time, outside its memory
 * limit, so each is followed by copies whose `blank` is not 0. Dropping those leaves chunks of only a few rows.
 */
export const withBlankRows = (rows: Sql, elements: Sql): Sql =>
  sql`SELECT *, unnest(range(1 + (${elements}) // ${ELEMENTS_PER_ROW})) AS blank FROM (${rows})`;

/** What the engine's window operator does for the other calls. */
export interface WindowStep {
  readonly input: Sql;
  /** Select items. */
  readonly results: readonly Sql[];
  /** The input's columns and the results'. */
  readonly kept: readonly ColumnRef[];
}

/** A call in three steps: columns from the window operator, lists of whole partitions, and a result from slices of those. */
function slicedCall(call: WindowCall, lowering: Lowering) {
  const [columns, lists, sizes] = [new Map<Sql, Sql>(), new Map<Sql, Sql>(), [] as Sql[]];
  const add = (to: Map<Sql, Sql>, value: Sql) => {
    const name = keyword(`frame${call.column.id}_${columns.size + lists.size}`);
    to.set(name, value);
    return name;
  };
  const counted = (what: Sql, frame: WindowFrame) =>
    add(columns, overWindow(sql`count(${what})`, { ...call, frame }, lowering));
  const gather = (given: Sql, distinct: boolean) => {
    const [value, place] = [add(columns, given), counted(given, UP_TO_THIS_ROW)];
    const all = impure(sql`list(${value} ORDER BY ${place}) FILTER (WHERE ${value} IS NOT NULL)`);
    const isRunning = call.frame.start === -Infinity;
    // The distinct values so far are the first of the partition's.
    const isListDistinct = distinct && isRunning;
    const list = add(lists, isListDistinct ? firstOfEachValue(all) : all);
    const size = counted(isListDistinct ? sql`DISTINCT ${given}` : given, call.frame);
    const last = isRunning ? size : counted(given, { ...call.frame, start: -Infinity });
    sizes.push(size);
    const slice = unlessEmpty(sql`list_select(${list}, range(${last} - ${size} + 1, ${last} + 1))`);
    return distinct && !isListDistinct ? firstOfEachValue(slice) : slice;
  };
  const complete = (native: Sql) => add(columns, overWindow(native, call, lowering));
  const result = named(lowerAggregate(call, lowering, { gather, complete }), call.column);
  return { call, columns, lists, sizes, result };
}

const selectItems = (values: ReadonlyMap<Sql, Sql>) => [...values].map(([name, value]) => sql`${value} AS ${name}`);

/**
 * The rows of `step`, with the results of calls whose frames may be wide. Each partition becomes one row, with a list
 * of its values and a list of its rows. When the rows are unnested they all refer to the one list of values.
 */
export function lowerSliced(calls: readonly WindowCall[], step: WindowStep, lowering: Lowering): Sql {
  const sliced = calls.map((call) => slicedCall(call, lowering));
  const columns = sliced.flatMap((each) => selectItems(each.columns));
  let rows = sql`SELECT ${[sql`*`, ...step.results, ...columns]} FROM ${step.input}`;
  let carried = [...step.kept.map(columnName), ...sliced.flatMap((each) => [...each.columns.keys()])];
  for (const alike of groupBy(sliced, ({ call }) => join(partitionKeysOf(call, lowering)).text).values()) {
    const keys = partitionKeysOf(at(alike, 0).call, lowering);
    const partitions = sql`SELECT ${alike.flatMap(({ lists }) => selectItems(lists))}, list(struct_pack(${carried})) AS members
      FROM (${rows}) ${keys.length > 0 ? sql`GROUP BY ${keys}` : EMPTY}`;
    const members = sql`SELECT * EXCLUDE (member), member.* FROM (SELECT * EXCLUDE (members), unnest(members) AS member FROM (${partitions}))`;
    const elements = join(
      alike.flatMap(({ sizes }) => sizes),
      ' + ',
    );
    carried = carried.filter((name) => !alike.some((each) => each.columns.has(name)));
    rows = sql`SELECT ${[...carried, ...alike.map(({ result }) => result)]} 
      FROM (${withBlankRows(members, elements)}) WHERE blank = 0`;
    carried = [...carried, ...alike.map(({ call }) => columnName(call.column))];
  }
  return rows;
}
