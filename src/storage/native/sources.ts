// The files that hold the rows of a table or partition: those in its directory, those that its location matches as a
// pattern, or those that the manifests there list.
import path from 'node:path';
import { executionError, invalid } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { hasManifests } from '../../formats/hive-formats.js';
import { expandPattern, isHidden, isPattern } from '../../fs/globs.js';
import { ancestorsOf, joinPath, locationOf, pathOf } from '../../fs/location.js';
import { ownsFiles, type Table } from '../../spi/catalog.js';
import { storageOf, type TableOrPartition } from '../../spi/native-tables.js';
import type { Split } from '../../spi/scan.js';
import type { Listing } from './snapshot.js';
import type { NativeStore } from './store.js';

export type SourceFile = Pick<Split, 'path' | 'location' | 'bytes' | 'version' | 'isBorrowed'>;

type ListDirectory = (directory: string) => Promise<Listing>;

const MAX_MANIFEST_BYTES = 64 << 20;

/** The paths that a location matches, or undefined when it stands only for itself. */
async function expanded(location: string, store: NativeStore): Promise<string[] | undefined> {
  const given = pathOf(location);
  if (!isPattern(given)) return undefined;
  // An allowed path is never a pattern, whatever is in its name.
  const root = ancestorsOf(given).findLast((each) => store.guard.allows('readable', each)) ?? given;
  if (!isPattern(given.slice(root.length))) return undefined;
  // A star matches itself and a bracket does not, so a directory with brackets in its name would lose its own files.
  if (/[[{\\]/.test(given.slice(root.length)) && (await store.dataFiles(given)).length > 0) return undefined;
  const matches = await expandPattern(given, store.fileStore, root);
  return matches.some((match) => match !== given) ? matches : undefined;
}

/** What the location of a table or of its partition matches. A table that owns its files has plain directories. */
export const matchesOf = async (table: Table, location: string, store: NativeStore): Promise<string[] | undefined> =>
  ownsFiles(table) ? undefined : expanded(location, store);

/** Rows that are written under a pattern's own name would hide those that it matches, or fail to replace them. */
export async function refusePattern(table: Table, location: string, store: NativeStore): Promise<void> {
  if (await matchesOf(table, location, store))
    throw invalid(`The location ${location} is a pattern, through which files can only be read`);
}

async function filesIn(directory: string, list: ListDirectory): Promise<SourceFile[]> {
  const { link, files } = await list(directory);
  return files.map(({ name, ...file }) => ({
    path: joinPath(link, name),
    location: locationOf(joinPath(directory, name)),
    ...file,
  }));
}

async function borrowedFiles(entries: readonly string[], list: ListDirectory, store: NativeStore) {
  const lists = await mapConcurrently(entries, async (entry): Promise<SourceFile[]> => {
    if ((await store.fileStore.kindOf(entry)) === 'directory') return filesIn(entry, list);
    const { bytes, version } = await store.fileStore.existing(entry);
    const isRead = bytes > 0 && !isHidden(path.basename(entry)) && (await store.withoutHidden([entry])).length > 0;
    return isRead ? [{ path: entry, location: locationOf(entry), bytes, version }] : [];
  });
  return lists.flat().map((file) => ({ ...file, isBorrowed: true }));
}

/** Each line of a manifest is a file, a directory or a pattern. */
async function listedIn(manifest: SourceFile, store: NativeStore): Promise<string[]> {
  const { fileStore, guard } = store;
  if (manifest.bytes > MAX_MANIFEST_BYTES)
    throw executionError(`${manifest.location} is too large for a manifest, which has at most 64 MB of paths`);
  const lines =
    (await fileStore.read(manifest.location))
      .toString()
      .replace(/^\uFEFF/, '')
      .match(/[^\r\n]+/g) ?? [];
  const lists = await mapConcurrently(lines, async (line) => {
    const entry = guard.readable(line);
    const matches = (await fileStore.kindOf(entry)) === 'file' ? [entry] : await expanded(entry, store);
    if (matches ?? (await fileStore.kindOf(entry))) return matches ?? [entry];
    throw executionError(`The manifest ${manifest.location} lists ${line.slice(0, 500)}, which does not exist`);
  });
  return lists.flat();
}

/** `list` gives the files of one directory; by default, as they are now. */
export async function sourceFiles(
  table: Table,
  part: TableOrPartition,
  store: NativeStore,
  list: ListDirectory = async (directory) => ({ link: directory, files: await store.dataFiles(directory) }),
): Promise<SourceFile[]> {
  const matches = await matchesOf(table, part.location, store);
  const files = await (matches ? borrowedFiles(matches, list, store) : filesIn(pathOf(part.location), list));
  if (matches) await store.catalog.foreignTables.checkFiles(files.map(({ location }) => pathOf(location)));
  if (files.length === 0 && ownsFiles(table) && (await expanded(part.location, store)))
    throw invalid(
      `The location ${part.location} is a pattern, which only an external table that does not purge can have`,
    );
  if (!hasManifests(storageOf(part))) return files;
  const listed = await mapConcurrently(files, (manifest) => listedIn(manifest, store), 1);
  return borrowedFiles(listed.flat(), list, store);
}
