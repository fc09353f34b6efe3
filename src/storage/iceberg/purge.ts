import { rm } from 'node:fs/promises';
import { mapConcurrently } from '../../core/lists.js';
import { removeEmptyDirectories } from '../../fs/durable.js';
import { isWithin, localPath } from '../../fs/location.js';
import type { PathGuard } from '../../fs/path-guard.js';
import { readManifest, readManifestList, type ManifestFile } from './manifests.js';
import { readMetadata } from './metadata.js';

/** Every file that the table's metadata reaches, the earlier metadata files included. */
async function reachableFiles(pointer: string, guard: PathGuard): Promise<Set<string>> {
  const metadata = await readMetadata(pointer, guard);
  const files = new Set([pointer]);
  // Each metadata file logs only the latest of those before it.
  for (let log = metadata['metadata-log']; log[0] && !files.has(log[0]['metadata-file']);) {
    for (const entry of log) files.add(entry['metadata-file']);
    log = await readMetadata(log[0]['metadata-file'], guard).then(
      (oldest) => oldest['metadata-log'],
      () => [],
    );
  }
  const manifests = new Map<string, ManifestFile>();
  for (const snapshot of metadata.snapshots) {
    files.add(snapshot['manifest-list']);
    for (const manifest of await readManifestList(snapshot, guard)) manifests.set(manifest.manifest_path, manifest);
  }
  await mapConcurrently([...manifests.values()], async (manifest) => {
    files.add(manifest.manifest_path);
    for (const entry of await readManifest(manifest, [], guard)) files.add(entry.data_file.file_path);
  });
  return files;
}

/** Removes the table's own files under its location, and no others. */
export async function purge(location: string, pointer: string, guard: PathGuard): Promise<void> {
  const root = guard.replaceable(location);
  const owned = [...(await reachableFiles(pointer, guard))].filter((file) => isWithin(localPath(file), root));
  await mapConcurrently(owned, (file) => rm(guard.writable(file), { force: true }));
  await removeEmptyDirectories(root);
}
