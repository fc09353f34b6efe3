// The list of the values in a window's frame, in memory that is linear in the input.
import { at, groupBy } from '../../core/lists.js';
import type { Ranked } from '../../functions/definition.js';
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
export const ELEMENTS_PER_ROW = 256;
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

/**
 * A call in steps: `columns` from the window operator, then either `ranks` from a second one or `lists` of whole
 * partitions with any `results` for all their rows, and last the row's result.
 */
function slicedCall(call: WindowCall, lowering: Lowering) {
  const [columns, ranks, lists] = [new Map<Sql, Sql>(), new Map<Sql, Sql>(), new Map<Sql, Sql>()];
  const results = new Map<Sql, Sql>();
  // How many elements a row's result takes, and the `results` of a partition.
  const [sizes, resultSizes]: [Sql[], Sql[]] = [[], []];
  const add = (to: Map<Sql, Sql>, value: Sql) => {
    const name = keyword(`frame${call.column.id}_${columns.size + ranks.size + lists.size + results.size}`);
    to.set(name, value);
    return name;
  };
  const counted = (what: Sql, frame: WindowFrame) =>
    add(columns, overWindow(sql`count(${what})`, { ...call, frame }, lowering));

  const isRunning = call.frame.start === -Infinity;
  /** The partition's values, and how many the frame has. The distinct ones so far are the first of the partition's. */
  const listed = (given: Sql, distinct: boolean) => {
    const [value, place] = [add(columns, given), counted(given, UP_TO_THIS_ROW)];
    const listOf = (each: Sql) => sql`list(${each}) FILTER (WHERE ${value} IS NOT NULL)`;
    const all = impure(sql`list_select(${listOf(value)}, list_grade_up(${listOf(place)}))`);
    const list = add(lists, distinct ? firstOfEachValue(all) : all);
    return { list, size: counted(distinct ? sql`DISTINCT ${given}` : given, call.frame) };
  };

  const gather = (given: Sql, distinct: boolean) => {
    const { list, size } = listed(given, distinct && isRunning);
    const last = isRunning ? size : counted(given, { ...call.frame, start: -Infinity });
    sizes.push(size);
    const slice = unlessEmpty(sql`list_select(${list}, range(${last} - ${size} + 1, ${last} + 1))`);
    return distinct && !isRunning ? firstOfEachValue(slice) : slice;
  };

  const accumulate = (given: Sql, width: number, resultsOf: (values: Sql) => Sql) => {
    const { list, size } = listed(given, call.distinct);
    sizes.push(sql`${width}`);
    resultSizes.push(sql`coalesce(len(${list}), 0) * ${width}`);
    return sql`${add(results, resultsOf(list))}[${size}]`;
  };

  const rank = (value: Sql, descending: boolean): Ranked => {
    // Tied rows must be in the order in which they were counted.
    const place = call.frame.unit === 'rows' ? counted(sql`*`, UP_TO_THIS_ROW) : undefined;
    const order = sql`ORDER BY ${value} ${descending ? sql`DESC` : sql`ASC`} NULLS LAST`;
    const nth = (position: Sql) => sql`nth_value(${value}, greatest(CAST(${position} AS BIGINT), 0) + 1 ${order})`;
    return {
      count: counted(value, call.frame),
      at: (position) => add(ranks, overWindow(nth(position), call, lowering, place)),
    };
  };

  const complete = (native: Sql) => add(columns, overWindow(native, call, lowering));
  const access = { gather, rank, complete, accumulate: isRunning ? accumulate : undefined };
  const result = named(lowerAggregate(call, lowering, access), call.column);
  return { call, columns, ranks, lists, results, sizes, resultSizes, result };
}

const selectItems = (values: ReadonlyMap<Sql, Sql>) => [...values].map(([name, value]) => sql`${value} AS ${name}`);

const extended = (input: Sql, items: readonly Sql[]) => sql`SELECT ${[sql`*`, ...items]} FROM ${input}`;

/**
 * The rows of `step`, with the results of calls whose frames may be wide. Each partition becomes one row, with a list
 * of its values and a list of its rows. When the rows are unnested they all refer to the one list of values.
 */
export function lowerSliced(calls: readonly WindowCall[], step: WindowStep, lowering: Lowering): Sql {
  const steps = calls.map((call) => slicedCall(call, lowering));
  const [sliced, ranked] = [steps.filter(({ lists }) => lists.size > 0), steps.filter(({ lists }) => lists.size === 0)];
  let rows = extended(step.input, [...step.results, ...steps.flatMap(({ columns }) => selectItems(columns))]);
  for (const items of [ranked.flatMap(({ ranks }) => selectItems(ranks)), ranked.map(({ result }) => result)])
    if (items.length > 0) rows = extended(sql`(${rows})`, items);
  let carried = [
    ...[...step.kept, ...ranked.map(({ call }) => call.column)].map(columnName),
    ...sliced.flatMap(({ columns }) => [...columns.keys()]),
  ];
  for (const alike of groupBy(sliced, ({ call }) => join(partitionKeysOf(call, lowering)).text).values()) {
    const keys = partitionKeysOf(at(alike, 0).call, lowering);
    let partitions = sql`SELECT ${alike.flatMap(({ lists }) => selectItems(lists))}, list(struct_pack(${carried})) AS members
      FROM (${rows}) ${keys.length > 0 ? sql`GROUP BY ${keys}` : EMPTY}`;
    const results = alike.flatMap((each) => selectItems(each.results));
    const resultSizes = alike.flatMap((each) => each.resultSizes);
    if (results.length > 0)
      partitions = sql`SELECT * EXCLUDE (blank), ${results}
        FROM (${withBlankRows(partitions, join(resultSizes, ' + '))}) WHERE blank = 0`;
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
