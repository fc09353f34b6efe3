// Keeps the properties that name columns in step with the schema, whichever statement or client changes it.
import { respelledProperties } from './column-properties.js';
import type { TableMetadata } from './format/metadata.js';
import { currentMapping, NAME_MAPPING, withMapping } from './format/name-mapping.js';
import { withReuseNoted } from './format/reused-names.js';
import type { OpenedTable } from './pointer.js';
import { filesOf } from './upkeep/reachable.js';
import { isWrittenBy } from './write/marks.js';

/** What the commit itself does to a property stands: Java's clients rename these keys themselves. */
function withColumnKeys(base: TableMetadata, next: TableMetadata): TableMetadata {
  const isRemoved = (key: string) => Object.hasOwn(base.properties, key) && !Object.hasOwn(next.properties, key);
  const followed = Object.entries(respelledProperties(base, next)).filter(([key]) => !isRemoved(key));
  const set = Object.entries(next.properties).filter(([key, value]) => base.properties[key] !== value);
  return { ...next, properties: Object.fromEntries([...followed, ...set]) };
}

async function withNewNames(next: TableMetadata, { table, metadata, context }: OpenedTable): Promise<TableMetadata> {
  if (next.properties[NAME_MAPPING] === undefined) return next;
  const [kept, reassigned] = [currentMapping(next), currentMapping(next, true)];
  if (kept === reassigned) return withMapping(next, kept);
  // Only the files that Skep wrote are known to have ids.
  const files = await filesOf(metadata.snapshots, metadata, context.fileStore);
  const haveIds = [...files].every((file) => isWrittenBy(file, table));
  return haveIds ? withMapping(next, reassigned) : withReuseNoted(withMapping(next, kept));
}

export async function withPropertiesFollowingSchema(base: OpenedTable, next: TableMetadata): Promise<TableMetadata> {
  if (next['current-schema-id'] === base.metadata['current-schema-id']) return next;
  return withNewNames(withColumnKeys(base.metadata, next), base);
}
