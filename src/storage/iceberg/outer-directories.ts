// The directories outside a table's location that it has files in. Its entry lists them, so that no statement on another
// table empties one, and so that its own upkeep still knows them after `write.data.path` has changed.
import type { Catalog } from '../../catalog/catalog.js';
import { isInOuterDirectory } from '../../catalog/ownership.js';
import { comparablePath, isWithin, joinPath, locationOf, pathOf } from '../../fs/location.js';
import { PathSet } from '../../fs/path-set.js';
import { schemeNamed } from '../../fs/schemes.js';
import { isSet, type OuterDirectory, type Table } from '../../spi/catalog.js';
import type { TableMetadata } from './format/metadata.js';

/** Past this many directories, those of partitions are recorded as the one above them. */
const MAX_LISTED = 100;
const WRITE_PATH = /^write\.(data|metadata|object-storage|folder-storage)\.path$/;

/** Other engines may name file systems that Skep has none of, and so cannot harm. */
const isReachable = (location: string) =>
  location.startsWith('/') || schemeNamed(location.replace(/:.*/s, '')) !== undefined;

/** The directories that the table's properties send new files to. */
export const writePathsOf = ({ properties }: Pick<TableMetadata, 'properties'>): string[] =>
  Object.entries(properties).flatMap(([key, value]) =>
    WRITE_PATH.test(key) && isReachable(value) ? pathOf(value) : [],
  );

/** Adds those of the directories that the entry does not yet account for. */
export function withOuterDirectories(table: Table, directories: readonly string[], isOwned: boolean): Table {
  let outer = table.outerDirectories ?? [];
  for (const directory of directories.map(pathOf)) {
    // Files that a client adds below a directory of the table's own are its own.
    const accountsFor = (each: OuterDirectory) =>
      each.isOwned && !isOwned
        ? isWithin(directory, pathOf(each.location))
        : (each.isOwned || !isOwned) && isInOuterDirectory(directory, pathOf(each.location));
    if (isWithin(directory, pathOf(table.location)) || outer.some(accountsFor)) continue;
    const location = locationOf(directory);
    outer = [...outer.filter((each) => each.location !== location), { location, isOwned }];
  }
  return outer.length > 0 ? { ...table, outerDirectories: outer } : table;
}

/** The directories of those of the files that lie outside `roots`. */
export function directoriesOutside(files: Iterable<string>, roots: readonly string[]): string[] {
  const inside = new PathSet(roots.map(pathOf));
  const parents = new Set([...files].map((file) => file.slice(0, file.lastIndexOf('/'))));
  const outside = [...parents]
    .filter(isReachable)
    .map(pathOf)
    .filter((directory) => !inside.covers(directory));
  return outside.length <= MAX_LISTED
    ? outside
    : [...new Set(outside.map((each) => each.replace(/(\/[^/]+=[^/]*)+$/, '')))];
}

/** Where the table may delete files that it names. */
export const ownRootsOf = (table: Table): string[] =>
  [table, ...(table.outerDirectories ?? []).filter(({ isOwned }) => isOwned)].map(({ location }) =>
    comparablePath(location),
  );

/** A table that is declared transactional must not pass for empty over the files of Hive's, whenever they came. */
export async function checkNoAcidFiles(table: Table, metadata: TableMetadata, catalog: Catalog): Promise<void> {
  const isDeclared = isSet(table.properties, 'transactional') && !table.properties.has('MIGRATED_TO_ICEBERG');
  if (!isDeclared || metadata.snapshots.length > 0) return;
  const usual = ['data', 'metadata'].map((name) => joinPath(pathOf(metadata.location), name));
  await catalog.foreignTables.checkTransactional(metadata.location, [...usual, ...writePathsOf(metadata)]);
}

/** Throws unless the table may write to the directories that `next` has and `base` has not. */
export async function checkNewDirectories(
  table: Table,
  next: TableMetadata,
  base: TableMetadata | undefined,
  catalog: Catalog,
): Promise<void> {
  const { ownership, foreignTables } = catalog;
  if (next.location !== base?.location) {
    await ownership.checkTrackable(table, next.location);
    await checkNoAcidFiles(table, next, catalog);
    await foreignTables.checkLocation(next.location, 'iceberg');
  }
  const known = base ? writePathsOf(base) : [];
  for (const directory of writePathsOf(next))
    if (!known.includes(directory)) await ownership.checkOuter(table, directory);
}
