// Schema evolution. A field keeps its id, and so its data, through any rename or move.
import { ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { at, firstDuplicate } from '../../../core/lists.js';
import { isPrimitive, typeName, type HiveType } from '../../../core/data/types.js';
import type { Column } from '../../../spi/catalog.js';
import type { ColumnChange, DeclaredColumn } from '../../../spi/table-definition.js';
import { defaultToJson } from '../format/defaults.js';
import { FieldNames } from '../format/field-names.js';
import { toJson } from '../format/metadata-file.js';
import {
  currentSchema,
  sortOrderOf,
  specOf,
  type IcebergType,
  type NestedField,
  type Schema,
  type TableMetadata,
} from '../format/metadata.js';
import { dottedName, locateFields, nestedFields, newFields, tableField, tableFields } from '../format/schema.js';
import { checkCurve } from './layout.js';

type ChangeOfOne = Extract<ColumnChange, { kind: 'change-column' }>;

const nameOf = (field: NestedField) => field.name.toLowerCase();

function isPromotion(from: HiveType, to: HiveType): boolean {
  if (from.kind === 'decimal' && to.kind === 'decimal') return from.scale === to.scale && from.precision < to.precision;
  return (from.kind === 'int' && to.kind === 'bigint') || (from.kind === 'float' && to.kind === 'double');
}

/** Spark's vectorized reader fails on a `long` that a file stores as an annotated INT32, as the engine writes an `int`. */
const FOR_WIDENED_INTEGERS = { 'read.parquet.vectorization.enabled': 'false' };

class SchemaEditor {
  widensInteger = false;

  constructor(
    public lastColumnId: number,
    private readonly widen: boolean,
  ) {}

  add(columns: readonly Column[]): NestedField[] {
    const made = newFields(columns, this.widen, this.lastColumnId);
    this.lastColumnId = made.lastColumnId;
    return made.fields;
  }

  retype(field: NestedField, to: HiveType, path = field.name): IcebergType {
    const { type } = field;
    const child = (index: number, childType: HiveType) => {
      const inner = at(nestedFields(type), index);
      return this.retype(inner, childType, `${path}.${inner.name}`);
    };
    const from = tableField(field).type;
    if (typeof type === 'string' && isPrimitive(to)) {
      const wanted = at(newFields([{ name: field.name, type: to }], this.widen, 0).fields, 0);
      if (typeName(tableField(wanted).type) === typeName(from)) return type;
      this.widensInteger ||= from.kind === 'int';
      if (isPromotion(from, to)) return wanted.type;
    } else if (typeof type !== 'string') {
      if (type.type === 'list' && to.kind === 'array') return { ...type, element: child(0, to.element) };
      if (type.type === 'map' && to.kind === 'map' && toJson(child(0, to.key)) === toJson(type.key)) {
        return { ...type, value: child(1, to.value) };
      }
      if (type.type === 'struct' && to.kind === 'struct')
        return { ...type, fields: this.restructure(path, type.fields, to.fields) };
    }
    throw invalid(`Cannot change column type: ${field.name}: ${typeName(from)} -> ${typeName(to)}`);
  }

  /** Fields are matched by name. A new name in the place of one that goes could mean a rename, or another field. */
  private restructure(parent: string, fields: readonly NestedField[], wanted: readonly Column[]): NestedField[] {
    return wanted.map((column, i) => {
      const old = fields.find((field) => nameOf(field) === column.name);
      if (old) return { ...old, type: this.retype(old, column.type, `${parent}.${old.name}`) };
      const placed = fields.length === wanted.length ? fields[i] : undefined;
      if (!placed || wanted.some(({ name }) => name === nameOf(placed))) return at(this.add([column]), 0);
      throw invalid(
        `Cannot tell whether ${column.name} is a new name for ${parent}.${placed.name} or another field. To rename it, use ` +
          `CHANGE COLUMN ${parent}.${placed.name} ${column.name} ${typeName(column.type)}. ` +
          'To replace it, add the new field in one statement and drop the old one in the next.',
      );
    });
  }
}

/** Rows that were written before keep the default that they were read with. */
const withDefaultOf = ({ defaultValue, type }: DeclaredColumn, field: NestedField): NestedField =>
  defaultValue === undefined ? field : { ...field, 'write-default': defaultToJson(defaultValue, type) };

function changedFields(
  fields: readonly NestedField[],
  change: ColumnChange,
  editor: SchemaEditor,
): readonly NestedField[] {
  const find = (name: string, among = fields) => {
    const field = among.find((each) => nameOf(each) === name);
    if (!field) throw semanticError(ErrorCode.invalidColumn, `Invalid column reference ${name}`);
    return field;
  };
  switch (change.kind) {
    case 'add-columns':
      return [...fields, ...editor.add(change.columns)];
    case 'drop-column':
      if (!change.ifExists) find(change.name);
      return fields.filter((field) => nameOf(field) !== change.name);
    case 'replace-columns': {
      const kept = fields.filter((field) => change.columns.some(({ name }) => name === nameOf(field)));
      const isKept = ({ name, type }: Column, i: number) =>
        kept[i] && nameOf(kept[i]) === name && toJson(editor.retype(kept[i], type)) === toJson(kept[i].type);
      if (change.columns.every(isKept)) return change.columns.map((column, i) => withDefaultOf(column, at(kept, i)));
      throw invalid(
        'Unsupported operation to use REPLACE COLUMNS for adding a column, changing a column type or reordering ' +
          'columns. Only use REPLACE COLUMNS for dropping columns; for the rest use ADD COLUMNS or CHANGE COLUMN.',
      );
    }
    case 'change-column': {
      const [old, { column, position }] = [find(change.name), change];
      const name = column.name === change.name ? old.name : column.name;
      const others = fields.filter((field) => field !== old);
      const after = typeof position === 'object' ? others.indexOf(find(position.after, others)) : -1;
      const changed = { ...old, name, type: editor.retype(old, column.type), doc: column.comment ?? old.doc };
      return others.toSpliced(position ? after + 1 : fields.indexOf(old), 0, withDefaultOf(column, changed));
    }
  }
}

/** A CHANGE COLUMN of the struct's field with this id, at any depth. */
function changedWithin(
  fields: readonly NestedField[],
  id: number,
  change: ChangeOfOne,
  editor: SchemaEditor,
): readonly NestedField[] {
  const old = fields.find((field) => field.id === id);
  if (old) return checkedNames(changedFields(fields, { ...change, name: nameOf(old) }, editor));
  const within = (type: IcebergType): IcebergType => {
    if (typeof type === 'string') return type;
    if (type.type === 'struct') return { ...type, fields: changedWithin(type.fields, id, change, editor) };
    if (nestedFields(type).some((child) => child.id === id)) throw invalid(`${change.name} is no field of a struct`);
    return type.type === 'list'
      ? { ...type, element: within(type.element) }
      : { ...type, key: unchanged(type.key), value: within(type.value) };
  };
  const unchanged = (key: IcebergType) => {
    if (toJson(within(key)) === toJson(key)) return key;
    throw invalid(`Cannot change ${change.name}, which is part of a map's key`);
  };
  return fields.map((field) => ({ ...field, type: within(field.type) }));
}

function checkedNames(fields: readonly NestedField[]): readonly NestedField[] {
  const repeated = firstDuplicate(fields.map(nameOf));
  if (repeated !== undefined) throw semanticError(ErrorCode.duplicateColumn, `Duplicate column name: ${repeated}`);
  return fields;
}

function fieldsAfter(schema: Schema, change: ColumnChange, editor: SchemaEditor): readonly NestedField[] {
  const id = change.kind === 'change-column' ? new FieldNames(schema).idOf(change.name) : undefined;
  return change.kind === 'change-column' && id !== undefined
    ? changedWithin(schema.fields, id, change, editor)
    : checkedNames(changedFields(schema.fields, change, editor));
}

function checkUses(base: TableMetadata, fields: readonly NestedField[]): void {
  const schema = currentSchema(base);
  const [before, after] = [locateFields(tableFields(schema)), locateFields(fields.map(tableField))];
  const order = sortOrderOf(base);
  const uses = {
    'partition spec': specOf(base).fields.flatMap((field) => (field.transform === 'void' ? [] : field['source-id'])),
    'sort order': order?.fields.map((field) => field['source-id']) ?? [],
    'primary key': schema['identifier-field-ids'] ?? [],
  };
  for (const [user, ids] of Object.entries(uses)) {
    const lost = before.get(ids.find((id) => !after.has(id)) ?? -1);
    if (lost) throw invalid(`Cannot drop the column ${dottedName(lost)}, which the table's ${user} uses`);
  }
  if (fields.length === 0) throw invalid('Cannot drop every column of a table');
}

export function withColumnChange(base: TableMetadata, change: ColumnChange, widen: boolean): TableMetadata {
  const [schema, editor] = [currentSchema(base), new SchemaEditor(base['last-column-id'], widen)];
  const fields = fieldsAfter(schema, change, editor);
  if (toJson(fields) === toJson(schema.fields)) return base;
  checkUses(base, fields);
  // An identity partition field goes by its column's name.
  const specs = base['partition-specs'].map((spec) => ({
    ...spec,
    fields: spec.fields.map((field) => {
      const source = field.transform === 'identity' ? fields.find(({ id }) => id === field['source-id']) : undefined;
      return source ? { ...field, name: source.name } : field;
    }),
  }));
  const id = Math.max(...base.schemas.map((each) => each['schema-id'])) + 1;
  const schemas = [...base.schemas, { ...schema, 'schema-id': id, fields }];
  const changed = {
    ...base,
    schemas,
    'current-schema-id': id,
    properties: { ...(editor.widensInteger && base.snapshots.length > 0 && FOR_WIDENED_INTEGERS), ...base.properties },
    'last-column-id': editor.lastColumnId,
    'partition-specs': specs,
  };
  const clash = specOf(changed).fields.find((field) =>
    fields.some((column) => column.name === field.name && column.id !== field['source-id']),
  );
  if (clash) throw invalid(`A column cannot have the name of the partition field ${clash.name}`);
  return checkCurve(changed);
}
