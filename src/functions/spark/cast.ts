// CAST as Hive means it. Between numbers, Spark outside ANSI mode follows Java as Hive does.
import { at } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import * as types from '../../core/data/types.js';
import type { HiveType, TimestampType } from '../../core/data/types.js';
import { ANY_DECIMAL, asDecimalType } from '../coercion.js';
import { sql, typed, unlessNull, type Operand, type Sql } from '../sql.js';
import { fromStoredText, fromText } from './from-text.js';
import { bind, mapList, refuse, refuseStrayBytes } from './sql.js';
import * as time from './timestamps.js';
import { displayText } from './to-text.js';
import { fieldOf, nativeCast, nullOf, structValue, tryCast } from './types.js';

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
    types.isText(to) ? fitted(value, to) : fromStoredText(value, to, settings),
  );

function convert(value: Operand, to: HiveType, settings: Settings): Sql {
  const from = value.type;
  // A void is still evaluated, for assert_true.
  if (from.kind === 'void') return types.isPrimitive(to) ? nativeCast(nativeCast(value, types.STRING), to) : nullOf(to);
  if (to === ANY_DECIMAL) return toAnyDecimal(value);
  if (!types.isPrimitive(to)) return mapParts(value, to, (part, type) => lowerCast(part, type, settings));
  if (types.isText(to)) {
    // Most of Spark's functions would lose the bytes that are not UTF-8.
    if (from.kind === 'binary' && to.kind === 'string')
      return bind(
        nativeCast(value, to),
        (cast) => sql`CASE WHEN NOT is_valid_utf8(${cast}) THEN ${refuseStrayBytes()} ELSE ${cast} END`,
      );
    const shown = types.isText(from) ? value : displayText(value, settings);
    return fitted(from.kind === 'boolean' ? sql`upper(${shown})` : shown, to);
  }
  if (types.isText(from)) return fromText(value, to, settings);
  if (types.isTimestamp(to) && types.isTemporal(from)) return toTimestamp(value, to, settings);
  if (to.kind === 'date' && types.isTimestamp(from))
    return nativeCast(lowerCast(value, types.TIMESTAMP_MICROS, settings), to);
  if (types.isTimestamp(from) && !types.isInterval(to)) return timestampToNumber(value, to, settings);
  if (types.isTimestamp(to) && (types.isInteger(from) || from.kind === 'boolean')) {
    const unit = settings.flag('hive.int.timestamp.conversion.in.seconds') ? 1e9 : 1e6;
    return time.fromEpochNanos(sql`CAST(${value} AS DECIMAL(19, 0)) * ${unit}`, to);
  }
  if (![from, to].every((type) => types.isNumeric(type) || type.kind === 'boolean'))
    return refuse(`A cast from ${types.typeName(from)} to ${types.typeName(to)}`);
  if (from.kind === 'decimal' && types.isInteger(to)) return tryCast(value, to);
  // Hive goes through the double's text, and takes no exponent over 99.
  if (from.kind === 'double' && to.kind === 'decimal')
    return sql`CASE WHEN ${value} = 0 OR abs(${value}) >= 1e-99 THEN ${nativeCast(value, to)} END`;
  // Hive goes through a float's own text, and Spark through that of the double which it widens to.
  return nativeCast(from.kind === 'float' && to.kind === 'decimal' ? nativeCast(value, types.STRING) : value, to);
}

/** Seconds since 1970. Hive reads the clock in the session's zone, except for a decimal. */
function timestampToNumber(value: Operand, to: HiveType, settings: Settings): Sql {
  const instant = to.kind === 'decimal' ? value : lowerCast(value, types.TIMESTAMPTZ, settings);
  return bind(instant, (shared) => {
    if (to.kind === 'boolean') return sql`${time.epochNanos(shared)} <> 0`;
    if (types.isInteger(to)) return tryCast(sql`unix_seconds(${time.microsOf(shared)})`, to);
    return nativeCast(time.epochSeconds(shared), to);
  });
}

function toAnyDecimal(value: Operand): Sql {
  const exact = nativeCast(value, asDecimalType(value.type));
  const whole = sql`CASE WHEN ${exact} < 0 THEN ceil(${exact}) ELSE floor(${exact}) END`;
  const parts = [whole, sql`${exact} % 1`].map((part, i) => nativeCast(part, at(ANY_DECIMAL.fields, i).type));
  return unlessNull(value, structValue(ANY_DECIMAL, parts));
}

/** Cuts a string to the length of a char or a varchar. */
export function fitted(whole: Sql, to: HiveType): Sql {
  if (to.kind === 'char') return sql`rtrim(left(${whole}, ${to.length}))`;
  return to.kind === 'varchar' ? sql`left(${whole}, ${to.length})` : whole;
}

function toTimestamp(value: Operand, to: TimestampType, settings: Settings): Sql {
  const micros = time.microsOf(value);
  const keepsZone = (value.type.kind === 'timestamptz') === (to.kind === 'timestamptz');
  const shift = to.kind === 'timestamptz' ? time.instantOf : time.wallClock;
  return time.makeTimestamp(keepsZone ? micros : shift(micros, settings.timeZone), time.nanosOf(value), to);
}

/** A complex value as another type of its shape, with `change` applied to each part. The caller shares `value`. */
export function mapParts(value: Operand, to: HiveType, change: (part: Operand, type: HiveType) => Sql): Sql {
  const from = value.type;
  const each = (list: Sql, source: HiveType, target: HiveType) => mapList(list, source, (item) => change(item, target));
  if (from.kind === 'array' && to.kind === 'array') return each(value, from.element, to.element);
  if (from.kind === 'map' && to.kind === 'map') {
    const keys = each(sql`map_keys(${value})`, from.key, to.key);
    return sql`map_from_arrays(${keys}, ${each(sql`map_values(${value})`, from.value, to.value)})`;
  }
  if (from.kind !== 'struct' || to.kind !== 'struct' || from.fields.length !== to.fields.length)
    return refuse(`Converting ${types.typeName(from)} to ${types.typeName(to)}`);
  const fields = to.fields.map(({ type }, i) => change(fieldOf(value, at(from.fields, i)), type));
  return unlessNull(value, structValue(to, fields));
}

/** Applies `change` to each primitive in a value that passes `test`. */
export function mapLeaves(value: Operand, test: (type: HiveType) => boolean, change: (leaf: Operand) => Sql): Sql {
  if (!types.containsType(value.type, test)) return value;
  return bind(value, (shared) =>
    types.isPrimitive(shared.type)
      ? change(shared)
      : mapParts(shared, shared.type, (part) => mapLeaves(part, test, change)),
  );
}
