// Partition specs and sort orders. Files that are already written keep theirs.
import { ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { firstDuplicate } from '../../../core/lists.js';
import { typeName } from '../../../core/data/types.js';
import type { SortColumn } from '../../../spi/catalog.js';
import type { PartitionTransform, WriteOrder } from '../../../spi/table-definition.js';
import { toJson } from '../format/metadata-file.js';
import { currentSchema, specOf, type SortOrder, type SpecField, type TableMetadata } from '../format/metadata.js';
import { tableFields, type TableField } from '../format/schema.js';
import { canTransform, transformText, type Transform } from '../format/transforms.js';
import { curveOf, curvePositions, SORT_COLUMNS, SORT_ORDER } from '../write/clustering.js';

const MAX_SIZE = 2 ** 31 - 1;

export function transformOf({ transform: kind, argument: size = 0 }: PartitionTransform): Transform {
  if (kind !== 'bucket' && kind !== 'truncate') return { kind };
  if (size < 1 || size > MAX_SIZE) throw invalid(`The argument of ${kind} must be from 1 to ${MAX_SIZE}, not ${size}`);
  return { kind, size };
}

function sourceOf(metadata: TableMetadata, column: string, transform: Transform): TableField {
  const source = tableFields(currentSchema(metadata)).find(({ name }) => name === column);
  if (!source) throw semanticError(ErrorCode.invalidColumn, `Cannot find source column: ${column}`);
  if (canTransform(transform, source.type) && !source.foreignType) return source;
  if (transform.kind === 'identity')
    throw invalid(`A partition or sort column must be of primitive type, and ${column} is not`);
  throw invalid(`Invalid source type ${typeName(source.type)} for transform: ${transformText(transform)}(${column})`);
}

/** Java adds the size to the name of a field that comes after the table's creation. */
function fieldName(column: string, transform: Transform, isNewTable: boolean): string {
  if (transform.kind === 'identity') return column;
  const size = 'size' in transform && !isNewTable ? `_${transform.size}` : '';
  return `${column}_${transform.kind === 'truncate' ? 'trunc' : transform.kind}${size}`;
}

const meaningOf = (field: Pick<SpecField, 'source-id' | 'transform'>) => `${field['source-id']} ${field.transform}`;

/** Version 1 knows a field by its position, so one that goes stays as `void`. */
function inPlace(current: readonly SpecField[], wanted: readonly SpecField[]): SpecField[] {
  const kept = current.map((field) => {
    if (wanted.includes(field)) return field;
    const isTaken = wanted.some(({ name }) => name === field.name);
    return { ...field, transform: 'void', name: isTaken ? `${field.name}_${field['field-id']}` : field.name };
  });
  return [...kept, ...wanted.filter((field) => !current.includes(field))];
}

export function withPartitionSpec(base: TableMetadata, transforms: readonly PartitionTransform[]): TableMetadata {
  const specs = base['partition-specs'];
  const current = specs.length > 0 ? specOf(base).fields : [];
  const isPositional = base['format-version'] === 1;
  const reusable = isPositional ? current : specs.flatMap(({ fields }) => fields);
  let lastId = base['last-partition-id'];
  const wanted = transforms.map((item): SpecField => {
    const transform = transformOf(item);
    const field = { transform: transformText(transform), 'source-id': sourceOf(base, item.column, transform).id };
    const name = fieldName(item.column, transform, specs.length === 0);
    if (transform.kind !== 'identity' && currentSchema(base).fields.some((column) => column.name === name)) {
      throw invalid(`The partition field ${name} would have the name of a column`);
    }
    return (
      reusable.findLast((each) => meaningOf(each) === meaningOf(field)) ?? { name, ...field, 'field-id': ++lastId }
    );
  });
  const repeated = firstDuplicate(wanted.map((field) => meaningOf(field).replace(/ (year|month|day|hour)$/, ' time')));
  if (repeated ?? firstDuplicate(wanted.map(({ name }) => name)))
    throw invalid('Cannot add redundant partition fields');
  const fields = isPositional ? inPlace(current, wanted) : wanted;
  const same = specs.find((spec) => toJson(spec.fields) === toJson(fields));
  const id = same?.['spec-id'] ?? Math.max(-1, ...specs.map((spec) => spec['spec-id'])) + 1;
  const all = same ? specs : [...specs, { 'spec-id': id, fields }];
  return { ...base, 'default-spec-id': id, 'partition-specs': all, 'last-partition-id': lastId };
}

export function withWriteOrder(base: TableMetadata, order: WriteOrder): TableMetadata {
  const others = Object.entries(base.properties).filter(([key]) => key !== SORT_ORDER && key !== SORT_COLUMNS);
  const curve = order.kind === 'zorder' && { [SORT_ORDER]: order.kind, [SORT_COLUMNS]: order.columns.join() };
  const properties = { ...Object.fromEntries(others), ...curve };
  return checkCurve(withSortOrder({ ...base, properties }, order.kind === 'sorted' ? order.keys : []));
}

export function checkCurve(metadata: TableMetadata): TableMetadata {
  const curve = curveOf(metadata);
  if (curve) curvePositions(curve, tableFields(currentSchema(metadata)));
  return metadata;
}

function withSortOrder(base: TableMetadata, keys: readonly SortColumn[]): TableMetadata {
  const fields: SortOrder['fields'] = keys.map(({ column, descending, nullsFirst }) => ({
    transform: 'identity',
    'source-id': sourceOf(base, column, { kind: 'identity' }).id,
    direction: descending ? 'desc' : 'asc',
    'null-order': nullsFirst ? 'nulls-first' : 'nulls-last',
  }));
  const orders = base['sort-orders'];
  const same = orders.find((each) => toJson(each.fields) === toJson(fields));
  const id = same?.['order-id'] ?? Math.max(0, ...orders.map((each) => each['order-id'])) + 1;
  return {
    ...base,
    'default-sort-order-id': id,
    'sort-orders': same ? orders : [...orders, { 'order-id': id, fields }],
  };
}
