import type { HiveType } from '../../../core/data/types.js';
import { fieldOf, structValue } from '../../../functions/duckdb/types.js';
import { eachOf, level, type Part, type Walk } from '../../../functions/duckdb/walk.js';
import { mapOfEntries as mergedEntries, type End } from '../../../functions/families/collections/lists.js';
import type { Sql } from '../../../functions/sql.js';

/** A map from a list of `key` and `value` structs, in which a repeated key has the value of the `winner`. */
export const mapOfEntries = (list: Sql, key: HiveType, winner: End): Sql =>
  mergedEntries(list, winner, (entry) => fieldOf(entry, { name: 'key', type: key }));

/** Reads a map from the list of pairs that `pairsOf` gives. The parts are taken from a pair, or from what `open` makes of it. */
export function mapOfPairs(
  pairsOf: Part['of'],
  key: Part,
  value: Part,
  keyType: HiveType,
  winner: End,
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
