// Hive's text for each type of value.
import { UNIT_SIZES } from '../../core/data/intervals.js';
import type { Settings } from '../../core/settings/settings.js';
import { isTemporal, isText, STRING, structOf } from '../../core/data/types.js';
import { join, sql, unlessNull, type Operand, type Sql } from '../sql.js';
import { bind, mapList, refuse, refuseRow, text } from './sql.js';
import { microsOf, nanosOf, wallClock } from './timestamps.js';
import { fieldOf, nativeCast } from './types.js';

const spelled = (value: Sql) => nativeCast(value, STRING);
const padded = (value: Sql, width: number) => sql`lpad(${spelled(value)}, ${width}, '0')`;
const trimEnd = (value: Sql, character: string) => sql`trim(TRAILING ${text(character)} FROM ${value})`;
const signOf = (value: Sql) => sql`CASE WHEN ${value} < 0 THEN '-' ELSE '' END`;

/** With its point, and no zeros at the end. */
const clockText = (clock: Sql, value: Operand) =>
  trimEnd(sql`date_format(${clock}, 'yyyy-MM-dd HH:mm:ss.SSSSSS') || ${padded(nanosOf(value), 3)}`, '0');

/** Outside ANSI mode, Spark gives a decimal below a millionth an exponent. */
function withoutExponent(value: Sql, scale: number): Sql {
  const digits = sql`replace(substring_index(${spelled(sql`abs(${value})`)}, 'E', 1), '.', '')`;
  return sql`CASE WHEN contains(${spelled(value)}, 'E') THEN concat(${signOf(value)}, '0.', ${padded(digits, scale)})
    ELSE ${spelled(value)} END`;
}

function dayTimeText(nanos: Sql): Sql {
  const part = (unit: bigint, count: number, width: number) => padded(sql`abs(${nanos}) div ${unit} % ${count}`, width);
  return sql`concat(${signOf(nanos)}, ${spelled(sql`abs(${nanos}) div ${UNIT_SIZES.DAY}`)},
    ' ', ${part(UNIT_SIZES.HOUR, 24, 2)}, ':', ${part(UNIT_SIZES.MINUTE, 60, 2)}, ':', ${part(UNIT_SIZES.SECOND, 60, 2)},
    '.', ${padded(sql`abs(${nanos}) % ${UNIT_SIZES.SECOND}`, 9)})`;
}

/** As `displayText`, but a decimal is not padded to its scale. */
export function elementText(value: Operand, settings: Settings): Sql {
  const shown = displayText(value, settings);
  return value.type.kind === 'decimal' && value.type.scale > 0 ? trimEnd(trimEnd(shown, '0'), '.') : shown;
}

/** The JSON-like text of a value inside a complex one. Never NULL. */
function nestedText(value: Operand, settings: Settings): Sql {
  const shown = elementText(value, settings);
  if (isText(value.type)) return sql`regexp_extract(to_json(array(${shown})), '(?s).(.*).', 1)`;
  return sql`coalesce(${isTemporal(value.type) ? sql`concat('"', ${shown}, '"')` : shown}, 'null')`;
}

function textOf(value: Operand, settings: Settings): Sql {
  const { type } = value;
  const nested = (part: Operand) => nestedText(part, settings);
  switch (type.kind) {
    case 'char':
      return sql`rpad(${value}, ${type.length}, ' ')`;
    case 'binary':
      // Java replaces an encoded surrogate by one character, and Spark by three.
      return sql`CASE WHEN NOT is_valid_utf8(${spelled(value)}) AND hex(${value}) RLIKE '^(?:..)*?ED[AB]'
        THEN ${refuseRow('Reading the bytes of a surrogate as text')} ELSE make_valid_utf8(${spelled(value)}) END`;
    case 'decimal':
      return type.scale > 6 ? withoutExponent(value, type.scale) : spelled(value);
    case 'timestamp':
      return trimEnd(clockText(microsOf(value), value), '.');
    case 'timestamptz': {
      const clock = clockText(wallClock(microsOf(value), settings.timeZone), value);
      return sql`regexp_replace(${clock}, ${text('\\.\\z')}, '.0') || ${text(` ${settings.timeZone}`)}`;
    }
    case 'interval_year_month':
      return sql`concat(${signOf(value)}, ${spelled(sql`abs(${value} div 12)`)}, '-', ${spelled(sql`abs(${value} % 12)`)})`;
    case 'interval_day_time':
      return dayTimeText(value);
    case 'array':
      return sql`concat('[', array_join(${mapList(value, type.element, nested)}, ','), ']')`;
    case 'map': {
      const fields = (['key', 'value'] as const).map((name) => ({ name, type: type[name] }));
      const entries = mapList(sql`map_entries(${value})`, structOf(fields), (entry) =>
        join(
          fields.map((field) => nested(fieldOf(entry, field))),
          " || ':' || ",
        ),
      );
      return sql`concat('{', array_join(${entries}, ','), '}')`;
    }
    case 'struct': {
      const parts = type.fields.map(
        (field, i) =>
          sql`${text(`${i ? ',' : ''}"${field.spelling ?? field.name}":`)}, ${nested(fieldOf(value, field))}`,
      );
      return unlessNull(value, sql`concat('{', ${parts}, '}')`);
    }
    case 'uniontype':
      return refuse('The type uniontype');
    default:
      return spelled(value);
  }
}

/** The text that a client gets for a value. */
export const displayText = (value: Operand, settings: Settings): Sql =>
  bind(value, (shared) => textOf(shared, settings));
