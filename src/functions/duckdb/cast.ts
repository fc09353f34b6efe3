// CAST as Hive means it: NULL for what cannot be converted, and Java's rules between numbers.
import { at } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import * as types from '../../core/data/types.js';
import type { HiveType, IntegerKind, TimestampType } from '../../core/data/types.js';
import { ANY_DECIMAL, asDecimalType } from '../coercion.js';
import { bind, sql, typed, unlessNull, type Operand, type Sql } from '../sql.js';
import { lowerConversion } from './conversions.js';
import { decimalFromDouble, decimalFromText, rescaleDecimal, unscaledOf } from './decimals.js';
import { fromStoredText, fromText } from './from-text.js';
import { wrapTo } from './integers.js';
import * as time from './timestamps.js';
import { displayText, shortestDigits } from './to-text.js';
import { engineType, nativeCast, nullOf, structValue } from './types.js';
import { replaceStrayBytes } from './utf8.js';

const SECONDS = types.decimal(38, 9);

export function lowerCast(value: Operand, to: HiveType, settings: Settings): Operand {
  if (types.sameType(value.type, to)) return value;
  return typed(
    bind(value, (shared) => convert(shared, to, settings)),
    to,
  );
}

/** The text of a field in a text table, as a primitive type. */
export const lowerStoredText = (field: Sql, to: HiveType, settings: Settings): Sql =>
  bind(typed(field, types.STRING), (value) =>
    types.isText(to) ? toText(value, to, settings) : fromStoredText(value, to, settings),
  );

function convert(value: Operand, to: HiveType, settings: Settings): Sql {
  const from = value.type;
  // A void is still evaluated, for assert_true.
  if (from.kind === 'void')
    return value.constant === null ? nullOf(to) : nativeCast(sql`CAST(${value} AS VARCHAR)`, to);
  if (to === ANY_DECIMAL) return toAnyDecimal(value);
  if (!types.isPrimitive(to)) return toComplex(value, to, settings);
  if (types.isText(to)) return toText(value, to, settings);
  if (types.isText(from)) return fromText(value, to, settings);
  if (types.isTimestamp(to)) return toTimestamp(value, to, settings);
  if (to.kind === 'date') return nativeCast(lowerCast(value, types.TIMESTAMP_MICROS, settings), to);
  if (from.kind === 'date') return nullOf(to);
  if (types.isTimestamp(from)) return timestampToNumber(value, to, settings);
  if (to.kind === 'boolean') return sql`(${value} <> 0)`;
  if (from.kind === 'boolean') return lowerCast(typed(nativeCast(value, types.TINYINT), types.TINYINT), to, settings);
  if (types.isInteger(to)) return toInteger(value, to.kind);
  if (to.kind === 'decimal') {
    if (!types.isFloating(from)) return rescaleDecimal(value, to);
    // Hive goes through a double's text, so 1.005 rounds up.
    const throughText = bind(shortestDigits(value, from), (shown) => decimalFromText(shown, to));
    return from.kind === 'double' ? decimalFromDouble(value, to, throughText) : throughText;
  }
  if (from.kind === 'double') return toFloat(value);
  // DuckDB divides the digits by a power of ten, which rounds twice once they outgrow a double's 53 bits.
  const isExact = from.kind !== 'decimal' || from.precision <= (to.kind === 'float' ? 7 : 15);
  return nativeCast(isExact ? value : sql`CAST(${value} AS VARCHAR)`, to);
}

function toAnyDecimal(value: Operand): Sql {
  const exact = nativeCast(value, asDecimalType(value.type));
  const parts = [sql`trunc(${exact})`, sql`${exact} - trunc(${exact})`];
  const fields = ANY_DECIMAL.fields.map(({ name, type }, i) => [name, nativeCast(at(parts, i), type)] as const);
  return unlessNull(value, structValue(fields));
}

