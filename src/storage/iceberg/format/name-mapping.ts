// Gives ids to the columns of files that were written without them.
import { invalid } from '../../../core/errors.js';
import type { TableMetadata } from './metadata.js';
import type { TableField } from './schema.js';

export const NAME_MAPPING = 'schema.name-mapping.default';

interface MappedField {
  readonly 'field-id'?: number;
  readonly names?: readonly string[];
  readonly fields?: readonly MappedField[] | undefined;
}

export const mappingOf = (fields: readonly TableField[]): MappedField[] =>
  fields.map(({ id, name, children }) => ({
    'field-id': id,
    names: [name],
    fields: children.length > 0 ? mappingOf(children) : undefined,
  }));

/** The names of each field, by its id; undefined when the table has no mapping. */
export function mappedNames(properties: TableMetadata['properties']): Map<number, readonly string[]> | undefined {
  const json = properties[NAME_MAPPING];
  if (json === undefined) return undefined;
  const pairs = (fields: readonly MappedField[]): [number, readonly string[]][] =>
    fields.flatMap((field) => [[field['field-id'] ?? -1, field.names ?? []], ...pairs(field.fields ?? [])]);
  try {
    return new Map(pairs(JSON.parse(json) as MappedField[]));
  } catch {
    throw invalid(`The table property ${NAME_MAPPING} is not a name mapping`);
  }
}

export const withNames = (field: TableField, names: ReadonlyMap<number, readonly string[]> | undefined): TableField =>
  names
    ? { ...field, names: names.get(field.id) ?? [], children: field.children.map((child) => withNames(child, names)) }
    : field;
