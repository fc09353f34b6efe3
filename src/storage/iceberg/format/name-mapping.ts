// Gives ids to the columns of files that were written without them.
import { invalid } from '../../../core/errors.js';
import { currentSchema, type NestedField, type TableMetadata } from './metadata.js';
import { nestedFields, type TableField } from './schema.js';

export const NAME_MAPPING = 'schema.name-mapping.default';

interface MappedField {
  readonly 'field-id'?: number;
  readonly names?: readonly string[];
  readonly fields?: readonly MappedField[] | undefined;
}

function readMapping<T>(json: string, use: (mapping: readonly MappedField[]) => T): T {
  try {
    return use(JSON.parse(json) as MappedField[]);
  } catch {
    throw invalid(`The table property ${NAME_MAPPING} is not a name mapping`);
  }
}

function extended(mapping: readonly MappedField[], fields: readonly NestedField[], reassigns: boolean): MappedField[] {
  const idsByName = new Map(fields.map(({ id, name }) => [name.toLowerCase(), id]));
  const stays = (name: string, id: number | undefined) =>
    !reassigns || (idsByName.get(name.toLowerCase()) ?? id) === id;
  const kept = mapping.map((each) => ({
    ...each,
    names: (each.names ?? []).filter((name) => stays(name, each['field-id'])),
  }));
  const holders = new Map(kept.flatMap((each) => each.names.map((name) => [name.toLowerCase(), each['field-id']])));
  const known = new Set(kept.map((each) => each['field-id']));
  const byId = new Map(fields.map((field) => [field.id, field]));
  const added = fields.flatMap(({ id }) => (known.has(id) ? [] : { 'field-id': id, names: [] }));
  const current = [...kept, ...added].map((each: MappedField) => {
    const field = byId.get(each['field-id'] ?? -1);
    if (!field) return each;
    const key = field.name.toLowerCase();
    const isFree = !holders.has(key) || holders.get(key) === field.id;
    const children = extended(each.fields ?? [], nestedFields(field.type), reassigns);
    const names = [...new Set([...(each.names ?? []), ...(isFree ? [field.name] : [])])];
    return { ...each, names, fields: children.length > 0 ? children : undefined };
  });
  return current.filter(({ names }) => names?.length);
}

/**
 * The mapping with the present name of every field, beside the earlier ones. A name that another field has had stays
 * with that one unless it `reassigns`, since files may hold the other's values under it.
 */
export function currentMapping(metadata: TableMetadata, reassigns = false): string {
  const json = metadata.properties[NAME_MAPPING] ?? '[]';
  return readMapping(json, (mapping) => {
    const next = JSON.stringify(extended(mapping, currentSchema(metadata).fields, reassigns));
    return next === JSON.stringify(mapping) ? json : next;
  });
}

export const withMapping = (metadata: TableMetadata, mapping: string): TableMetadata => ({
  ...metadata,
  properties: { ...metadata.properties, [NAME_MAPPING]: mapping },
});

/** The names of each field, by its id. */
export type MappedNames = ReadonlyMap<number, readonly string[]>;

/** Undefined when the table has no mapping. */
export function mappedNames(properties: TableMetadata['properties']): MappedNames | undefined {
  const json = properties[NAME_MAPPING];
  const pairs = (fields: readonly MappedField[]): [number, readonly string[]][] =>
    fields.flatMap((field) => [[field['field-id'] ?? -1, field.names ?? []], ...pairs(field.fields ?? [])]);
  return json === undefined ? undefined : readMapping(json, (mapping) => new Map(pairs(mapping)));
}

/** The present name comes first: in a file that has it, an earlier one is another column's. */
export function withNames(field: TableField, mapped: MappedNames | undefined): TableField {
  if (!mapped) return field;
  const isPresent = (name: string) => Number(name.toLowerCase() === field.name);
  const names = (mapped.get(field.id) ?? []).toSorted((a, b) => isPresent(b) - isPresent(a));
  return { ...field, names, children: field.children.map((child) => withNames(child, mapped)) };
}
