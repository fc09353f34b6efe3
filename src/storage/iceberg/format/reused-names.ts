// A name mapping gives a name to one field for all files. When a new field takes a name that older files without ids have
// for another, the mapping keeps to the older files, and a property says from when on files have it for the new field.
import type { TableMetadata } from './metadata.js';
import { currentMapping, mappedNames, NAME_MAPPING, type MappedNames } from './name-mapping.js';

/** A list of `sequence number:schema id`. Files that were added after that number go by the names of that schema. */
const REUSED_SINCE = 'skep.name-mapping.reused-since';

/** For the commit whose schema reuses a name. */
export function withReuseNoted(metadata: TableMetadata): TableMetadata {
  const { properties, 'last-sequence-number': sequence, 'current-schema-id': schemaId } = metadata;
  const reuses = [properties[REUSED_SINCE] ?? [], `${sequence}:${schemaId}`].flat().join();
  return { ...metadata, properties: { ...properties, [REUSED_SINCE]: reuses } };
}

/** The names for the files that were added after each reuse, oldest first. */
export function namesAfterReuses(metadata: TableMetadata): { sequence: bigint; names: MappedNames | undefined }[] {
  const { properties } = metadata;
  if (properties[NAME_MAPPING] === undefined) return [];
  return [...(properties[REUSED_SINCE] ?? '').matchAll(/(\d+):(\d+)/g)].map(([, sequence = '', id]) => {
    const schemaId = metadata.schemas.find((schema) => schema['schema-id'] === Number(id))?.['schema-id'];
    const mapping = currentMapping(
      { ...metadata, 'current-schema-id': schemaId ?? metadata['current-schema-id'] },
      true,
    );
    return { sequence: BigInt(sequence), names: mappedNames({ [NAME_MAPPING]: mapping }) };
  });
}
