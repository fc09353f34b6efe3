// How Hive's types and values are represented in DuckDB.
import { formatDecimal } from '../../core/data/decimals.js';
import type { Field, HiveType, StructType, UnionType } from '../../core/data/types.js';
import { TINYINT } from '../../core/data/types.js';
import { toBigInt, toBytes, type Value } from '../../core/data/values.js';
import { at } from '../../core/lists.js';
import { identifier, keyword, Operand, sql, text, typed, type Sql } from '../sql.js';
import { timestampLiteral, timestampType } from './timestamps.js';

const PLAIN_TYPES = {
  // Any type would do for a value that is always NULL; this one is the smallest.
  void: 'BOOLEAN',
  boolean: 'BOOLEAN',
  tinyint: 'TINYINT',
  smallint: 'SMALLINT',
  int: 'INTEGER',
  bigint: 'BIGINT',
  float: 'FLOAT',
  double: 'DOUBLE',
  string: 'VARCHAR',
  varchar: 'VARCHAR',
  char: 'VARCHAR',
  binary: 'BLOB',
  date: 'DATE',
  // Months, and nanoseconds: DuckDB's INTERVAL stops at microseconds.
  interval_year_month: 'INTEGER',
  interval_day_time: 'HUGEINT',
} as const;

/** The fields of the struct that holds a value. A union is its tag, then a field per member. */
export const storedFields = (type: StructType | UnionType): readonly Field[] =>
  type.kind === 'struct'
    ? type.fields
    : [{ name: 'tag', type: TINYINT }, ...type.members.map((member, i) => ({ name: `field${i}`, type: member }))];

export function engineType(type: HiveType): Sql {
  switch (type.kind) {
    case 'decimal':
      return sql`DECIMAL(${type.precision}, ${type.scale})`;
    case 'timestamp':
    case 'timestamptz':
      return timestampType(type);
    case 'array':
      return sql`${engineType(type.element)}[]`;
    case 'map':
      return sql`MAP(${engineType(type.key)}, ${engineType(type.value)})`;
    case 'struct':
    case 'uniontype':
      return sql`STRUCT(${storedFields(type).map((field) => sql`${identifier(field.name)} ${engineType(field.type)}`)})`;
    default:
      return keyword(PLAIN_TYPES[type.kind]);
  }
}

/** DuckDB's own cast. It is right where nothing can be lost; `lowerCast` has Hive's rules. */
export const nativeCast = (value: Sql, type: HiveType): Sql => sql`CAST(${value} AS ${engineType(type)})`;

export const nullOf = (type: HiveType): Sql => nativeCast(sql`NULL`, type);

export const untypedField = (struct: Sql, name: string): Sql => sql`struct_extract(${struct}, ${text(name)})`;

export const fieldOf = (struct: Sql, { name, type }: Field): Operand =>
  // Of a constant NULL, DuckDB's field has no type, which makes calls on it ambiguous.
  typed(nativeCast(untypedField(struct, name), type), type);

export const structValue = (fields: readonly (readonly [name: string, value: Sql])[]): Sql =>
  sql`struct_pack(${fields.map(([name, value]) => sql`${identifier(name)} := ${value}`)})`;

/** Parsing takes much of a short query's time, and this form is quicker to parse than CAST. */
const typedText = (spelled: string, type: HiveType) => sql`${text(spelled)}::${engineType(type)}`;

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
      return sql`unhex(${text(toBytes(value).toString('hex'))})`;
    case 'decimal':
      return typedText(formatDecimal({ unscaled: toBigInt(value), scale: type.scale }), type);
    case 'date':
      return sql`(DATE '1970-01-01' + ${Number(value)})`;
    case 'timestamp':
    case 'timestamptz':
      return timestampLiteral(toBigInt(value), type);
    case 'float':
    case 'double':
      return typedText(Object.is(value, -0) ? '-0.0' : String(value), type);
    default:
      return type.kind === 'int' && Number(value) >= 0 ? sql`${Number(value)}` : typedText(String(value), type);
  }
}

export const literalOperand = (value: Value, type: HiveType): Operand =>
  new Operand(literalSql(value, type), type, value);

/** A row of a table function. A single cell stands for itself, so that an exploded list need not be copied. */
export const tableRow = (cells: readonly Sql[]): Sql =>
  cells.length === 1 ? at(cells, 0) : structValue(cells.map((cell, i) => [`f${i}`, cell]));

/** The reverse of `tableRow`, for a row of `width` cells. */
export const cellOfRow = (row: Sql, position: number, width: number): Sql =>
  width === 1 ? row : sql`struct_extract(${row}, ${text(`f${position}`)})`;
