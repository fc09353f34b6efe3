// Holds the locations that a REST client names to the allowed paths.
import { mapConcurrently } from '../../../core/lists.js';
import type { FileStore } from '../../../fs/file-store.js';
import { readManifestList } from '../format/manifest-lists.js';
import { readManifest, Status } from '../format/manifests.js';
import type { Snapshot, TableMetadata } from '../format/metadata.js';
import { directoriesOutside } from '../outer-directories.js';
import { asBadRequest, badRequest } from './errors.js';

const DIRECTORY_PROPERTIES = ['data', 'metadata', 'object-storage', 'folder-storage'].map((of) => `write.${of}.path`);

const statisticsOf = (metadata: TableMetadata | undefined) =>
  [...(metadata?.statistics ?? []), ...(metadata?.['partition-statistics'] ?? [])].map((it) => it['statistics-path']);

/** Each engine has its own working directory. */
export function absolute(location: string): string {
  if (/^(\/|[a-z][a-z\d+.-]*:\/)/i.test(location)) return location;
  throw badRequest(`The location '${location}' is not absolute`);
}

/** Orphan removal holds the lock of commits, so a file that is there now is not lost to it. */
async function checkNewFiles(snapshot: Snapshot, fileStore: FileStore): Promise<string[]> {
  const files = [[absolute(snapshot['manifest-list'])]];
  for (const manifest of await readManifestList(snapshot, fileStore)) {
    fileStore.guard.readable(absolute(manifest.manifest_path));
    if (manifest.added_snapshot_id !== snapshot['snapshot-id']) continue;
    const added = (await readManifest(manifest, [], fileStore)).filter(({ status }) => status === Status.added);
    await mapConcurrently(added, async ({ data_file: { file_path: file } }) => {
      if (!(await fileStore.stat(absolute(file)))) throw badRequest(`The snapshot adds ${file}, which does not exist`);
    });
    files.push(added.map(({ data_file }) => data_file.file_path));
  }
  return files.flat();
}

/** Checks what `next` has and `base` has not. Gives the directories outside the table that it adds files in. */
export async function checkLocations(
  next: TableMetadata,
  base: TableMetadata | undefined,
  fileStore: FileStore,
): Promise<string[]> {
  const { guard } = fileStore;
  if (next.location !== base?.location) guard.replaceable(absolute(next.location));
  for (const key of DIRECTORY_PROPERTIES) {
    const directory = next.properties[key];
    if (directory !== undefined && directory !== base?.properties[key]) guard.replaceable(absolute(directory));
  }
  const known = new Set<unknown>([...statisticsOf(base), ...(base?.snapshots ?? [])]);
  for (const file of statisticsOf(next)) if (!known.has(file)) guard.readable(absolute(file));
  const added: string[][] = [];
  for (const snapshot of next.snapshots)
    if (!known.has(snapshot)) added.push(await checkNewFiles(snapshot, fileStore).catch(asBadRequest));
  return directoriesOutside(added.flat(), [next.location]);
}
