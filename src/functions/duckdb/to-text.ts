// Hive's text for each type of value.
import { at } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { isPrimitive, isTemporal, isText, type Field, type HiveType } from '../../core/data/types.js';
import { bind, joinTexts, sql, text, type Operand, type Sql } from '../sql.js';
import { microsOf, nanosOf, wallClock } from './timestamps.js';
import { nullOf } from './types.js';
import { decodeUtf8 } from './utf8.js';
import { fieldPart, IS_PRESENT, leaf, level, lowerWalk, overElements, overEntries, overMembers } from './walk.js';
import { unchanged, type Walk } from './walk.js';

const varchar = (value: Sql) => sql`CAST(${value} AS VARCHAR)`;
const padded = (value: Sql, width: number) => sql`lpad(${varchar(value)}, ${width}, '0')`;

/** See `wholeNumberDigits` in core/value-text.ts. */
function wholeNumberDigits(value: Sql, significantBits: number): Sql {
  const whole = sql`CAST(abs(${value}) AS BIGINT)`;
  const spareBits = sql`greatest(length(bin(${whole})) - ${significantBits + 2}, 0)`;
  const unit = sql`CAST(pow(10, floor(${spareBits} * log10(2))) AS BIGINT)`;
  return sql`${varchar(sql`sign(${value}) * ((${whole} + ${unit} // 2) // ${unit} * ${unit})`)} || '.0'`;
}

/** The fewest digits that identify a float or a double, but for where Java gives more: in the very smallest, and in whole numbers. */
export function shortestDigits(value: Sql, { kind }: HiveType): Sql {
  const [bits, tiny] = kind === 'float' ? [24, sql`1e-43`] : [53, sql`1e-323`];
  return sql`CASE WHEN ${value} <> 0 AND abs(${value}) < ${tiny} THEN printf('%.1e', CAST(${value} AS DOUBLE))
    WHEN abs(${value}) >= pow(2, ${bits}) AND abs(${value}) < pow(2, 63) THEN ${wholeNumberDigits(value, bits)}
    ELSE ${varchar(value)} END`;
}

/** Java's notation. DuckDB prints the same shortest digits, but switches to an exponent at other sizes. */
function floatingText(value: Operand): Sql {
  const scientific = bind(shortestDigits(sql`abs(${value})`, value.type), (plain) => {
    const digits = sql`trim(replace(split_part(${plain}, 'e', 1), '.', ''), '0')`;
    const exponent = sql`CASE WHEN contains(${plain}, 'e') THEN CAST(split_part(${plain}, 'e', 2) AS INTEGER)
      WHEN abs(${value}) < 1 THEN length(ltrim(${plain}, '0.')) - length(${plain}) + 1
      ELSE strpos(${plain}, '.') - 2 END`;
    const mantissa = bind(digits, (d) => sql`left(${d}, 1) || '.' || coalesce(nullif(substr(${d}, 2), ''), '0')`);
    return sql`CASE WHEN ${value} < 0 THEN '-' ELSE '' END || ${mantissa} || 'E' || ${varchar(exponent)}`;
  });
  return sql`CASE WHEN abs(${value}) >= 1e-3 AND abs(${value}) < 1e7 OR ${value} = 0 THEN ${varchar(value)}
    WHEN isnan(${value}) THEN 'NaN'
    WHEN isinf(${value}) THEN CASE WHEN ${value} > 0 THEN 'Infinity' ELSE '-Infinity' END
    ELSE ${scientific} END`;
}

/** `rest` is a format for what follows the year. Java gives a year outside 0000 to 9999 a sign, and four digits or more. */
const withYear = (time: Sql, rest: string) =>
  bind(
    time,
    (shared) => sql`CASE WHEN ${shared} >= make_date(0, 1, 1) AND ${shared} < make_date(10000, 1, 1)
    THEN strftime(${shared}, ${text(`%Y${rest}`)}) ELSE printf('%+05d', year(${shared})) || strftime(${shared}, ${text(rest)}) END`,
  );

/** For these the engine's own text is Hive's, and it is several times as quick as a format. */
const hasPlainYear = (time: Sql) => sql`${time} >= make_date(1, 1, 1) AND ${time} < make_date(10000, 1, 1)`;

function clockText(clock: Sql, value: Operand): Sql {
  const full = sql`${withYear(clock, '-%m-%d %H:%M:%S.%f')} || ${padded(nanosOf(value), 3)}`;
  return sql`rtrim(${full}, '0')`;
}

function dayTimeText(nanos: Sql): Sql {
  const part = (unit: bigint, count: number, width: number) => padded(sql`abs(${nanos}) // ${unit} % ${count}`, width);
  return sql`CASE WHEN ${nanos} < 0 THEN '-' ELSE '' END || ${varchar(sql`abs(${nanos}) // 86400000000000`)}
    || ' ' || ${part(3_600_000_000_000n, 24, 2)} || ':' || ${part(60_000_000_000n, 60, 2)}
    || ':' || ${part(1_000_000_000n, 60, 2)} || '.' || ${part(1n, 1e9, 9)}`;
}

function primitiveText(value: Operand, settings: Settings): Sql {
  const { type } = value;
  switch (type.kind) {
    case 'void':
      return nullOf({ kind: 'string' });
    case 'string':
    case 'varchar':
      return value;
    case 'char':
      return sql`rpad(${value}, ${type.length}, ' ')`;
    case 'binary':
      return decodeUtf8(value);
    case 'float':
    case 'double':
      return floatingText(value);
    case 'decimal':
      // DuckDB leaves out the zero of 0.5 when the type has no whole digits.
      return type.precision > type.scale ? varchar(value) : sql`replace(${varchar(value)}, '.', '0.')`;
    case 'date':
      return sql`CASE WHEN ${hasPlainYear(value)} THEN ${varchar(value)} ELSE ${withYear(value, '-%m-%d')} END`;
    case 'timestamp': {
      const clock = microsOf(value);
      return sql`CASE WHEN ${nanosOf(value)} = 0 AND ${hasPlainYear(clock)}
        THEN ${varchar(clock)} ELSE rtrim(${clockText(clock, value)}, '.') END`;
    }
    case 'timestamptz': {
      const clock = clockText(wallClock(microsOf(value), settings.timeZone), value);
      return sql`regexp_replace(${clock}, '\.$', '.0') || ${text(` ${settings.timeZone}`)}`;
    }
    case 'interval_year_month':
      return sql`CASE WHEN ${value} < 0 THEN '-' ELSE '' END
        || ${varchar(sql`abs(${value}) // 12`)} || '-' || ${varchar(sql`abs(${value}) % 12`)}`;
    case 'interval_day_time':
      return dayTimeText(value);
    default:
      return varchar(value);
  }
}

/** `displayText`, but a decimal is not padded to its scale. */
export function unpaddedText(value: Operand, settings: Settings): Sql {
  const shown = displayText(value, settings);
  if (value.type.kind !== 'decimal' || value.type.scale === 0) return shown;
  // The test is for speed: trimming given characters is slow.
  return bind(
    shown,
    (digits) => sql`CASE WHEN suffix(${digits}, '0') THEN rtrim(rtrim(${digits}, '0'), '.') ELSE ${digits} END`,
  );
}

/** A primitive inside a complex value. Never NULL. */
function nestedPrimitive(value: Operand, settings: Settings): Sql {
  const shown = unpaddedText(value, settings);
  if (isText(value.type)) return sql`coalesce(${varchar(sql`to_json(${shown})`)}, 'null')`;
  if (isTemporal(value.type)) return sql`coalesce('"' || ${shown} || '"', 'null')`;
  return sql`coalesce(${shown}, 'null')`;
}

/** How text in the manner of JSON spells what it holds. */
export interface JsonSpelling {
  /** Never NULL. */
  readonly primitive: (value: Operand) => Sql;
  readonly key: (type: HiveType) => Walk;
  readonly fieldName: (field: Field) => string;
  readonly tag: (tag: number) => string;
}

const orNull = (shown: Sql) => sql`coalesce(${shown}, 'null')`;

/** `finish` gets the text of a complex value, which is NULL for NULL. */
export function jsonLikeText(type: HiveType, spelling: JsonSpelling, finish = orNull): Walk {
  const within = (child: HiveType) => jsonLikeText(child, spelling);
  const partsOf = (fields: readonly Field[]) => fields.map((field) => fieldPart(field, within(field.type)));
  switch (type.kind) {
    case 'array':
      return overElements(within(type.element), (items) => finish(sql`'[' || ${joinTexts(items, ',')} || ']'`));
    case 'map':
      return overEntries(
        type,
        [spelling.key(type.key), within(type.value)],
        (key, value) => sql`${key} || ':' || ${value}`,
        (entries) => finish(sql`'{' || ${joinTexts(entries, ',')} || '}'`),
      );
    case 'struct':
      return level([IS_PRESENT, ...partsOf(type.fields)], ([isPresent, ...values]) => {
        const members = type.fields.map(
          (field, i) => sql`${text(`${i ? ',' : ''}${spelling.fieldName(field)}:`)}, ${at(values, i)}`,
        );
        return finish(sql`CASE WHEN ${isPresent} THEN concat('{', ${members}, '}') END`);
      });
    case 'uniontype':
      return overMembers(
        type,
        within,
        (tag, member) => sql`${text(`{${spelling.tag(tag)}:`)} || ${member} || '}'`,
        finish,
      );
    default:
      return leaf(type, spelling.primitive);
  }
}

/** The text that a client gets for a value. */
export function displayText(value: Operand, settings: Settings): Sql {
  if (isPrimitive(value.type)) return bind(value, (shared) => sql`(${primitiveText(shared, settings)})`);
  const spelling: JsonSpelling = {
    primitive: (part) => nestedPrimitive(part, settings),
    key: (type) => jsonLikeText(type, spelling),
    fieldName: (field) => `"${field.spelling ?? field.name}"`,
    tag: String,
  };
  return lowerWalk(value, jsonLikeText(value.type, spelling, unchanged));
}
