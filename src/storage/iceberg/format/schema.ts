// Hive's types as Iceberg's, and back.
import { invalid, unsupported } from '../../../core/errors.js';
import * as types from '../../../core/data/types.js';
import type { HiveType } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import type { Column } from '../../../spi/catalog.js';
import type { DeclaredColumn } from '../../../spi/table-definition.js';
import type { FieldPath, IdentifiedField } from '../../../spi/versioned-files.js';
import { defaultFromJson, defaultToJson } from './defaults.js';
import { currentSchema, type IcebergType, type NestedField, type Schema, type TableMetadata } from './metadata.js';

export interface TableField extends IdentifiedField {
  readonly children: readonly TableField[];
  /** Set for `uuid`, `time` and `fixed`, which Hive shows as another type. Their bounds are not of that type. */
  readonly foreignType?: string | undefined;
  readonly writeDefault?: Value | undefined;
}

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

/** Numbers new fields as Java does: a struct's own before anything nested in them. */
export function newFields(
  columns: readonly DeclaredColumn[],
  widen: boolean,
  lastUsedId: number,
): { fields: NestedField[]; lastColumnId: number } {
  let lastColumnId = lastUsedId;
  const convertFields = (fields: readonly DeclaredColumn[]): NestedField[] =>
    fields
      .map((field) => ({ field, id: ++lastColumnId }))
      .map(({ field, id }) => ({
        id,
        name: field.name,
        required: false,
        type: convert(field.type),
        doc: field.comment,
        'initial-default': defaultToJson(field.defaultValue, field.type),
        'write-default': defaultToJson(field.defaultValue, field.type),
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
  return { fields, lastColumnId };
}

function primitiveOf(type: string): Pick<TableField, 'type' | 'foreignType'> {
  const [, precision, scale] = /^decimal\(\s*(\d+)\s*,\s*(\d+)\s*\)$/.exec(type) ?? [];
  const own = precision ? types.decimal(Number(precision), Number(scale)) : PRIMITIVES.get(type);
  if (own) return { type: own };
  if (type === 'uuid' || type === 'time') return { type: types.STRING, foreignType: type };
  if (type.startsWith('fixed')) return { type: types.BINARY, foreignType: type };
  throw unsupported(`The Iceberg type ${type}`);
}

/** The fields directly within a type. Those of a list or map are named `element`, `key` and `value`. */
export function nestedFields(type: IcebergType): readonly NestedField[] {
  if (typeof type === 'string') return [];
  if (type.type === 'struct') return type.fields;
  if (type.type === 'list') {
    return [{ id: type['element-id'], name: 'element', type: type.element, required: type['element-required'] }];
  }
  return [
    { id: type['key-id'], name: 'key', type: type.key, required: true },
    { id: type['value-id'], name: 'value', type: type.value, required: type['value-required'] },
  ];
}

function nestedType(kind: 'struct' | 'list' | 'map', children: readonly TableField[]): HiveType {
  const child = (index: number) => children[index]?.type ?? types.VOID;
  if (kind === 'struct') return types.structOf(children.map(({ name, type }) => ({ name, type })));
  return kind === 'list' ? types.arrayOf(child(0)) : types.mapOf(child(0), child(1));
}

export function tableField(field: NestedField): TableField {
  const { id, name, required, type } = field;
  const children = nestedFields(type).map(tableField);
  const typed = typeof type === 'string' ? primitiveOf(type) : { type: nestedType(type.type, children) };
  const initialDefault = defaultFromJson(field['initial-default'], typed.type);
  const writeDefault = defaultFromJson(field['write-default'], typed.type);
  return { id, name: name.toLowerCase(), required, children, initialDefault, writeDefault, ...typed };
}

export const tableFields = ({ fields }: Schema): TableField[] => fields.map(tableField);

export const hiveColumns = (schema: Schema): Column[] =>
  tableFields(schema).map(({ name, type }, i) => ({ name, type, comment: schema.fields[i]?.doc }));

export interface LocatedField extends FieldPath {
  readonly column: TableField;
  readonly field: TableField;
}

export const dottedName = ({ column, nested }: FieldPath): string => [column.name, ...nested].join('.');

/** The columns and the fields of their structs, by id. */
export function locateFields(columns: readonly TableField[]): Map<number, LocatedField> {
  const located = new Map<number, LocatedField>();
  const visit = (column: TableField, field: TableField, nested: readonly string[]) => {
    located.set(field.id, { column, field, nested });
    if (field.type.kind === 'struct') for (const child of field.children) visit(column, child, [...nested, child.name]);
  };
  for (const column of columns) visit(column, column, []);
  return located;
}

const everLocated = new WeakMap<readonly Schema[], ReadonlyMap<number, LocatedField>>();

/** The newest form of each field that the table has had. Old partition specs and deletes may name a dropped one. */
export function fieldsEver(metadata: TableMetadata): ReadonlyMap<number, LocatedField> {
  const located =
    everLocated.get(metadata.schemas) ??
    new Map([...metadata.schemas, currentSchema(metadata)].flatMap((schema) => [...locateFields(tableFields(schema))]));
  everLocated.set(metadata.schemas, located);
  return located;
}
