// Carries a primitive value out of Spark as ASCII text, losing nothing.
import { isText, isTimestamp, type HiveType } from '../../core/data/types.js';
import type { PresentValue } from '../../core/data/values.js';
import type { Settings } from '../../core/settings/settings.js';
import * as spark from '../../functions/spark/index.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';
import { fromExactText } from '../duckdb/exact-text.js';

export function toAsciiText(value: Operand, settings: Settings): Sql {
  const { type } = value;
  if (type.kind === 'binary' || isText(type)) return sql`hex(${value})`;
  if (type.kind === 'decimal') return spark.displayText(value, settings);
  const plain = isTimestamp(type) ? spark.epochNanos(value) : type.kind === 'date' ? sql`unix_date(${value})` : value;
  return sql`CAST(${plain} AS STRING)`;
}

export const fromAsciiText = (text: string, type: HiveType): PresentValue =>
  isText(type) ? Buffer.from(text, 'hex').toString() : fromExactText(text, type);
