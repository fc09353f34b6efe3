import { at } from '../lists.js';

/**
 * Hive's timestamps have nanoseconds, and the engine's fast form has microseconds. The precision says which form a
 * value travels in; users never see it.
 */
export type TimePrecision = 'micros' | 'nanos';

export interface Field {
  readonly name: string;
  readonly type: HiveType;
  /** A struct field's name as a table declared it, if not in lower case. It is only ever shown. */
  readonly spelling?: string;
}

export type IntegerKind = 'tinyint' | 'smallint' | 'int' | 'bigint';
type PlainKind =
  | IntegerKind
  | 'void'
  | 'boolean'
  | 'float'
  | 'double'
  | 'string'
  | 'binary'
  | 'date'
  | 'interval_year_month'
  | 'interval_day_time';

export type DecimalType = { readonly kind: 'decimal'; readonly precision: number; readonly scale: number };
export type TimestampType = { readonly kind: 'timestamp' | 'timestamptz'; readonly precision: TimePrecision };
export type ArrayType = { readonly kind: 'array'; readonly element: HiveType };
export type MapType = { readonly kind: 'map'; readonly key: HiveType; readonly value: HiveType };
export type StructType = { readonly kind: 'struct'; readonly fields: readonly Field[] };
export type UnionType = { readonly kind: 'uniontype'; readonly members: readonly HiveType[] };

export type HiveType =
  | { readonly kind: PlainKind }
  | { readonly kind: 'char' | 'varchar'; readonly length: number }
  | DecimalType
  | TimestampType
  | ArrayType
  | MapType
  | StructType
  | UnionType;

export type TypeKind = HiveType['kind'];

export const MAX_DECIMAL_PRECISION = 38;

export const VOID: HiveType = { kind: 'void' };
export const BOOLEAN: HiveType = { kind: 'boolean' };
export const TINYINT: HiveType = { kind: 'tinyint' };
export const SMALLINT: HiveType = { kind: 'smallint' };
export const INT: HiveType = { kind: 'int' };
export const BIGINT: HiveType = { kind: 'bigint' };
export const FLOAT: HiveType = { kind: 'float' };
export const DOUBLE: HiveType = { kind: 'double' };
export const STRING: HiveType = { kind: 'string' };
export const BINARY: HiveType = { kind: 'binary' };
export const DATE: HiveType = { kind: 'date' };
export const TIMESTAMP: TimestampType = { kind: 'timestamp', precision: 'nanos' };
export const TIMESTAMP_MICROS: TimestampType = { kind: 'timestamp', precision: 'micros' };
export const TIMESTAMPTZ: TimestampType = { kind: 'timestamptz', precision: 'nanos' };
export const TIMESTAMPTZ_MICROS: TimestampType = { kind: 'timestamptz', precision: 'micros' };
export const INTERVAL_YEAR_MONTH: HiveType = { kind: 'interval_year_month' };
export const INTERVAL_DAY_TIME: HiveType = { kind: 'interval_day_time' };

export const decimal = (precision: number, scale: number): DecimalType => ({ kind: 'decimal', precision, scale });
export const arrayOf = (element: HiveType): ArrayType => ({ kind: 'array', element });
export const mapOf = (key: HiveType, value: HiveType): MapType => ({ kind: 'map', key, value });
export const structOf = (fields: readonly Field[]): StructType => ({ kind: 'struct', fields });

export const INTEGER_BITS: Readonly<Record<IntegerKind, number>> = { tinyint: 8, smallint: 16, int: 32, bigint: 64 };

export const isInteger = (type: HiveType): type is { readonly kind: IntegerKind } => type.kind in INTEGER_BITS;
export const isFloating = (type: HiveType): boolean => type.kind === 'float' || type.kind === 'double';
export const isNumeric = (type: HiveType): boolean => isInteger(type) || isFloating(type) || type.kind === 'decimal';
export const isText = (type: HiveType): boolean => ['string', 'varchar', 'char'].includes(type.kind);
export const isTimestamp = (type: HiveType): type is TimestampType =>
  type.kind === 'timestamp' || type.kind === 'timestamptz';
