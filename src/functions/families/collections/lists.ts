// What the functions over arrays and maps share.
import { childTypes, type Field, type HiveType } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import type { Matcher } from '../../parameters.js';
import { bind, EMPTY, freshVariable, sql, text, type Sql } from '../../sql.js';

export const elementType = (array: { readonly type: HiveType }): HiveType => at(childTypes(array.type), 0);
export const keyType = elementType;
export const valueType = (map: { readonly type: HiveType }): HiveType => at(childTypes(map.type), 1);

export const arrayOfStructs: Matcher = {
  expects: 'an array of structs',
  match: (type) => (type.kind === 'array' && type.element.kind === 'struct' ? type : undefined),
};

export function fieldsOfElements(array: { readonly type: HiveType }): readonly Field[] {
  const element = elementType(array);
  return element.kind === 'struct' ? element.fields : [];
}

type Lambda = (element: Sql, position: Sql) => Sql;

function withLambda(name: Sql, list: Sql, build: Lambda): Sql {
  const [element, position] = [freshVariable(), freshVariable()];
  const body = build(element, position);
  const parameters = build.length > 1 ? [element, position] : [element];
  return sql`${name}(${list}, lambda ${parameters}: ${body})`;
}

/** Positions count from 1. */
export const transform = (list: Sql, build: Lambda): Sql => withLambda(sql`list_transform`, list, build);
export const filter = (list: Sql, test: Lambda): Sql => withLambda(sql`list_filter`, list, test);

/** The elements from `start` up to but not including `end`. Inside a lambda, `list_slice` copies the whole list. */
export const between = (list: Sql, start: Sql, end: Sql): Sql =>
  transform(sql`range(${start}, ${end})`, (i) => sql`${list}[${i}]`);

export const withoutNulls = (list: Sql): Sql => filter(list, (element) => sql`${element} IS NOT NULL`);

/** Pairs of `key` and `position`, in the order of the keys. Unlike `list_grade_up`, it keeps the order of ties. */
const sortedPairs = (list: Sql, keyOf: (element: Sql) => Sql) =>
  sql`list_sort(${transform(list, (element, i) => sql`{'key': ${keyOf(element)}, 'position': ${i}}`)})`;

const positionsIn = (pairs: Sql) => transform(pairs, (pair) => sql`${pair}['position']`);

/** The elements in the order of their keys. Ties keep their order. */
export const sortedBy = (list: Sql, keyOf: (element: Sql) => Sql): Sql =>
  bind(list, (all) => sql`list_select(${all}, ${positionsIn(sortedPairs(all, keyOf))})`);

/** The positions in a sorted list at which a new value starts. The caller shares `sorted`. */
const runStarts = (sorted: Sql): Sql =>
  filter(
    sql`range(1, len(${sorted}) + 1)`,
    (i) => sql`${i} = 1 OR ${sorted}[${i}] IS DISTINCT FROM ${sorted}[${i} - 1]`,
  );

/** The distinct elements as `{value, count}`, in ascending order. */
export const tally = (list: Sql): Sql =>
  bind(sql`list_sort(${list})`, (sorted) =>
    bind(runStarts(sorted), (starts) =>
      transform(starts, (start, i) => {
        const next = sql`coalesce(${starts}[${i} + 1], len(${sorted}) + 1)`;
        return sql`{'value': ${sorted}[${start}], 'count': ${next} - ${start}}`;
      }),
    ),
  );

/** Up to this length, searching a list for each of its elements is faster than sorting it. */
const SHORT_LIST = 64;

export type End = 'first' | 'last';

