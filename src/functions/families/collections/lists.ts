// What the functions over arrays and maps share.
import { childTypes, type Field, type HiveType } from '../../../core/data/types.js';
import { at } from '../../../core/lists.js';
import type { Matcher } from '../../parameters.js';
import { bind, freshVariable, sql, type Sql } from '../../sql.js';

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

/** The positions of the elements in the order of their keys. Unlike `list_grade_up`, it keeps the order of ties. */
function gradeUp(list: Sql, keyOf: (element: Sql) => Sql): Sql {
  const numbered = transform(list, (element, i) => sql`{'key': ${keyOf(element)}, 'position': ${i}}`);
  return transform(sql`list_sort(${numbered})`, (pair) => sql`${pair}['position']`);
}

/** The elements in the order of their keys. Ties keep their order. */
export const sortedBy = (list: Sql, keyOf: (element: Sql) => Sql): Sql =>
  bind(list, (all) => sql`list_select(${all}, ${gradeUp(all, keyOf)})`);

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

/** The first of each set of equal elements, in their order; `list_distinct` shuffles them and drops NULL. */
export const firstOfEach = (list: Sql): Sql =>
  bind(list, (all) => {
    const searched = filter(all, (element, i) => sql`list_position(${all}, ${element}) = ${i}`);
    const positions = bind(
      gradeUp(all, (element) => element),
      (order) => bind(sql`list_select(${all}, ${order})`, (sorted) => sql`list_select(${order}, ${runStarts(sorted)})`),
    );
    return sql`CASE WHEN len(${all}) <= ${SHORT_LIST} THEN ${searched}
      ELSE list_select(${all}, list_sort(${positions})) END`;
  });

/**
 * A map of `{key, value}` structs. As in a LinkedHashMap, a repeated key keeps its first place and its last value.
 * The engine has no NULL keys, so their entries are left out.
 */
export const mapOfEntries = (entries: Sql): Sql =>
  bind(
    filter(entries, (entry) => sql`${entry}['key'] IS NOT NULL`),
    (kept) =>
      bind(
        transform(kept, (entry) => sql`${entry}['key']`),
        (keys) => {
          const lastOf = (key: Sql) => sql`${kept}[-list_position(list_reverse(${keys}), ${key})]`;
          return sql`map_from_entries(CASE WHEN list_unique(${keys}) = len(${keys}) THEN ${kept}
            ELSE ${transform(firstOfEach(keys), lastOf)} END)`;
        },
      ),
  );
