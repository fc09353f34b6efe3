// Reads values from text as Hive's casts do. DuckDB's own casts take more ('0x10', '1_0', 'epoch') and round '1.7' up.
import type { Settings } from '../../core/settings/settings.js';
import { isInteger, type HiveType } from '../../core/data/types.js';
import { FLOATING, INTEGER, LOOSE_INSTANT } from '../spellings.js';
import { bind, sql, text, type Operand, type Sql } from '../sql.js';
import { decimalFromText } from './decimals.js';
import { dateFromText, storedTimestampFromText, timestampFromText } from './time-from-text.js';
import { engineType, nullOf } from './types.js';
import { encodeUtf8 } from './utf8.js';

const whole = (pattern: string) => text(String.raw`^\s*${pattern}\s*$`);
const tryCast = (value: Sql, type: HiveType) => sql`TRY_CAST(${value} AS ${engineType(type)})`;

function integerFrom(value: Sql, type: HiveType, padding: string): Sql {
  const pattern = text(padding + INTEGER + padding);
  const digits = sql`regexp_replace(${value}, '^\s*([+-]?)(\d*)(?s).*', '\10\2')`;
  // Splitting is quicker than replacing, but finds no digits in '.5'.
  const wholePart = sql`coalesce(${tryCast(sql`split_part(${value}, '.', 1)`, type)}, ${tryCast(digits, type)})`;
  const truncated = sql`CASE WHEN regexp_full_match(${value}, ${pattern}) THEN ${wholePart} END`;
  // Text that prints back as it was needs no pattern match.
  return bind(
    tryCast(value, type),
    (number) => sql`CASE WHEN CAST(${number} AS VARCHAR) = ${value} THEN ${number} ELSE ${truncated} END`,
  );
}

function floatingFrom(value: Sql, type: HiveType): Sql {
  const pattern = whole(FLOATING);
  const digits = sql`regexp_replace(${value}, '[dDfF]?\s*$', '')`;
  const unusual = sql`CASE WHEN regexp_matches(${value}, ${pattern}) THEN ${tryCast(digits, type)} END`;
  return bind(
    tryCast(value, type),
    (number) => sql`CASE WHEN isfinite(${number}) AND NOT contains(${value}, '_') AND NOT starts_with(${value}, '+-')
      THEN ${number} ELSE ${unusual} END`,
  );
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
  if (isInteger(type)) return integerFrom(value, type, String.raw`\s*`);
  switch (type.kind) {
    case 'boolean':
      return sql`(lower(${value}) NOT IN ('', 'false', 'off', 'no', '0'))`;
    case 'float':
    case 'double':
      return floatingFrom(value, type);
    case 'decimal':
      return decimalFromText(value, type);
    case 'binary':
      return encodeUtf8(value.type.kind === 'char' ? sql`rpad(${value}, ${value.type.length}, ' ')` : value);
    case 'date':
      return dateFromText(value);
    case 'timestamp':
    case 'timestamptz':
      return timestampFromText(value, type, settings);
    case 'interval_year_month':
    case 'interval_day_time':
      return intervalFrom(value, type);
    default:
      return nullOf(type);
  }
}

/** `fromText` for a field of a text table, whose reader is stricter than CAST. */
export function fromStoredText(value: Operand, type: HiveType, settings: Settings): Sql {
  if (isInteger(type)) return integerFrom(value, type, '');
  if (type.kind === 'timestamptz')
    return sql`CASE WHEN NOT regexp_matches(${value}, ${text(LOOSE_INSTANT)}) THEN ${fromText(value, type, settings)} END`;
  return type.kind === 'timestamp' ? storedTimestampFromText(value, type) : fromText(value, type, settings);
}
