// A table of Skep's own catalog may share its files with another catalog, whose pointer Skep cannot see.
import path from 'node:path';
import { at } from '../../../core/lists.js';
import { isMissing } from '../../../fs/file-system.js';
import { comparablePath, joinPath } from '../../../fs/location.js';
import { ownsFiles, type Table } from '../../../spi/catalog.js';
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
export async function isOwnedElsewhere({ table, metadata, context }: OpenedTable): Promise<boolean> {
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

/** The metadata files beside the table's, and at any depth in `trees`. The highest version comes first. */
async function metadataFilesNear(
  { table, metadata, context }: OpenedTable,
  trees: readonly string[],
): Promise<string[]> {
  const { fileStore } = context;
  const files = new Set<string>();
  const add = (directory: string, entries: readonly { name: string }[]) => {
    for (const { name } of entries) if (isMetadataFile(name)) files.add(joinPath(directory, name));
  };
  const beside = [metadataDirectory(metadata), path.dirname(comparablePath(pointerOf(table)))];
  for (const directory of new Set(await withLinksResolved(beside))) add(directory, await fileStore.list(directory));
  for (const directory of await withLinksResolved(trees)) add(directory, await fileStore.walk(directory));
  const numbered = [...files].map((file) => ({ file, number: parseInt(path.basename(file).replace(/^v/, '')) || 0 }));
  return numbered.sort((a, b) => b.number - a.number).map(({ file }) => file);
}

/** Skep 0.1 put its mark on manifest lists but not on metadata files. It gave a snapshot the time of its commit. */
const isCommitOf = (table: Table, version: TableMetadata) =>
  version.snapshots.some(
    (snapshot) =>
      snapshot['timestamp-ms'] === version['last-updated-ms'] && isWrittenBy(snapshot['manifest-list'], table),
  );

/** All that the versions near the table reach, other than its own. Of a line of versions only the last is read. */
async function filesOfOthers(
  opened: OpenedTable,
  trees: readonly string[],
  ownedElsewhere: boolean,
): Promise<string[]> {
  const { table, metadata } = opened;
  const { fileStore } = opened.context;
  const unmarked = (await metadataFilesNear(opened, trees)).filter((file) => !isWrittenBy(path.basename(file), table));
  if (unmarked.length === 0) return [];
  // The other catalog may still point at a version in the history of a table that it owns.
  const earlier = ownedElsewhere ? undefined : await earlierVersions(metadata, fileStore);
  const start = earlier ? startOf(metadata, earlier) : -Infinity;
  const seen = new Set(earlier && (await withLinksResolved([pointerOf(table), ...earlier.keys()])));
  const files = new Set<string>();
  for (const file of unmarked) {
    if (seen.has(file)) continue;
    const other = await readMetadata(file, fileStore).catch((error: unknown) => {
      // Beside a table that was not registered, an unreadable one is what a crashed writer left.
      if (ownedElsewhere || table.properties.has(REGISTERED)) noneIfMissing(error);
    });
    if (!other || isCommitOf(table, other)) continue;
    const log = await withLinksResolved([...(await earlierVersions(other, fileStore)).keys()]);
    for (const each of log) seen.add(each);
    // A gap in the table's log hides that it is one of its own earlier versions.
    if (other['table-uuid'] === metadata['table-uuid'] && other['last-updated-ms'] < start) continue;
    const reached = await filesOf(other.snapshots, other, fileStore, noneIfMissing);
    for (const each of [file, ...log, ...reached]) files.add(each);
  }
  return withLinksResolved([...files]);
}

/** Those of the files that no version of another catalog reaches. Such a version lies beside the table's, or in `trees`. */
export async function unusedByOthers(
  files: readonly string[],
  opened: OpenedTable,
  trees: readonly string[] = [],
  ownedElsewhere = false,
): Promise<readonly string[]> {
  // An overlay's own catalog has told of every version.
  if (isOverlay(opened.table) || files.length === 0) return files;
  const used = new Set(await filesOfOthers(opened, trees, ownedElsewhere));
  if (used.size === 0) return files;
  const resolved = await withLinksResolved(files);
  return files.filter((_, i) => !used.has(at(resolved, i)));
}

/** Those of the table's spent files that no other catalog may use, and the end of a message about the rest. */
export async function unsharedAmong(
  spent: readonly string[],
  opened: OpenedTable,
  trees?: readonly string[],
): Promise<{ files: readonly string[]; note: string }> {
  const ownedElsewhere = await isOwnedElsewhere(opened);
  const own = ownedElsewhere ? spent.filter((file) => isWrittenBy(file, opened.table)) : spent;
  const files = await unusedByOthers(own, opened, trees, ownedElsewhere);
  const advice = ownedElsewhere ? `. If the table is Skep's alone, set its property ${PURGE} to TRUE` : '';
  const kept = spent.length - files.length;
  return { files, note: kept > 0 ? `, and kept ${kept} that another catalog may use${advice}` : '' };
}
