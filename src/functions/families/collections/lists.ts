// What the functions over arrays and maps share.
import { childTypes, type HiveType } from '../../../core/types.js';
import { at } from '../../../core/lists.js';
import { bind, freshVariable, sql, type Sql } from '../../sql.js';

export const elementType = (array: { readonly type: HiveType }): HiveType => at(childTypes(array.type), 0);
export const keyType = elementType;
export const valueType = (map: { readonly type: HiveType }): HiveType => at(childTypes(map.type), 1);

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

export const withoutNulls = (list: Sql): Sql => filter(list, (element) => sql`${element} IS NOT NULL`);

/** The first of each set of equal elements, in their order; `list_distinct` shuffles them and drops NULL. */
export const firstOfEach = (list: Sql): Sql =>
  bind(list, (all) => {
    const numbered = transform(all, (element, position) => sql`{'value': ${element}, 'position': ${position}}`);
    const firsts = bind(sql`list_sort(${numbered})`, (sorted) => {
      const pairs = sql`list_zip(${sorted}, list_prepend(NULL, ${sorted}), true)`;
      const starts = filter(
        pairs,
        (pair, i) => sql`${i} = 1 OR ${pair}[1]['value'] IS DISTINCT FROM ${pair}[2]['value']`,
      );
      return transform(starts, (pair) => sql`${pair}[1]['position']`);
    });
    return sql`list_select(${all}, list_sort(${firsts}))`;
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
