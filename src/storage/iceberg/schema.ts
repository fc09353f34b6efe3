// Hive's types as Iceberg's, and back.
import { invalid, unsupported } from '../../core/errors.js';
import * as types from '../../core/types.js';
import type { HiveType } from '../../core/types.js';
import type { Column } from '../../spi/catalog.js';
import type { IdentifiedField } from '../../spi/versioned-files.js';
import type { IcebergType, NestedField, Schema } from './metadata.js';

const PRIMITIVES: ReadonlyMap<string, HiveType> = new Map([
  ['boolean', types.BOOLEAN],
  ['int', types.INT],
  ['long', types.BIGINT],
  ['float', types.FLOAT],
  ['double', types.DOUBLE],
  ['date', types.DATE],
  ['timestamp', types.TIMESTAMP_MICROS],
  ['timestamptz', types.TIMESTAMPTZ_MICROS],
  ['string', types.STRING],
  ['binary', types.BINARY],
]);

const WIDENED: Partial<Record<types.TypeKind, string>> = {
  tinyint: 'int',
  smallint: 'int',
  char: 'string',
  varchar: 'string',
};

/** Numbers the fields as Java does: a struct's own before anything nested in them. */
export function toIcebergSchema(columns: readonly Column[], widen: boolean): { schema: Schema; lastColumnId: number } {
  let lastColumnId = 0;
  const convertFields = (fields: readonly Column[]): NestedField[] =>
    fields
      .map((field) => ({ field, id: ++lastColumnId }))
      .map(({ field, id }) => ({
        id,
        name: field.name,
        required: false,
        type: convert(field.type),
        doc: field.comment,
      }));
  const convert = (type: HiveType): IcebergType => {
    if (type.kind === 'struct') return { type: 'struct', fields: convertFields(type.fields) };
    if (type.kind === 'decimal') return `decimal(${type.precision}, ${type.scale})`;
    if (type.kind === 'array') {
      return { type: 'list', 'element-id': ++lastColumnId, element: convert(type.element), 'element-required': false };
    }
    if (type.kind === 'map') {
      const ids = { 'key-id': ++lastColumnId, 'value-id': ++lastColumnId };
      return { type: 'map', ...ids, key: convert(type.key), value: convert(type.value), 'value-required': false };
    }
    const widened = WIDENED[type.kind];
    const name = [...PRIMITIVES].find(([, each]) => each.kind === type.kind)?.[0] ?? (widen ? widened : undefined);
    if (name) return name;
    const advice = widened ? ` Use ${widened}, or set iceberg.mr.schema.auto.conversion=true.` : '';
    throw invalid(`Unsupported Hive type ${types.typeName(type)} for Iceberg tables.${advice}`);
  };
  const fields = convertFields(columns);
  return { schema: { type: 'struct', 'schema-id': 0, fields }, lastColumnId };
}

function identify(id: number, name: string, type: IcebergType): IdentifiedField {
  const field = (hiveType: HiveType, ...children: IdentifiedField[]) => ({
    id,
    name: name.toLowerCase(),
    type: hiveType,
    children,
  });
  if (typeof type === 'string') {
    const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(type) ?? [];
    const primitive = precision ? types.decimal(Number(precision), Number(scale)) : PRIMITIVES.get(type);
    if (!primitive) throw unsupported(`The Iceberg type ${type}`);
    return field(primitive);
  }
  if (type.type === 'list') {
    const element = identify(type['element-id'], 'element', type.element);
    return field(types.arrayOf(element.type), element);
  }
  if (type.type === 'map') {
    const [key, value] = [identify(type['key-id'], 'key', type.key), identify(type['value-id'], 'value', type.value)];
    return field(types.mapOf(key.type, value.type), key, value);
  }
  const children = identifiedFields(type);
  return field(types.structOf(children.map((child) => ({ name: child.name, type: child.type }))), ...children);
}

export const identifiedFields = ({ fields }: { fields: readonly NestedField[] }): IdentifiedField[] =>
  fields.map(({ id, name, type }) => identify(id, name, type));

export const hiveColumns = (schema: Schema): Column[] =>
  identifiedFields(schema).map(({ name, type }, i) => ({ name, type, comment: schema.fields[i]?.doc }));
