// Between a table's Avro schema and its columns.
import { decimalBytes } from '../../../core/data/decimals.js';
import { invalid, unsupported } from '../../../core/errors.js';
import * as types from '../../../core/data/types.js';
import type { Field, HiveType } from '../../../core/data/types.js';
import { hiveTypeOf, rowFieldsOf } from '../../../formats/avro/hive-types.js';
import { branchesOf, logicalTypeOf, ticksPerSecond, type AvroType } from '../../../formats/avro/schema.js';
import type { Column } from '../../../spi/catalog.js';

const metaField = (name: string): Field => ({ name: `_hoodie_${name}`, type: types.STRING });

/** The first columns of every base file, in this order. */
export const Meta = {
  commitTime: metaField('commit_time'),
  sequence: metaField('commit_seqno'),
  recordKey: metaField('record_key'),
  partitionPath: metaField('partition_path'),
  fileName: metaField('file_name'),
};
export const META_FIELDS = Object.values(Meta);
export const isMetaField = ({ name }: { readonly name: string }): boolean =>
  META_FIELDS.some((field) => field.name === name);

/** A table may have this boolean column. Writing a row in which it is true deletes the row with that key. */
export const IS_DELETED = '_hoodie_is_deleted';

export interface TableColumn extends Column {
  /** Its name and type as files have them, which keep the letter case of the Avro schema. */
  readonly stored: Field;
  readonly required: boolean;
  /** False when the engine would store it in another form than the schema says. */
  readonly isWritable: boolean;
}

/** A timestamp is shown as its clock in UTC, as Hudi's readers for Hive show it. */
export const columnType = (type: HiveType): HiveType =>
  types.mapPrimitives(type, (primitive) => {
    if (primitive.kind === 'tinyint' || primitive.kind === 'smallint') return types.INT;
    if (primitive.kind === 'timestamp') return types.TIMESTAMP_MICROS;
    return types.isText(primitive) ? types.STRING : primitive;
  });

function partsOf(type: AvroType): readonly AvroType[] {
  if (type.kind === 'union') return branchesOf(type);
  if (type.kind === 'record') return type.fields.map((field) => field.type);
  return 'items' in type ? [type.items] : [];
}

const everyPart = (type: AvroType, test: (part: AvroType) => boolean): boolean =>
  test(type) && partsOf(type).every((part) => everyPart(part, test));

const isReadable = (type: AvroType) =>
  branchesOf(type).length === 1 && ticksPerSecond(type) !== 1e9 && !logicalTypeOf(type).startsWith('time-');

function isWritable(type: AvroType): boolean {
  const logical = logicalTypeOf(type);
  if (type.kind === 'fixed')
    return logical === 'decimal' && type.size === decimalBytes(Number(type.attributes.precision));
  return type.kind !== 'enum' && !logical.endsWith('-millis');
}

function storedType(type: AvroType): HiveType {
  if (type.kind === 'union') return branchesOf(type).map(storedType)[0] ?? types.VOID;
  if (type.kind === 'array') return types.arrayOf(storedType(type.items));
  if (type.kind === 'map') return types.mapOf(types.STRING, storedType(type.items));
  if (type.kind === 'record')
    return types.structOf(type.fields.map((field) => ({ name: field.name, type: storedType(field.type) })));
  return logicalTypeOf(type) === 'timestamp-micros' ? types.TIMESTAMPTZ_MICROS : columnType(hiveTypeOf(type));
}

/** Without the meta columns. */
export function columnsOf(schemaText: string): TableColumn[] {
  return rowFieldsOf(schemaText)
    .filter((field) => !isMetaField(field))
    .map(({ name, type, attributes: { doc } }) => {
      if (!everyPart(type, isReadable)) throw unsupported(`The Avro type of the Hudi column ${name}`);
      return {
        name: name.toLowerCase(),
        type: columnType(hiveTypeOf(type)),
        comment: typeof doc === 'string' && doc !== '' ? doc : undefined,
        stored: { name, type: storedType(type) },
        required: type.kind !== 'union' || type.members.length === 1,
        isWritable: everyPart(type, isWritable),
      };
    });
}

/** `space` is the namespace of the named types within, which Spark derives from the field's path. */
function avroTypeOf(type: HiveType, name: string, space: string): unknown {
  const optional = (part: HiveType) => ['null', avroTypeOf(part, name, space)];
  switch (type.kind) {
    case 'boolean':
    case 'int':
    case 'float':
    case 'double':
    case 'string':
      return type.kind;
    case 'bigint':
      return 'long';
    case 'binary':
      return 'bytes';
    case 'date':
      return { type: 'int', logicalType: 'date' };
    case 'timestamp':
      return { type: 'long', logicalType: 'timestamp-micros' };
    case 'decimal': {
      const { precision, scale } = type;
      const size = decimalBytes(precision);
      const namespace = `${space}.${name}`;
      return { type: 'fixed', name: 'fixed', namespace, size, logicalType: 'decimal', precision, scale };
    }
    case 'array':
      return { type: 'array', items: optional(type.element) };
    case 'map':
      if (type.key.kind !== 'string') throw invalid(`The keys of a map in a Hudi table must be strings: ${name}`);
      return { type: 'map', values: optional(type.value) };
    case 'struct':
      return { type: 'record', name, namespace: space, fields: avroFields(type.fields, `${space}.${name}`) };
    default:
      throw unsupported(`The type ${types.typeName(type)} of ${name} in a Hudi table`);
  }
}

const avroFields = (columns: readonly Column[], space: string) =>
  columns.map(({ name, type, comment }) => {
    if (!/^[a-z_]\w*$/i.test(name))
      throw invalid(`The name '${name}' cannot be stored in a Hudi table. Use letters, digits and underscores.`);
    if (name === IS_DELETED && type.kind !== 'boolean') throw invalid(`The column ${name} must be a BOOLEAN`);
    if (name !== IS_DELETED && name.startsWith('_hoodie_'))
      throw invalid(`The name ${name} is reserved for Hudi's meta columns`);
    return { name, type: ['null', avroTypeOf(columnType(type), name, space)], doc: comment, default: null };
  });

interface RecordSchema {
  readonly name: string;
  readonly namespace?: string;
  readonly fields: readonly { readonly name: string }[];
}

export function withColumns(schemaText: string, added: readonly Column[]): string {
  const schema = JSON.parse(schemaText) as RecordSchema;
  const space = [schema.namespace ?? [], schema.name].flat().join('.');
  return JSON.stringify({ ...schema, fields: [...schema.fields, ...avroFields(added, space)] });
}

export function withComment(schemaText: string, { name, comment }: Column): string {
  const schema = JSON.parse(schemaText) as RecordSchema;
  const fields = schema.fields.map((field) => (field.name.toLowerCase() === name ? { ...field, doc: comment } : field));
  return JSON.stringify({ ...schema, fields });
}

export function newSchema(tableName: string, columns: readonly Column[]): string {
  const name = tableName.replace(/\W/g, '_').replace(/^\d/, '_$&');
  const empty = { type: 'record', name: `${name}_record`, namespace: `hoodie.${name}`, fields: [] };
  return withColumns(JSON.stringify(empty), columns);
}
