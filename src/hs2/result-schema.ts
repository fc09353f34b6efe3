import type { Field, HiveType, TypeKind } from '../core/data/types.js';
import { isOpaque } from './arrow/options.js';
import wire from './generated/TCLIService_types.js';
import { isSparkProtocol } from './protocol-version.js';

const { TTypeId: Id, TProtocolVersion: Version } = wire;

const TYPE_IDS: Readonly<Record<TypeKind, wire.TTypeId>> = {
  void: Id.NULL_TYPE,
  boolean: Id.BOOLEAN_TYPE,
  tinyint: Id.TINYINT_TYPE,
  smallint: Id.SMALLINT_TYPE,
  int: Id.INT_TYPE,
  bigint: Id.BIGINT_TYPE,
  float: Id.FLOAT_TYPE,
  double: Id.DOUBLE_TYPE,
  decimal: Id.DECIMAL_TYPE,
  string: Id.STRING_TYPE,
  varchar: Id.VARCHAR_TYPE,
  char: Id.CHAR_TYPE,
  binary: Id.BINARY_TYPE,
  date: Id.DATE_TYPE,
  timestamp: Id.TIMESTAMP_TYPE,
  timestamptz: Id.TIMESTAMPLOCALTZ_TYPE,
  interval_year_month: Id.INTERVAL_YEAR_MONTH_TYPE,
  interval_day_time: Id.INTERVAL_DAY_TIME_TYPE,
  array: Id.ARRAY_TYPE,
  map: Id.MAP_TYPE,
  struct: Id.STRUCT_TYPE,
  uniontype: Id.UNION_TYPE,
};

/** Clients of an earlier protocol, the Python ones among them, fail on these ids, and get the same text as a string. */
const FIRST_VERSIONS: Partial<Record<TypeKind, number>> = {
  interval_year_month: Version.HIVE_CLI_SERVICE_PROTOCOL_V8,
  interval_day_time: Version.HIVE_CLI_SERVICE_PROTOCOL_V8,
  uniontype: Version.HIVE_CLI_SERVICE_PROTOCOL_V8,
  timestamptz: Version.HIVE_CLI_SERVICE_PROTOCOL_V10,
};

// Databricks' clients know no zoned timestamp, and silently give `{}` for a complex value that is not JSON.
const isShownAsString = (type: HiveType, version: number) =>
  isSparkProtocol(version) ? type.kind === 'timestamptz' || isOpaque(type) : version < (FIRST_VERSIONS[type.kind] ?? 0);

function qualifiersOf(type: HiveType): wire.TTypeQualifiers | undefined {
  const number = (i32Value: number) => new wire.TTypeQualifierValue({ i32Value });
  if ('length' in type) return { qualifiers: { characterMaximumLength: number(type.length) } };
  return type.kind === 'decimal'
    ? { qualifiers: { precision: number(type.precision), scale: number(type.scale) } }
    : undefined;
}

/** Complex types are primitive entries too, as in Hive; clients fail on the other kinds. */
export const resultSchema = (columns: readonly Field[], protocolVersion: number): wire.TTableSchema =>
  new wire.TTableSchema({
    columns: columns.map(({ name, type }, i) => {
      const id = isShownAsString(type, protocolVersion) ? Id.STRING_TYPE : TYPE_IDS[type.kind];
      const primitiveEntry = { type: id, typeQualifiers: qualifiersOf(type) };
      const typeDesc = { types: [new wire.TTypeEntry({ primitiveEntry })] };
      return new wire.TColumnDesc({ columnName: name, position: i + 1, comment: '', typeDesc });
    }),
  });
