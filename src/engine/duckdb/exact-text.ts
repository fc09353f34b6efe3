// Carries a primitive value out of the engine as text, losing nothing.
import { parseDecimal } from '../../core/data/decimals.js';
import { withoutEscapes } from '../../core/data/stray-bytes.js';
import { isText, isTimestamp, type HiveType } from '../../core/data/types.js';
import type { PresentValue } from '../../core/data/values.js';
import { epochNanos } from '../../functions/duckdb/timestamps.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';

export function toExactText(value: Operand): Sql {
  const { type } = value;
  if (type.kind === 'binary') return sql`hex(${value})`;
  const plain = isTimestamp(type)
    ? epochNanos(value)
    : type.kind === 'date'
      ? sql`(${value}) - DATE '1970-01-01'`
      : value;
  return sql`CAST(${plain} AS VARCHAR)`;
}

export function fromExactText(text: string, type: HiveType): PresentValue {
  if (isText(type)) return withoutEscapes(text);
  switch (type.kind) {
    case 'boolean':
      return text === 'true' || text === '1';
    case 'binary':
      return Buffer.from(text, 'hex');
    case 'decimal':
      return parseDecimal(text)?.unscaled ?? BigInt(text);
    case 'bigint':
    case 'timestamp':
    case 'timestamptz':
    case 'interval_day_time':
      return BigInt(text);
    default: {
      const number = Number(text.replace('inf', 'Infinity'));
      return type.kind === 'float' ? Math.fround(number) : number;
    }
  }
}
