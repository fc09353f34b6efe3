import type { Settings } from '../../core/settings.js';
import { isInteger, isNumeric, sameType, type HiveType } from '../../core/types.js';
import { isCastable } from '../../functions/coercion.js';
import { lowerCast } from '../../functions/duckdb/cast.js';
import { engineType, fieldOf, nullOf, structValue } from '../../functions/duckdb/types.js';
import { bind, mapList, sql, unlessNull, type Operand, type Sql } from '../../functions/sql.js';

/**
 * A stored value as the type that its column has now. Unlike a cast, it gives NULL for a number that doesn't fit and
 * for a struct field that the value lacks. Fields are matched by position, or else by name.
 */
export function lowerEvolution(stored: Operand, to: HiveType, settings: Settings, fieldsByName = false): Sql {
  const from = stored.type;
  if (sameType(from, to)) return stored;
  const evolve = (part: Operand, type: HiveType) => lowerEvolution(part, type, settings, fieldsByName);
  const each = (list: Sql, source: HiveType, target: HiveType) => mapList(list, source, (item) => evolve(item, target));
  return bind(stored, (value) => {
    if (from.kind === 'array' && to.kind === 'array') return each(value, from.element, to.element);
    if (from.kind === 'map' && to.kind === 'map') {
      return sql`map(${each(sql`map_keys(${value})`, from.key, to.key)}, ${each(sql`map_values(${value})`, from.value, to.value)})`;
    }
    if (from.kind === 'struct' && to.kind === 'struct') {
      const fields = to.fields.map(({ name, type }, i) => {
        const source = fieldsByName ? from.fields.find((field) => field.name.toLowerCase() === name) : from.fields[i];
        return [name, source ? evolve(fieldOf(value, source), type) : nullOf(type)] as const;
      });
      return unlessNull(value, structValue(fields));
    }
    if (isNumeric(from) && isInteger(to))
      return sql`TRY_CAST(${isInteger(from) ? value : sql`trunc(${value})`} AS ${engineType(to)})`;
    return isCastable(from, to) ? lowerCast(value, to, settings) : nullOf(to);
  });
}
