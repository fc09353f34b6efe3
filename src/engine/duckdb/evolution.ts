import type { Settings } from '../../core/settings/settings.js';
import { isInteger, isNumeric, type HiveType } from '../../core/data/types.js';
import { isCastable } from '../../functions/coercion.js';
import { lowerCast } from '../../functions/duckdb/cast.js';
import { lowerConversion } from '../../functions/duckdb/conversions.js';
import { engineType, nullOf } from '../../functions/duckdb/types.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';

function evolvePrimitive(value: Operand, to: HiveType, settings: Settings): Sql {
  const from = value.type;
  if (isNumeric(from) && isInteger(to))
    return sql`TRY_CAST(${isInteger(from) ? value : sql`trunc(${value})`} AS ${engineType(to)})`;
  return isCastable(from, to) ? lowerCast(value, to, settings) : nullOf(to);
}

/**
 * A stored value as the type that its column has now. Unlike a cast, it gives NULL for a number that doesn't fit and
 * for a struct field that the value lacks. Fields are matched by position, or else by name.
 */
export const lowerEvolution = (stored: Operand, to: HiveType, settings: Settings, fieldsByName = false): Sql =>
  lowerConversion(stored, to, {
    convert: (value, type) => evolvePrimitive(value, type, settings),
    sourceOf: (sources, name, position) =>
      fieldsByName ? sources.find((field) => field.name.toLowerCase() === name) : sources[position],
  });