/** Seconds since 1970. Hive reads the clock in the session's zone, except for a decimal. */
function timestampToNumber(value: Operand, to: HiveType, settings: Settings): Sql {
  const instant = to.kind === 'decimal' ? value : lowerCast(value, types.TIMESTAMPTZ, settings);
  return bind(time.epochNanos(instant), (nanos) => {
    if (to.kind === 'boolean') return sql`(${nanos} <> 0)`;
    const seconds = time.floorDiv(nanos, 1e9);
    if (types.isInteger(to)) return sql`TRY_CAST(${seconds} AS ${engineType(to)})`;
    const double = sql`CAST(${seconds} AS DOUBLE) + CAST(${time.floorMod(nanos, 1e9)} AS DOUBLE) / 1e9`;
    return lowerCast(typed(sql`(${double})`, types.DOUBLE), to, settings);
  });
}

/** Rounds a DOUBLE to a FLOAT, overflowing to infinity. The caller shares `value`. */
export const toFloat = (value: Sql): Sql =>
  sql`coalesce(TRY_CAST(${value} AS FLOAT), CAST(${value} * CAST('inf' AS DOUBLE) AS FLOAT))`;

function toText(value: Operand, to: HiveType, settings: Settings): Sql {
  const shown = types.isText(value.type) ? value : displayText(value, settings);
  const whole = value.type.kind === 'boolean' ? sql`upper(${shown})` : shown;
  if (to.kind !== 'char' && to.kind !== 'varchar') return whole;
  const isBytes = types.containsType(value.type, ({ kind }) => kind === 'string' || kind === 'binary');
  const cut = sql`left(${isBytes ? replaceStrayBytes(whole) : whole}, ${to.length})`;
  return to.kind === 'char' ? sql`rtrim(${cut}, ' ')` : cut;
}

function toInteger(value: Operand, kind: IntegerKind): Sql {
  const from = value.type;
  if (from.kind === 'decimal') return sql`TRY_CAST(trunc(${value}) AS ${engineType({ kind })})`;
  if (types.isInteger(from)) {
    return types.INTEGER_BITS[from.kind] <= types.INTEGER_BITS[kind]
      ? nativeCast(value, { kind })
      : wrapTo(value, kind);
  }
  // Java saturates at the range of an int or a long, and then drops high bits.
  const via = kind === 'bigint' ? 'bigint' : 'int';
  const max = (1n << BigInt(types.INTEGER_BITS[via] - 1)) - 1n;
  const saturated = sql`coalesce(TRY_CAST(trunc(${value}) AS ${engineType({ kind: via })}), ${nativeCast(
    sql`CASE WHEN isnan(${value}) THEN 0 WHEN ${value} > 0 THEN ${max} WHEN ${value} < 0 THEN ${-max - 1n} END`,
    { kind: via },
  )})`;
  return kind === via ? saturated : wrapTo(saturated, kind);
}

function toTimestamp(value: Operand, to: TimestampType, settings: Settings): Sql {
  const from = value.type;
  if (types.isTemporal(from)) {
    const micros = from.kind === 'date' ? sql`CAST(${value} AS TIMESTAMP)` : time.microsOf(value);
    const keepsZone = (from.kind === 'timestamptz') === (to.kind === 'timestamptz');
    const shift = to.kind === 'timestamptz' ? time.instantOf : time.wallClock;
    return time.makeTimestamp(keepsZone ? micros : shift(micros, settings.timeZone), time.nanosOf(value), to);
  }
  if (types.isInteger(from) || from.kind === 'boolean') {
    const unit = settings.flag('hive.int.timestamp.conversion.in.seconds') ? 1e9 : 1e6;
    return time.fromEpochNanos(sql`CAST(${value} AS HUGEINT) * ${unit}`, to);
  }
  const wide = from.kind === 'float' ? lowerCast(value, types.DOUBLE, settings) : value;
  const exact = from.kind === 'decimal' ? value : lowerCast(wide, types.decimal(38, 25), settings);
  const seconds = typed(sql`TRY_CAST(trunc(${exact}, ${SECONDS.scale}) AS ${engineType(SECONDS)})`, SECONDS);
  return time.fromEpochNanos(unscaledOf(seconds), to);
}

function toComplex(value: Operand, to: HiveType, settings: Settings): Sql {
  return lowerConversion(value, to, {
    convert: (part, type) =>
      part.type.kind === 'void' || types.isPrimitive(type) || type === ANY_DECIMAL
        ? convert(part, type, settings)
        : nullOf(type),
  });
}
