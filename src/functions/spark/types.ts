// How Hive's types and values are represented in Spark.
import { NANOS_PER_MICRO } from '../../core/data/datetime.js';
import { formatDecimal } from '../../core/data/decimals.js';
import { at } from '../../core/lists.js';
import type { Field, HiveType, StructType } from '../../core/data/types.js';
import { floorDivide, toBigInt, toBytes, type Value } from '../../core/data/values.js';
import { keyword, Operand, sql, typed, type Sql } from '../sql.js';
import { identifier, refuse, text } from './sql.js';
import { NANOS } from './timestamps.js';

export function engineType(type: HiveType): Sql {
  switch (type.kind) {
    case 'void':
      return sql`BOOLEAN`;
    case 'char':
    case 'varchar':
      return sql`STRING`;
    case 'decimal':
      return sql`DECIMAL(${type.precision}, ${type.scale})`;
    case 'timestamp':
    case 'timestamptz':
      return type.precision === 'nanos' ? NANOS : sql`TIMESTAMP`;
    case 'interval_year_month':
      return sql`INT`;
    case 'interval_day_time':
      return NANOS;
    case 'array':
      return sql`ARRAY<${engineType(type.element)} >`;
    case 'map':
      return sql`MAP<${engineType(type.key)}, ${engineType(type.value)} >`;
    case 'struct':
      return sql`STRUCT<${type.fields.map((field) => sql`${identifier(field.name)}: ${engineType(field.type)}`)} >`;
    case 'uniontype':
      return refuse('The type uniontype');
    default:
      return keyword(type.kind.toUpperCase());
  }
}

/** Spark's own cast, with ANSI mode off. `lowerCast` has Hive's rules. */
export const nativeCast = (value: Sql, type: HiveType): Sql => sql`CAST(${value} AS ${engineType(type)})`;

/** NULL for a number that does not fit. */
export const tryCast = (value: Sql, type: HiveType): Sql => sql`try_cast(${value} AS ${engineType(type)})`;

export const nullOf = (type: HiveType): Sql => nativeCast(sql`NULL`, type);

export const fieldOf = (struct: Sql, { name, type }: Field): Operand =>
  typed(sql`(${struct}).${identifier(name)}`, type);

export const structValue = ({ fields }: Pick<StructType, 'fields'>, values: readonly Sql[]): Sql =>
  sql`named_struct(${fields.map(({ name }, i) => sql`${text(name)}, ${at(values, i)}`)})`;

function literalSql(value: Value, type: HiveType): Sql {
  if (value === null) return nullOf(type);
  switch (type.kind) {
    case 'boolean':
      return value ? sql`true` : sql`false`;
    case 'string':
    case 'varchar':
    case 'char':
      return text(String(value));
    case 'binary':
      return sql`X${text(toBytes(value).toString('hex'))}`;
    case 'decimal':
      return nativeCast(text(formatDecimal({ unscaled: toBigInt(value), scale: type.scale })), type);
    case 'date':
      return sql`date_from_unix_date(${Number(value)})`;
    case 'timestamp':
    case 'timestamptz':
      if (type.precision === 'micros') return sql`timestamp_micros(${floorDivide(toBigInt(value), NANOS_PER_MICRO)})`;
      return nativeCast(text(String(value)), type);
    case 'int':
      return sql`${Number(value)}`;
    default:
      return nativeCast(text(Object.is(value, -0) ? '-0.0' : String(value)), type);
  }
}

export const literalOperand = (value: Value, type: HiveType): Operand =>
  new Operand(literalSql(value, type), type, value);