/** For each distinct key, in order of appearance, the `first` and the `last` position that has it. */
const occurrences = (list: Sql, keyOf: (element: Sql) => Sql = (element) => element): Sql =>
  bind(sortedPairs(list, keyOf), (sorted) => {
    const edgesOfRuns = (step: number) =>
      positionsIn(
        filter(sorted, (pair, i) => {
          const isOutermost = sql`${i} = ${step < 0 ? sql`1` : sql`len(${sorted})`}`;
          return sql`${isOutermost} OR ${pair}['key'] IS DISTINCT FROM ${sorted}[${i} + ${step}]['key']`;
        }),
      );
    const pairs = sql`list_zip(${edgesOfRuns(-1)}, ${edgesOfRuns(1)})`;
    return sql`list_sort(${transform(pairs, (pair) => sql`{'first': ${pair}[1], 'last': ${pair}[2]}`)})`;
  });

const selected = (list: Sql, found: Sql, end: End) =>
  sql`list_select(${list}, ${transform(found, (each) => sql`${each}[${text(end)}]`)})`;

const searchedFirsts = (all: Sql) => filter(all, (element, i) => sql`list_position(${all}, ${element}) = ${i}`);

/** The first of each set of equal elements, in their order; `list_distinct` shuffles them and drops NULL. */
export const firstOfEach = (list: Sql): Sql =>
  bind(
    list,
    (all) => sql`CASE WHEN len(${all}) > ${SHORT_LIST} THEN ${selected(all, occurrences(all), 'first')}
      ELSE ${searchedFirsts(all)} END`,
  );

/** `firstOfEach` for a list that has no NULL, and is likely to have few distinct values. */
export const firstOfEachValue = (list: Sql): Sql =>
  bind(list, (all) => {
    const hashed = bind(sql`list_distinct(${all})`, (distinct) => {
      const positions = sql`list_sort(${transform(distinct, (each) => sql`list_position(${all}, ${each})`)})`;
      // `list_intersect` keeps the order of the longer list.
      return sql`CASE WHEN len(${distinct}) = len(${all}) THEN ${all}
        WHEN len(${distinct}) > ${SHORT_LIST} THEN list_intersect(${all}, ${distinct})
        ELSE list_select(${all}, ${positions}) END`;
    });
    return sql`CASE WHEN len(${all}) > ${2 * SHORT_LIST} THEN ${hashed} ELSE ${searchedFirsts(all)} END`;
  });

/** The distinct elements of `a` that are in `b`, or those that are not. The caller shares both. */
export function distinctAmong(a: Sql, b: Sql, areInB: boolean): Sql {
  const isKept = (isInB: Sql) => (areInB ? isInB : sql`NOT (${isInB})`);
  const searched = filter(
    a,
    (element, i) =>
      sql`${isKept(sql`list_position(${b}, ${element}) IS NOT NULL`)} AND list_position(${a}, ${element}) = ${i}`,
  );
  const found = filter(
    occurrences(sql`list_concat(${a}, ${b})`),
    (each) => sql`${each}['first'] <= len(${a}) AND ${isKept(sql`${each}['last'] > len(${a})`)}`,
  );
  return sql`CASE WHEN len(${a}) > ${SHORT_LIST} THEN ${selected(a, found, 'first')} ELSE ${searched} END`;
}

/**
 * A map of `{key, value}` structs. A repeated key keeps its first place, and the value of the `winner`: the last, as in
 * a LinkedHashMap. The engine has no NULL keys, so their entries are left out.
 */
export const mapOfEntries = (list: Sql, winner: End = 'last', keyOf = (entry: Sql) => sql`${entry}['key']`): Sql =>
  bind(list, (entries) => {
    const hasKey = (entry: Sql) => sql`${keyOf(entry)} IS NOT NULL`;
    const keys = transform(entries, keyOf);
    const merged = filter(selected(entries, occurrences(entries, keyOf), winner), hasKey);
    const firsts = bind(keys, (all) =>
      filter(entries, (entry, i) => sql`${hasKey(entry)} AND list_position(${all}, ${keyOf(entry)}) = ${i}`),
    );
    const short = winner === 'first' ? sql`WHEN len(${entries}) <= ${SHORT_LIST} THEN ${firsts}` : EMPTY;
    return sql`map_from_entries(CASE ${short} WHEN list_unique(${keys}) < len(${entries}) THEN ${merged} ELSE ${entries} END)`;
  });
