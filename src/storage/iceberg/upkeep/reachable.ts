// Which files a table's metadata reaches, and which of those are the table's to delete.
import { realpath } from 'node:fs/promises';
import { mapConcurrently } from '../../../core/lists.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import type { FileStore } from '../../../fs/file-store.js';
import { unlessMissing } from '../../../fs/file-system.js';
import { comparablePath } from '../../../fs/location.js';
import { PathSet } from '../../../fs/path-set.js';
import { supports } from '../../../fs/schemes.js';
import type { LocationUse } from '../../../spi/metastore.js';
import { overlaySame } from '../entry.js';
import { readManifestList } from '../format/manifest-lists.js';
import { isLive, readManifest, type ManifestFile } from '../format/manifests.js';
import { readMetadata } from '../format/metadata-file.js';
import type { Snapshot, TableMetadata } from '../format/metadata.js';
import { ownRootsOf, writePathsOf } from '../outer-directories.js';
import type { OpenedTable } from '../pointer.js';
import { flagProperty } from '../properties.js';

/** One file may be spelled in several ways, so paths are compared with their links resolved. */
export function withLinksResolved(locations: readonly string[]): Promise<string[]> {
  const resolve = async (file: string) => (supports(file, 'links') ? unlessMissing(realpath(file), file) : file);
  return mapConcurrently(locations.map(comparablePath), resolve);
}

/** The comparable paths of the lists, manifests and live files of these snapshots, and of their statistics. */
export async function filesOf(
  snapshots: readonly Snapshot[],
  metadata: TableMetadata,
  fileStore: FileStore,
  onUnreadable?: (error: unknown) => never[],
): Promise<Set<string>> {
  const files = new Set<string>();
  const manifests = new Map<string, ManifestFile>();
  await mapConcurrently(snapshots, async (snapshot) => {
    for (const manifest of await readManifestList(snapshot, fileStore).catch(onUnreadable))
      manifests.set(manifest.manifest_path, manifest);
    files.add(comparablePath(snapshot['manifest-list']));
  });
  await mapConcurrently([...manifests.values()], async (manifest) => {
    files.add(comparablePath(manifest.manifest_path));
    for (const entry of await readManifest(manifest, [], fileStore).catch(onUnreadable))
      if (isLive(entry)) files.add(comparablePath(entry.data_file.file_path));
  });
  const ids = new Set(snapshots.map((snapshot) => snapshot['snapshot-id']));
  for (const file of [...(metadata.statistics ?? []), ...(metadata['partition-statistics'] ?? [])]) {
    if (ids.has(file['snapshot-id'])) files.add(comparablePath(file['statistics-path']));
  }
  return files;
}

/** The times of the earlier metadata files, by comparable path. Each file logs only the latest of those before it. */
export async function earlierVersions(metadata: TableMetadata, fileStore: FileStore): Promise<Map<string, number>> {
  const times = new Map<string, number>();
  for (let log = metadata['metadata-log']; log[0] && !times.has(comparablePath(log[0]['metadata-file']));) {
    for (const entry of log) times.set(comparablePath(entry['metadata-file']), entry['timestamp-ms']);
    log = await readMetadata(log[0]['metadata-file'], fileStore).then(
      (oldest) => oldest['metadata-log'],
      () => [],
    );
  }
  return times;
}

/** Why none of the table's files may be deleted, if that is so. */
export async function reasonToKeepFiles({
  table,
  metadata,
  context: { catalog },
}: OpenedTable): Promise<string | undefined> {
  if (!flagProperty(metadata.properties, 'gc.enabled', true)) return 'its property gc.enabled is false';
  const isTwin = ({ table: other }: LocationUse) =>
    other.id !== table.id && !overlaySame(table, other) && other.properties.get('uuid') === metadata['table-uuid'];
  const twin = await catalog.ownership.findUse(table.location, isTwin);
  return twin && `the table ${twin.table.name} has the same files`;
}

/** Those of the files that lie in the table's own directories, and that no other table reads. */
export async function deletableAmong(
  files: Iterable<string>,
  { table, metadata, context }: OpenedTable,
): Promise<string[]> {
  const roots = new PathSet([...ownRootsOf(table), ...writePathsOf(metadata)]);
  return context.catalog.ownership.deletableAmong(table, await new Pacer().filter(files, (file) => roots.covers(file)));
}

/** Runs `work` while no other table can begin to use the table's directories. */
export const withDirectoriesLocked = <T>({ table, context }: OpenedTable, work: () => Promise<T>): Promise<T> =>
  context.catalog.pathLocks.run(ownRootsOf(table), work);
