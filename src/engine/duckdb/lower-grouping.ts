// GROUP BY. DuckDB keeps a hash table of some megabytes for each grouping set and each DISTINCT in it, and its cost for
// FILTER clauses is quadratic in their number. So many sets, or many such calls, are folded into one more key.
import { EMPTY, keyword, sql, type Sql } from '../../functions/sql.js';
import type { ColumnRef } from '../../spi/expr.js';
import type { AggregateCall, PlanOf } from '../../spi/plan.js';
import { columnName, named } from '../relations.js';
import { lowerAggregate } from './lower-aggregates.js';
import type { Lowering } from './lower-expr.js';
import { costOf, isWorthStacking, lowerStacked, MAX_COST, overNoRows, type GroupKey } from './stacked-calls.js';

type Aggregate = PlanOf<'aggregate'>;
type Grouping = NonNullable<Aggregate['grouping']>;

const MAX_SETS = 128;
/** Of the number of sets times the cost of the calls. */
const MAX_COST_OF_SETS = 64;

export function lowerGrouping(plan: Aggregate, from: Sql, lowering: Lowering): Sql {
  const { keys, calls, grouping } = plan;
  if (!grouping) {
    const plain = keys.map((key) => ({ value: columnName(key), name: columnName(key) }));
    return lowerGroups(plain, calls, from, lowering);
  }
  const results = calls.map((call) => named(lowerAggregate(call, lowering), call.column));
  const [cost, count] = [costOf(results), grouping.sets.length];
  const isLarge = count > MAX_SETS || cost > MAX_COST || count * cost > MAX_COST_OF_SETS;
  if (isLarge) return lowerExpanded(plan, grouping, from, lowering);
  // DuckDB knows a key only if some set has it, so a set of all keys is added when needed and then filtered out.
  const hasEveryKey = keys.every((key) => grouping.sets.some((set) => set.includes(key)));
  const sets = [...grouping.sets, ...(hasEveryKey ? [] : [keys])].map((set) => sql`(${set.map(columnName)})`);
  const id = keys.length > 0 ? sql`GROUPING(${keys.map(columnName)})` : sql`0`;
  const items = [...keys.map(columnName), ...results, named(sql`CAST(${id} AS BIGINT)`, grouping.id)];
  return sql`SELECT ${items} ${from} GROUP BY GROUPING SETS (${sets}) ${hasEveryKey ? EMPTY : sql`HAVING ${id} > 0`}`;
}

/** The keys and the calls' columns, for each group of the rows in `from`. With no keys there is always one group. */
export function lowerGroups(
  keys: readonly GroupKey[],
  calls: readonly AggregateCall[],
  from: Sql,
  lowering: Lowering,
): Sql {
  const results = calls.map((call) => named(lowerAggregate(call, lowering), call.column));
  return isWorthStacking(calls, results, lowering)
    ? lowerStacked(keys, calls, from, lowering)
    : grouped(keys, results, from);
}

function grouped(keys: readonly GroupKey[], results: readonly Sql[], from: Sql): Sql {
  if (keys.length === 0) return sql`SELECT ${[...results, sql`count(*) AS present`]} ${from}`;
  const items = [
    ...keys.map(({ value, name }) => (value.text === name.text ? name : sql`${value} AS ${name}`)),
    ...results,
  ];
  return sql`SELECT ${items} ${from} GROUP BY ${keys.map(({ value }) => value)}`;
}

/** Aggregates by all the keys first, so that only those groups' states are repeated for each set, and not the rows. */
function preaggregated({ keys, calls }: Aggregate, from: Sql, lowering: Lowering) {
  const states: Sql[] = [];
  const complete = (native: Sql) => {
    const state = keyword(`state${states.length}`);
    states.push(sql`${native} EXPORT_STATE AS ${state}`);
    return sql`finalize(combine_aggr(${state}))`;
  };
  const results = calls.map((call) => named(lowerAggregate(call, lowering, { complete }), call.column));
  const names = keys.map(columnName);
  return { results, states, from: sql`FROM (SELECT ${[...names, ...states]} ${from} GROUP BY ${names})` };
}

/** As Hive does it: each row is repeated for each set, with the set's id, and with NULL for the keys that the set lacks. */
function lowerExpanded(plan: Aggregate, { sets, id }: Grouping, from: Sql, lowering: Lowering): Sql {
  const { keys, calls } = plan;
  const bitOf = (key: ColumnRef) => 1n << BigInt(keys.length - 1 - keys.indexOf(key));
  const idOf = (set: readonly ColumnRef[]) =>
    sql`${keys.reduce((bits, key) => (set.includes(key) ? bits : bits | bitOf(key)), 0n)}`;
  const inSet = (key: ColumnRef) => keyword(`key${key.id}`);
  const nulled = keys.map(
    (key) => sql`CASE WHEN ${columnName(id)} & ${bitOf(key)} = 0 THEN ${columnName(key)} END AS ${inSet(key)}`,
  );
  const ids = named(sql`unnest(CAST([${sets.map(idOf)}] AS BIGINT[]))`, id);
  const expanded = (rows: Sql) => sql`FROM (SELECT ${[sql`*`, ...nulled]} FROM (SELECT *, ${ids} ${rows}))`;
  const groupKeys = [
    ...keys.map((key) => ({ value: inSet(key), name: columnName(key) })),
    { value: columnName(id), name: columnName(id) },
  ];
  const partial = preaggregated(plan, from, lowering);
  const groups =
    costOf(partial.states) === 0
      ? grouped(groupKeys, partial.results, expanded(partial.from))
      : lowerGroups(groupKeys, calls, expanded(from), lowering);
  if (sets.every((set) => set.length > 0)) return groups;
  // The empty set has its row even when there is no input.
  const name = keyword(`sets${id.id}`);
  const total = [named(sql`CAST(${idOf([])} AS BIGINT)`, id), ...calls.map(({ column }) => columnName(column))];
  return sql`WITH ${name} AS MATERIALIZED (${groups}) SELECT * FROM ${name}
    UNION ALL BY NAME SELECT ${total} FROM (${overNoRows(calls, lowering)}) WHERE NOT EXISTS (FROM ${name})`;
}
