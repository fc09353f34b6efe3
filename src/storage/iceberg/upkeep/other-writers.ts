// Skep sees neither the writes in progress nor the other tables of an overlay's catalog.
import { invalid } from '../../../core/errors.js';
import { mapConcurrently } from '../../../core/lists.js';
import { comparablePath, joinPath } from '../../../fs/location.js';
import { pointerOf } from '../entry.js';
import { isMetadataFile, readMetadata } from '../format/metadata-file.js';
import { earlierFilesOf } from '../format/metadata.js';
import type { OpenedTable } from '../pointer.js';
import { DEFAULT_AGE_MILLIS } from './orphans.js';

/** Throws unless the orphans of an overlay can be told from the files of others. */
export async function checkOtherWriters(
  opened: OpenedTable,
  olderThan = Date.now() - DEFAULT_AGE_MILLIS,
): Promise<void> {
  const { table, metadata, context, settings } = opened;
  const refuse = (reason: string) => invalid(`Cannot delete orphan files of ${table.name}: ${reason}`);
  const key = 'skep.catalog.orphans.min.age';
  if (olderThan > Date.now() - settings.millis(key))
    throw refuse(`files younger than ${settings.text(key)} may belong to another engine's write. See ${key}.`);
  const root = comparablePath(table.location);
  const own = new Set([pointerOf(table), ...earlierFilesOf(metadata)].map(comparablePath));
  const files = (await context.fileStore.walk(root)).map(({ name }) => joinPath(root, name));
  await mapConcurrently(
    files.filter((file) => isMetadataFile(file) && !own.has(file)),
    async (file) => {
      const other = await readMetadata(file, context.fileStore);
      if (other['table-uuid'] !== metadata['table-uuid'])
        throw refuse(`its directory also holds another table, of which ${file} is a part`);
    },
  );
}
