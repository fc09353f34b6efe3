// What a value becomes when an ORC file has another type than its table, after Java's ConvertTreeReaderFactory.
// It differs from a cast mainly in giving NULL for a number that does not fit.
import type { Settings } from '../../../core/settings/settings.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import { lowerCast } from '../../../functions/duckdb/cast.js';
import { lowerConversion } from '../../../functions/duckdb/conversions.js';
import { epochNanos, floorDiv, fromEpochNanos } from '../../../functions/duckdb/timestamps.js';
import { engineType, literalOperand } from '../../../functions/duckdb/types.js';
import { sql, typed, type Operand, type Sql } from '../../../functions/sql.js';

/** A whole number of any size, or NULL. */
function wholeNumberOf(value: Operand): Sql {
  const from = value.type;
  if (types.isTimestamp(from)) return floorDiv(epochNanos(value), 1e9);
  if (types.isText(from)) return sql`CASE WHEN regexp_full_match(${value}, '[+-]?\d+') THEN ${value} END`;
  return types.isFloating(from) || from.kind === 'decimal' ? sql`trunc(${value})` : value;
}

function convertPrimitive(value: Operand, to: HiveType, settings: Settings): Sql {
  const from = value.type;
  const castText = (text: Sql) => lowerCast(typed(text, types.STRING), to, settings);
  if (types.isInteger(to)) return sql`TRY_CAST(${wholeNumberOf(value)} AS ${engineType(to)})`;
  if (to.kind === 'boolean' && from.kind !== 'decimal') return sql`(TRY_CAST(${wholeNumberOf(value)} AS BIGINT) <> 0)`;
  if (types.isText(to) && from.kind === 'binary')
    return castText(sql`rtrim(regexp_replace(lower(hex(${value})), '..', '\0 ', 'g'))`);
  if (types.isText(to) && from.kind === 'decimal' && from.scale > 0) {
    return castText(sql`rtrim(rtrim(${lowerCast(value, types.STRING, settings)}, '0'), '.')`);
  }
  if (types.isText(to) && types.isFloating(from)) {
    return lowerCast(
      typed(sql`CASE WHEN NOT isnan(${value}) THEN CAST(${value} AS DOUBLE) END`, types.DOUBLE),
      to,
      settings,
    );
  }
  if (to.kind === 'decimal' && from.kind === 'float')
    return lowerCast(typed(sql`CAST(${value} AS DOUBLE)`, types.DOUBLE), to, settings);
  if (types.isText(from) && types.isTemporal(to)) {
    // A date must have no time of day, and a timestamp must have one.
    return castText(
      sql`CASE WHEN contains(${value}, ':') = ${literalOperand(to.kind !== 'date', types.BOOLEAN)} THEN ${value} END`,
    );
  }
  if (types.isTimestamp(to) && (types.isInteger(from) || from.kind === 'boolean')) {
    return fromEpochNanos(sql`CAST(${value} AS HUGEINT) * ${1e9}`, to);
  }
  if (types.isTimestamp(to) && types.isFloating(from)) {
    return fromEpochNanos(
      sql`CAST(TRY_CAST(floor(CAST(${value} AS DOUBLE) * 1000 + 0.5) AS BIGINT) AS HUGEINT) * ${1e6}`,
      to,
    );
  }
  return lowerCast(value, to, settings);
}

/** The two types have one shape, and the codec has checked that their primitives convert. */
export const lowerOrcConversion = (stored: Operand, to: HiveType, settings: Settings): Sql =>
  lowerConversion(stored, to, { convert: (value, type) => convertPrimitive(value, type, settings) });
