// Between Avro's types and Hive's.
import { decimalBytes } from '../../core/data/decimals.js';
import { at, firstDuplicate } from '../../core/lists.js';
import * as types from '../../core/data/types.js';
import type { Field, HiveType } from '../../core/data/types.js';
import { branchesOf, logicalTypeOf, parseSchema, ticksPerSecond, type AvroField, type AvroType } from './schema.js';

/** A column or nested field of an Iceberg table. The children of a list or map are its element, or its key and value. */
export interface AvroFieldIds {
  readonly id: number;
  readonly name: string;
  readonly children: readonly AvroFieldIds[];
  /** What the field is called in a file that has no ids, if not `name`. */
  readonly names?: readonly string[] | undefined;
  readonly required?: boolean | undefined;
}

function decimalOf({ attributes }: AvroType): HiveType {
  const [precision, scale] = [Number(attributes.precision), Number(attributes.scale ?? 0)];
  const isValid = Number.isInteger(precision) && Number.isInteger(scale) && scale >= 0 && scale <= precision;
  if (isValid && precision >= 1 && precision <= types.MAX_DECIMAL_PRECISION) return types.decimal(precision, scale);
  throw new Error(`Invalid precision or scale for decimal type: (${precision}, ${scale})`);
}

export function hiveTypeOf(type: AvroType): HiveType {
  const logical = logicalTypeOf(type);
  switch (type.kind) {
    case 'null':
      return types.VOID;
    case 'boolean':
    case 'float':
    case 'double':
      return { kind: type.kind };
    case 'int':
      return logical === 'date' ? types.DATE : types.INT;
    case 'long':
      return ticksPerSecond(type) ? types.TIMESTAMP : types.BIGINT;
    case 'bytes':
    case 'fixed':
      return logical === 'decimal' ? decimalOf(type) : types.BINARY;
    case 'string':
    case 'enum': {
      const length = Number(type.attributes.maxLength);
      const hasLength = Number.isInteger(length) && length > 0;
      return hasLength && (logical === 'char' || logical === 'varchar') ? { kind: logical, length } : types.STRING;
    }
    case 'array':
      return types.arrayOf(hiveTypeOf(type.items));
    case 'map':
      return types.mapOf(types.STRING, hiveTypeOf(type.items));
    case 'record':
      return types.structOf(
        type.fields.map(({ name, type }) => ({ name: name.toLowerCase(), type: hiveTypeOf(type) })),
      );
    case 'union': {
      const members = branchesOf(type).map(hiveTypeOf);
      return members.length > 1 ? { kind: 'uniontype', members } : (members[0] ?? types.VOID);
    }
  }
}

/** The fields that are a table's columns. */
export function rowFieldsOf(schemaText: string): readonly AvroField[] {
  const [row, other] = branchesOf(parseSchema(schemaText));
  if (row?.kind !== 'record' || other) throw new Error('Schema for table must be of type RECORD');
  const twice = firstDuplicate(row.fields.map(({ name }) => name.toLowerCase()));
  if (twice !== undefined) throw new Error(`The Avro schema has two fields named ${twice}`);
  return row.fields;
}

/** As Iceberg spells a name that Avro does not allow. */
export const avroName = (name: string): string =>
  name.replace(/[^\p{L}\d_]/gu, (odd) => `_x${odd.codePointAt(0)?.toString(16).toUpperCase()}`).replace(/^\d/, '_$&');

function primitiveSchema(type: HiveType, forIceberg: boolean, fixedName: () => string): unknown {
  switch (type.kind) {
    case 'void':
      return 'null';
    case 'tinyint':
    case 'smallint':
    case 'int':
      return 'int';
    case 'bigint':
      return 'long';
    case 'boolean':
    case 'float':
    case 'double':
    case 'string':
      return type.kind;
    case 'binary':
      return 'bytes';
    case 'char':
    case 'varchar':
      return forIceberg ? 'string' : { type: 'string', logicalType: type.kind, maxLength: type.length };
    case 'date':
      return { type: 'int', logicalType: 'date' };
    case 'decimal': {
      const { precision, scale } = type;
      const size = decimalBytes(precision);
      const stored = forIceberg ? { type: 'fixed', name: fixedName(), size } : { type: 'bytes' };
      return { ...stored, logicalType: 'decimal', precision, scale };
    }
    default:
      if (type.kind === 'timestamp' && !forIceberg) return { type: 'long', logicalType: 'timestamp-millis' };
      if (!types.isTimestamp(type) || !forIceberg)
        throw new Error(`Avro files cannot hold the type ${types.typeName(type)}`);
      return { type: 'long', logicalType: `timestamp-${type.precision}`, 'adjust-to-utc': type.kind === 'timestamptz' };
  }
}

/** The schema that Hive derives from a table's columns; with `fieldIds`, the one that Iceberg does. */
export function schemaOfColumns(
  columns: readonly Field[],
  fieldIds?: readonly AvroFieldIds[],
  tableName = 'table',
): string {
  let count = 0;
  const newName = () => `record_${count++}`;
  const record = (name: string, fields: readonly Field[], ids: readonly AvroFieldIds[] | undefined) => ({
    type: 'record',
    name,
    fields: fields.map((field, i) => ({
      name: avroName(field.name),
      type: optional(field.type, ids?.[i]),
      default: ids?.[i]?.required ? undefined : null,
      'field-id': ids?.[i]?.id,
    })),
  });
  const optional = (type: HiveType, ids: AvroFieldIds | undefined): unknown => {
    if (type.kind === 'uniontype') return ['null', ...type.members.map((member) => present(member, undefined))].flat();
    return ids?.required || type.kind === 'void' ? present(type, ids) : ['null', present(type, ids)];
  };
  function present(type: HiveType, ids: AvroFieldIds | undefined): unknown {
    const [first, second] = ids?.children ?? [];
    if (type.kind === 'struct') return record(newName(), type.fields, ids?.children);
    if (type.kind === 'array') return { type: 'array', items: optional(type.element, first), 'element-id': first?.id };
    if (type.kind !== 'map') return primitiveSchema(type, fieldIds !== undefined, newName);
    if (type.key.kind === 'string') {
      return { type: 'map', values: optional(type.value, second), 'key-id': first?.id, 'value-id': second?.id };
    }
    if (!first || !second) throw new Error('Key of Map can only be a String in an Avro table');
    const entry = ['key', 'value'].map((name, i) => ({ name, type: at(types.childTypes(type), i) }));
    return {
      type: 'array',
      logicalType: 'map',
      items: record(newName(), entry, [{ ...first, required: true }, second]),
    };
  }
  return JSON.stringify(record(avroName(tableName), columns, fieldIds));
}
