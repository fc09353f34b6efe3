import type { HiveType } from '../../../core/data/types.js';
import { fieldOf, structValue } from '../../../functions/duckdb/types.js';
import { eachOf, level, type Part, type Walk } from '../../../functions/duckdb/walk.js';
import { bind, freshVariable, mapList, sql, type Sql } from '../../../functions/sql.js';

/** Whose value a repeated key has. Its place in the map is always the first one's. */
type Winner = 'first' | 'last';

/** A map from a list of `key` and `value` structs. An entry with a NULL key is dropped. */
export function mapOfEntries(list: Sql, key: HiveType, winner: Winner): Sql {
  const keyOf = (entry: Sql) => fieldOf(entry, { name: 'key', type: key });
  const [entry, position] = [freshVariable(), freshVariable()];
  return bind(list, (entries) =>
    bind(mapList(entries, key, keyOf), (keys) => {
      const isFirst = sql`list_position(${keys}, ${keyOf(entry)}) = ${position}`;
      const firsts = sql`list_filter(${entries}, lambda ${entry}, ${position}: ${keyOf(entry)} IS NOT NULL AND ${isFirst})`;
      if (winner === 'first') return sql`map_from_entries(${firsts})`;
      const last = sql`${entries}[-list_position(list_reverse(${keys}), ${keyOf(entry)})]`;
      return sql`map_from_entries(CASE WHEN list_unique(${keys}) = len(${keys}) THEN ${entries}
        ELSE list_transform(${firsts}, lambda ${entry}: ${last}) END)`;
    }),
  );
}

/** Reads a map from the list of pairs that `pairsOf` gives. The parts are taken from a pair, or from what `open` makes of it. */
export function mapOfPairs(
  pairsOf: Part['of'],
  key: Part,
  value: Part,
  keyType: HiveType,
  winner: Winner,
  open?: Part['of'],
): Walk {
  const entry = level(
    [key, value],
    (results) =>
      structValue([
        ['key', results[0]],
        ['value', results[1]],
      ]),
    open,
  );
  return level([eachOf(pairsOf, entry)], ([entries]) => mapOfEntries(entries, keyType, winner));
}
