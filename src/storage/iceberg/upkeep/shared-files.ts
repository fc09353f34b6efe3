// A table of Skep's own catalog may share its files with another catalog, whose pointer Skep cannot see.
import path from 'node:path';
import { at } from '../../../core/lists.js';
import { isMissing } from '../../../fs/file-system.js';
import { comparablePath, joinPath } from '../../../fs/location.js';
import { ownsFiles } from '../../../spi/catalog.js';
import { asRegistered, isOverlay, pointerOf, PURGE, REGISTERED } from '../entry.js';
import { isMetadataFile, readMetadata } from '../format/metadata-file.js';
import type { TableMetadata } from '../format/metadata.js';
import type { OpenedTable } from '../pointer.js';
import { metadataDirectory } from '../properties.js';
import { isWrittenBy } from '../write/marks.js';
import { earlierVersions, filesOf, withLinksResolved } from './reachable.js';

/** A REST client's first metadata could be made this long before the table's entry. */
const CREATION_MILLIS = 1000;

const startOf = (metadata: TableMetadata, earlier: ReadonlyMap<string, number>) =>
  [...earlier.values()].reduce((a, b) => Math.min(a, b), metadata['last-updated-ms']);

/** Whether the table was registered and has not been given its files. Then it deletes only those that it wrote. */
export async function isBorrowed({ table, metadata, context }: OpenedTable): Promise<boolean> {
  if (isOverlay(table) || ownsFiles(table)) return false;
  if (table.properties.has(REGISTERED)) return true;
  // An entry from before the property is known by a history that is older than it. The log may lose that part.
  const start = startOf(metadata, await earlierVersions(metadata, context.fileStore));
  const isRegistered = start < table.createdAt - CREATION_MILLIS;
  if (isRegistered) await context.catalog.tryUpdate(table, asRegistered);
  return isRegistered;
}

/** What a failed or expired commit of the other catalog names may be gone. */
function noneIfMissing(error: unknown): never[] {
  if (isMissing(error) || (error instanceof Error && isMissing(error.cause))) return [];
  throw error;
}

/** The metadata files in these directories, newest first. */
async function metadataFilesIn(directories: readonly string[], { context }: OpenedTable): Promise<string[]> {
  const times = new Map<string, number>();
  for (const directory of new Set(await withLinksResolved(directories))) {
    for (const { name, modifiedMillis } of await context.fileStore.walk(directory))
      if (isMetadataFile(name)) times.set(joinPath(directory, name), modifiedMillis);
  }
  return [...times].sort(([, a], [, b]) => b - a).map(([file]) => file);
}

/** All that the versions in these directories reach, other than the table's own. */
async function filesOfOthers(
  opened: OpenedTable,
  directories: readonly string[],
  borrowed: boolean,
): Promise<string[]> {
  const { table, metadata } = opened;
  const { fileStore } = opened.context;
  // The other catalog may still point at a version in the history of a borrowed table.
  const earlier = borrowed ? undefined : await earlierVersions(metadata, fileStore);
  const start = earlier ? startOf(metadata, earlier) : -Infinity;
  const seen = new Set(earlier && (await withLinksResolved([pointerOf(table), ...earlier.keys()])));
  const files = new Set<string>();
  for (const file of await metadataFilesIn(directories, opened)) {
    if (seen.has(file) || isWrittenBy(path.basename(file), table)) continue;
    const other = await readMetadata(file, fileStore).catch((error: unknown) => {
      // Beside a table that was not registered, an unreadable one is what a crashed writer left.
      if (borrowed || table.properties.has(REGISTERED)) noneIfMissing(error);
    });
    if (!other) continue;
    const log = await withLinksResolved([...(await earlierVersions(other, fileStore)).keys()]);
    for (const each of log) seen.add(each);
    // A gap in the table's log hides that it is one of its own earlier versions.
    if (other['table-uuid'] === metadata['table-uuid'] && other['last-updated-ms'] < start) continue;
    const reached = await filesOf(other.snapshots, other, fileStore, noneIfMissing);
    for (const each of [file, ...log, ...reached]) files.add(each);
  }
  return withLinksResolved([...files]);
}

/** Those of the files that no version of another catalog reaches. Such a version lies beside the table's, or in `directories`. */
export async function unusedByOthers(
  files: readonly string[],
  opened: OpenedTable,
  directories: readonly string[] = [],
  borrowed = false,
): Promise<readonly string[]> {
  const { table, metadata } = opened;
  // An overlay's own catalog has told of every version.
  if (isOverlay(table) || files.length === 0) return files;
  const places = [metadataDirectory(metadata), path.dirname(comparablePath(pointerOf(table))), ...directories];
  const used = new Set(await filesOfOthers(opened, places, borrowed));
  if (used.size === 0) return files;
  const resolved = await withLinksResolved(files);
  return files.filter((_, i) => !used.has(at(resolved, i)));
}

/** Those of the table's spent files that no other catalog may use, and the end of a message about the rest. */
export async function unsharedAmong(
  spent: readonly string[],
  opened: OpenedTable,
  directories?: readonly string[],
): Promise<{ files: readonly string[]; note: string }> {
  const borrowed = await isBorrowed(opened);
  const own = borrowed ? spent.filter((file) => isWrittenBy(file, opened.table)) : spent;
  const files = await unusedByOthers(own, opened, directories, borrowed);
  const advice = borrowed ? `. If the table is Skep's alone, set its property ${PURGE} to TRUE` : '';
  const kept = spent.length - files.length;
  return { files, note: kept > 0 ? `, and kept ${kept} that another catalog may use${advice}` : '' };
}
