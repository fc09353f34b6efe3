import type { HiveType } from '../../../core/types.js';
import { fieldOf } from '../../../functions/duckdb/types.js';
import { bind, freshVariable, mapList, sql, type Sql } from '../../../functions/sql.js';

/** A map from a list of `key` and `value` structs. An entry with a NULL key is dropped, and the first of equal keys wins. */
export function mapOfEntries(list: Sql, key: HiveType): Sql {
  const keyOf = (entry: Sql) => fieldOf(entry, { name: 'key', type: key });
  const [entry, position] = [freshVariable(), freshVariable()];
  return bind(list, (entries) =>
    bind(mapList(entries, key, keyOf), (keys) => {
      const isFirst = sql`list_position(${keys}, ${keyOf(entry)}) = ${position}`;
      return sql`map_from_entries(list_filter(${entries}, lambda ${entry}, ${position}: ${keyOf(entry)} IS NOT NULL AND ${isFirst}))`;
    }),
  );
}
