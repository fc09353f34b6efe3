// What JDBC's metadata says about each type.
import { isNumeric, isPrimitive, typeName, type HiveType, type TypeKind } from '../../core/data/types.js';
import type { Row } from '../command.js';

type Facts = readonly [sqlType: number, size?: number, digits?: number];

const UNBOUNDED = 2 ** 31 - 1;
const OTHER = 1111;

// In the order of GetTypeInfo.
const FACTS: Readonly<Record<TypeKind, Facts>> = {
  void: [0],
  boolean: [16, undefined, 0],
  tinyint: [-6, 3, 0],
  smallint: [5, 5, 0],
  int: [4, 10, 0],
  bigint: [-5, 19, 0],
  float: [6, 7, 7],
  double: [8, 15, 15],
  string: [12, UNBOUNDED],
  char: [1],
  varchar: [12],
  date: [91, 10],
  timestamp: [93, 29, 9],
  timestamptz: [OTHER, 31],
  interval_year_month: [OTHER],
  interval_day_time: [OTHER],
  binary: [-2, UNBOUNDED],
  decimal: [3, 38],
  array: [2003],
  map: [2000],
  struct: [2002],
  uniontype: [OTHER],
};

const jdbcName = (kind: string) => (kind === 'timestamptz' ? 'TIMESTAMP WITH LOCAL TIME ZONE' : kind.toUpperCase());

/** DATA_TYPE, TYPE_NAME, COLUMN_SIZE, BUFFER_LENGTH, DECIMAL_DIGITS and NUM_PREC_RADIX of GetColumns. */
export function columnTypeFacts(type: HiveType): Row {
  const [sqlType, size = null, digits = null] = FACTS[type.kind];
  return [
    sqlType,
    isPrimitive(type) ? jdbcName(type.kind) : typeName(type),
    type.kind === 'decimal' ? type.precision : 'length' in type ? type.length : size,
    null,
    type.kind === 'decimal' ? type.scale : digits,
    isNumeric(type) ? 10 : null,
  ];
}

export const typeInfoRows = (): Row[] =>
  Object.entries(FACTS).map(([kind, [sqlType, size = null]]) => {
    const type = { kind } as HiveType;
    const [precision, radix] = isNumeric(type) ? [size, 10] : [null, null];
    const searchable = isPrimitive(type) ? 3 : 0;
    const flags = [kind === 'string', searchable, !isNumeric(type), false, false];
    return [jdbcName(kind), sqlType, precision, null, null, null, 1, ...flags, null, 0, 0, null, null, radix];
  });
