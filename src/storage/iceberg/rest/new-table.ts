// The metadata of a table that a REST client creates, at once or by committing a staged one.
import { randomUUID } from 'node:crypto';
import { formatVersionIn } from '../ddl/table-properties.js';
import { isReserved } from '../entry.js';
import { blankMetadata, DEFAULT_FORMAT_VERSION } from '../format/metadata.js';
import type { IcebergType, NestedField, TableMetadata } from '../format/metadata.js';
import { NEW_TABLE_PROPERTIES } from '../properties.js';
import { badRequest } from './errors.js';
import { checkedFields } from './layout-updates.js';
import type { CreateRequest, Update } from './messages.js';
import { withSecretsRestored } from './secrets.js';
import { applyUpdates } from './updates.js';

/** Numbers the fields from 1 as Java does, and notes each old id's new one in `ids`. */
function renumbered(fields: readonly NestedField[], ids: Map<number, number>): NestedField[] {
  const fresh = (old: number) => ids.set(old, ids.size + 1).size;
  const convert = (type: IcebergType): IcebergType => {
    if (typeof type === 'string') return type;
    if (type.type === 'struct') return { ...type, fields: renumbered(type.fields, ids) };
    if (type.type === 'list')
      return { ...type, 'element-id': fresh(type['element-id']), element: convert(type.element) };
    const own = { 'key-id': fresh(type['key-id']), 'value-id': fresh(type['value-id']) };
    return { ...type, ...own, key: convert(type.key), value: convert(type.value) };
  };
  return fields
    .map((field) => ({ ...field, id: fresh(field.id) }))
    .map((field) => ({ ...field, type: convert(field.type) }));
}

/** The table that `updates` build from nothing. `location` serves unless they set one. */
export function builtMetadata(updates: readonly Update[], location: string): TableMetadata {
  const version = updates.find((update) => update.action === 'upgrade-format-version')?.['format-version'];
  const blank = { ...blankMetadata(location), 'format-version': version ?? DEFAULT_FORMAT_VERSION };
  const built = applyUpdates(blank, updates, blank['last-updated-ms']);
  return { ...built, 'table-uuid': built['table-uuid'] || randomUUID() };
}

export function requestedMetadata(request: CreateRequest, usualLocation: string): TableMetadata {
  const { schema, 'partition-spec': spec, 'write-order': order } = request;
  checkedFields(schema);
  const ids = new Map<number, number>();
  const fields = renumbered(schema.fields, ids);
  const newId = (old: number) => {
    const id = ids.get(old);
    if (id === undefined) throw badRequest(`The schema has no field with the id ${old}`);
    return id;
  };
  const rebound = <T extends { 'source-id': number }>(field: T) => ({
    ...field,
    'source-id': newId(field['source-id']),
  });
  const given = new Map(Object.entries(withSecretsRestored(request.properties)));
  const stored = Object.fromEntries([...given].filter(([key]) => !isReserved(key)));
  return builtMetadata(
    [
      { action: 'upgrade-format-version', 'format-version': formatVersionIn(given, DEFAULT_FORMAT_VERSION) },
      { action: 'set-location', location: request.location ?? usualLocation },
      {
        action: 'add-schema',
        schema: { ...schema, fields, 'identifier-field-ids': schema['identifier-field-ids']?.map(newId) },
      },
      {
        action: 'add-spec',
        spec: { fields: spec.fields.map((field) => ({ ...rebound(field), 'field-id': undefined })) },
      },
      { action: 'add-sort-order', 'sort-order': { fields: order.fields.map(rebound) } },
      { action: 'set-default-sort-order', 'sort-order-id': -1 },
      { action: 'set-properties', updates: { ...NEW_TABLE_PROPERTIES, ...stored } },
    ],
    usualLocation,
  );
}
