// Reads values from text as Hive's casts do. DuckDB's own casts take more ('0x10', '1_0', 'epoch') and round '1.7' up.
import type { Settings } from '../../core/settings.js';
import { isInteger, type HiveType, type TimestampType } from '../../core/types.js';
import { bind, sql, text, type Operand, type Sql } from '../sql.js';
import { instantOf, makeTimestamp } from './timestamps.js';
import { engineType, nullOf } from './types.js';

const NUMBER = String.raw`[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`;
const DAY = String.raw`(\d{4}-\d\d?-\d\d?)`;
const CLOCK = String.raw`${DAY}(?:[ T](\d\d?:\d\d?)(?::(\d\d?)(?:\.(\d{1,9}))?)?)?`;

const whole = (pattern: string) => text(String.raw`^\s*${pattern}\s*$`);
const tryCast = (value: Sql, type: HiveType) => sql`TRY_CAST(${value} AS ${engineType(type)})`;

function integerFrom(value: Sql, type: HiveType): Sql {
  const truncated = tryCast(sql`regexp_extract(${value}, ${whole(String.raw`([+-]?\d+)(?:\.\d*)?`)}, 1)`, type);
  // Text that prints back as it was needs no pattern match.
  return bind(
    tryCast(value, type),
    (number) => sql`CASE WHEN CAST(${number} AS VARCHAR) = ${value} THEN ${number} ELSE ${truncated} END`,
  );
}

function floatingFrom(value: Sql, type: HiveType): Sql {
  const checked = tryCast(sql`regexp_extract(${value}, ${whole(`(?:(${NUMBER})[dDfF]?)`)}, 1)`, type);
  const special = sql`trim(${value}) IN ('NaN', 'Infinity', '-Infinity', '+Infinity')`;
  return bind(
    tryCast(value, type),
    (number) =>
      sql`CASE WHEN isfinite(${number}) AND NOT contains(${value}, '_') OR ${special} THEN ${number} ELSE ${checked} END`,
  );
}

function timestampFrom(value: Sql, type: TimestampType, settings: Settings): Sql {
  const pattern = whole(String.raw`${CLOCK}(?: ?([A-Za-z][\w/+:-]*|[+-]\d\d?(?::?\d\d)?))?`);
  return bind(sql`regexp_extract(${value}, ${pattern}, ['day', 'time', 'second', 'fraction', 'zone'])`, (parts) => {
    const part = (name: string) => sql`struct_extract(${parts}, ${text(name)})`;
    const fraction = sql`rpad(${part('fraction')}, 9, '0')`;
    const spelled = sql`${part('day')} || ' ' || coalesce(nullif(${part('time')}, ''), '0:0')
      || ':' || lpad(${part('second')}, 2, '0') || '.' || left(${fraction}, 6)`;
    const clock = sql`try_strptime(${spelled}, '%Y-%m-%d %H:%M:%S.%f')`;
    const micros = bind(clock, (shown) => {
      const zone = sql`regexp_replace(${part('zone')}, '^(GMT|UTC)([+-])', '\2')`;
      const zoned = sql`CASE WHEN regexp_matches(${zone}, '^([+-]|Z$)')
        THEN TRY_CAST(CAST(${shown} AS VARCHAR) || regexp_replace(${zone}, '^([+-])(\d(:|$))', '\10\2') AS TIMESTAMPTZ)
        ELSE TRY_CAST(CAST(${shown} AS VARCHAR) || ' ' || ${zone} AS TIMESTAMPTZ) END`;
      // A plain timestamp keeps the clock time of text that names a zone.
      return type.kind === 'timestamp'
        ? sql`CASE WHEN ${part('zone')} = '' THEN ${shown} WHEN ${zoned} IS NOT NULL THEN ${shown} END`
        : sql`CASE WHEN ${part('zone')} = '' THEN ${instantOf(shown, settings.timeZone)} ELSE ${zoned} END`;
    });
    return makeTimestamp(micros, sql`right(${fraction}, 3)`, type);
  });
}

function intervalFrom(value: Sql, type: HiveType): Sql {
  const [pattern, units] =
    type.kind === 'interval_year_month'
      ? [String.raw`([+-]?)(\d+)-(0?\d|1[01])`, [12, 1]]
      : [
          String.raw`([+-]?)(\d+) ([01]?\d|2[0-3]):([0-5]?\d):([0-5]?\d)(?:\.(\d{1,9}))?`,
          [864e11, 36e11, 6e10, 1e9, 1],
        ];
  const group = (index: number) => sql`regexp_extract(${value}, ${whole(pattern)}, ${index})`;
  const total = units
    .map((unit, i) => sql`TRY_CAST(${i === 4 ? sql`rpad(${group(6)}, 9, '0')` : group(i + 2)} AS HUGEINT) * ${unit}`)
    .reduce((sum, term) => sql`${sum} + ${term}`);
  return tryCast(sql`try((${total}) * CASE ${group(1)} WHEN '-' THEN -1 ELSE 1 END)`, type);
}

/** NULL for text that is no value of `type`. The caller shares `value`. */
export function fromText(value: Operand, type: HiveType, settings: Settings): Sql {
  if (isInteger(type)) return integerFrom(value, type);
  switch (type.kind) {
    case 'boolean':
      return sql`(lower(${value}) NOT IN ('', 'false', 'off', 'no', '0'))`;
    case 'float':
    case 'double':
      return floatingFrom(value, type);
    case 'decimal':
      return tryCast(sql`regexp_extract(${value}, ${whole(`(${NUMBER})`)}, 1)`, type);
    case 'binary':
      return sql`encode(${value})`;
    case 'date':
      return sql`CAST(try_strptime(regexp_extract(${value}, ${whole(`${DAY}(?:[ T].*)?`)}, 1), '%Y-%m-%d') AS DATE)`;
    case 'timestamp':
    case 'timestamptz':
      return timestampFrom(value, type, settings);
    case 'interval_year_month':
    case 'interval_day_time':
      return intervalFrom(value, type);
    default:
      return nullOf(type);
  }
}
