// Finds a table's outer directories from its metadata, where no commit of this server has told of them.
import { isDeepStrictEqual } from 'node:util';
import type { FileStore } from '../../../fs/file-store.js';
import { comparablePath, isWithin, pathOf } from '../../../fs/location.js';
import { PathSet } from '../../../fs/path-set.js';
import type { OuterDirectory, Table } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import type { Version } from '../catalogs/pointer.js';
import { isOverlay, pointerOf } from '../entry.js';
import { readMetadata } from '../format/metadata-file.js';
import { earlierFilesOf } from '../format/metadata.js';
import { directoriesOutside, withOuterDirectories, writePathsOf } from '../outer-directories.js';
import type { OpenedTable } from '../pointer.js';
import { filesOf } from './reachable.js';

/** Gives what adds them to the table's entry. */
async function surveyOf(
  { metadata }: Pick<Version, 'metadata'>,
  fileStore: FileStore,
): Promise<(entry: Table) => Table> {
  const written = writePathsOf(metadata);
  let others = directoriesOutside(await filesOf(metadata.snapshots, metadata, fileStore), [
    metadata.location,
    ...written,
  ]);
  // Files that an earlier `write.data.path` placed are the table's own too.
  for (const file of earlierFilesOf(metadata)) {
    if (others.length === 0) break;
    const paths = await readMetadata(file, fileStore).then(writePathsOf, () => []);
    const explains = (directory: string) => paths.some((each) => isWithin(directory, each));
    if (others.some(explains)) written.push(...paths);
    others = others.filter((directory) => !explains(directory));
  }
  return (entry) => withOuterDirectories(withOuterDirectories(entry, written, true), others, false);
}

/** For a version that a table is to be pointed at. Files that cannot be read are for a query to report. */
export const surveyIfReadable = (version: Version, fileStore: FileStore): Promise<(entry: Table) => Table> =>
  surveyOf(version, fileStore).catch(() => (entry: Table) => entry);

export async function surveyTable(table: Table, context: StorageContext): Promise<void> {
  const { catalog, fileStore } = context;
  // The entry has a copy of the properties, which serves even when no file can be read.
  const written = writePathsOf({ properties: Object.fromEntries(table.properties) });
  const update = (change: (entry: Table) => Table) =>
    catalog.tryUpdate(table, (entry) => (isDeepStrictEqual(change(entry), entry) ? undefined : change(entry)));
  await update((entry) => withOuterDirectories(entry, written, true));
  if (!isOverlay(table))
    await update(await surveyOf({ metadata: await readMetadata(pointerOf(table), fileStore) }, fileStore));
}

/** Gives up the outer directories that pass `isSpent` and in which the table names no file any more. */
export async function releaseDirectories(
  { table, metadata, context }: OpenedTable,
  isSpent: (outer: OuterDirectory) => boolean,
): Promise<void> {
  if (!table.outerDirectories?.some(isSpent)) return;
  const named = [
    ...(await filesOf(metadata.snapshots, metadata, context.fileStore)),
    ...[pointerOf(table), ...earlierFilesOf(metadata)].map(comparablePath),
  ];
  const used = await PathSet.of([...named, ...writePathsOf(metadata)]);
  const stays = (outer: OuterDirectory) => !isSpent(outer) || used.overlaps(pathOf(outer.location));
  await context.catalog.tryUpdate(table, (entry) =>
    pointerOf(entry) !== pointerOf(table) || entry.outerDirectories?.every(stays)
      ? undefined
      : { ...entry, outerDirectories: entry.outerDirectories?.filter(stays) },
  );
}