export const isTemporal = (type: HiveType): boolean => type.kind === 'date' || isTimestamp(type);
export const isInterval = (type: HiveType): boolean => type.kind.startsWith('interval');
export const isPrimitive = (type: HiveType): boolean => !['array', 'map', 'struct', 'uniontype'].includes(type.kind);

/** The types nested directly in `type`. */
export function childTypes(type: HiveType): readonly HiveType[] {
  if (type.kind === 'array') return [type.element];
  if (type.kind === 'map') return [type.key, type.value];
  if (type.kind === 'struct') return type.fields.map((field) => field.type);
  return type.kind === 'uniontype' ? type.members : [];
}

export const containsType = (type: HiveType, test: (type: HiveType) => boolean): boolean =>
  test(type) || childTypes(type).some((child) => containsType(child, test));

/** Rebuilds `type` around other nested types, given in the order of `childTypes`. */
export function withChildTypes(type: HiveType, children: readonly HiveType[]): HiveType {
  if (type.kind === 'array') return arrayOf(at(children, 0));
  if (type.kind === 'map') return mapOf(at(children, 0), at(children, 1));
  if (type.kind === 'struct') return structOf(type.fields.map((field, i) => ({ ...field, type: at(children, i) })));
  return type.kind === 'uniontype' ? { kind: 'uniontype', members: children } : type;
}

/** Rebuilds `type` with each primitive in it replaced. */
export function mapPrimitives(type: HiveType, replace: (primitive: HiveType) => HiveType): HiveType {
  if (isPrimitive(type)) return replace(type);
  const children = childTypes(type).map((child) => mapPrimitives(child, replace));
  return withChildTypes(type, children);
}

export function spelledField(spelling: string, type: HiveType): Field {
  const name = spelling.toLowerCase();
  return name === spelling ? { name, type } : { name, type, spelling };
}

export const hasSpellings = (type: HiveType): boolean =>
  containsType(type, (part) => part.kind === 'struct' && part.fields.some(({ spelling }) => spelling !== undefined));

export function withoutSpellings(type: HiveType): HiveType {
  if (!hasSpellings(type)) return type;
  if (type.kind !== 'struct') return withChildTypes(type, childTypes(type).map(withoutSpellings));
  return structOf(type.fields.map((field) => ({ name: field.name, type: withoutSpellings(field.type) })));
}

/** The type as a table declared it. */
export const declaredTypeName = (type: HiveType, quote = (name: string) => name): string =>
  typeName(type, ({ name, spelling = name }) => quote(spelling));

/** The type as Hive prints it. */
export function typeName(type: HiveType, fieldName = (field: Field) => field.name): string {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'char':
    case 'varchar':
      return `${type.kind}(${type.length})`;
    case 'timestamptz':
      return 'timestamp with local time zone';
    case 'struct':
      return `struct<${type.fields.map((f) => `${fieldName(f)}:${typeName(f.type, fieldName)}`).join(',')}>`;
    case 'array':
    case 'map':
    case 'uniontype':
      return `${type.kind}<${childTypes(type)
        .map((child) => typeName(child, fieldName))
        .join(',')}>`;
    default:
      return type.kind;
  }
}

/** True when values of the two types have one representation, the precision of timestamps included. */
export function sameType(a: HiveType, b: HiveType): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if (isTimestamp(a) && isTimestamp(b)) return a.precision === b.precision;
  if (isPrimitive(a)) return typeName(a) === typeName(b);
  const [own, others] = [childTypes(a), childTypes(b)];
  const hasSameNames =
    a.kind !== 'struct' || b.kind !== 'struct' || a.fields.every(({ name }, i) => name === b.fields[i]?.name);
  return own.length === others.length && hasSameNames && own.every((child, i) => sameType(child, at(others, i)));
}
