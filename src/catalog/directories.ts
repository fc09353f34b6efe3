// Chooses the directories of new tables and partitions. Each gets Hive's usual one, unless that would give it the files
// of something else.
import path from 'node:path';
import { invalid } from '../core/errors.js';
import { collect, findIn } from '../core/lists.js';
import { escapePathName } from '../core/names.js';
import type { FileStore } from '../fs/file-store.js';
import { joinPath, locationOf, parentOf, pathOf } from '../fs/location.js';
import { ownsFiles, type Database, type Table } from '../spi/catalog.js';
import type { LocationUse } from '../spi/metastore.js';
import { someFilesIn, type DroppedFiles } from './dropped-files.js';
import type { Ownership } from './ownership.js';

const MAX_NAME_BYTES = 250;
/** Characters of a table's name that leave room for its id in a directory's name. */
const KEPT_CHARACTERS = 50;
/** What shows a directory to be that of a Hudi or Iceberg table. */
const METADATA_DIRECTORIES = ['.hoodie', 'metadata'];

/** The directory name of a database or table. A dot would make its name ambiguous, here and in SQL. */
export function directoryName(name: string): string {
  if (/[.\p{Cc}]/u.test(name) || Buffer.byteLength(escapePathName(name)) > MAX_NAME_BYTES)
    throw invalid(`Invalid name: [${name}]`);
  return escapePathName(name);
}

/** Where Hive puts a table whose statement gives no LOCATION. */
export const usualLocation = ({ location, managedLocation }: Database, name: string, isExternal: boolean): string =>
  `${(isExternal ? undefined : managedLocation) ?? location}/${directoryName(name)}`;

/** What a new table does with files that it finds in its usual directory. */
export type Adoption =
  | 'none'
  /** As in Hive, it takes those that someone has put there for it, but not those of a dropped table. */
  | 'loose-files'
  /** It is declared over a table of its own format, which was not dropped here. */
  | 'own-format'
  /** Its statement gives no columns, so it can only mean what is there. */
  | 'anything';

export class Directories {
  constructor(
    private readonly ownership: Ownership,
    private readonly droppedFiles: DroppedFiles,
    private readonly fileStore: FileStore,
  ) {}

  /** The usual location of a table, which it has, or else one beside it. */
  async forTable({ id, location }: Pick<Table, 'id' | 'location'>, adoption: Adoption): Promise<string> {
    // A table around the directory would read the new one's rows, and passes over a name that begins with `_`.
    const wouldRead = (use: LocationUse) =>
      use.table.storage !== undefined && (adoption !== 'loose-files' || ownsFiles(use.table));
    const isEnclosed =
      adoption !== 'anything' && (await findIn(this.ownership.usesOf(location, ['around']), wouldRead));
    if (!isEnclosed && (await this.isFree(location, adoption))) return location;
    const name = [...path.basename(location)].slice(0, KEPT_CHARACTERS).join('');
    return locationOf(joinPath(parentOf(pathOf(location)), `${isEnclosed ? '_' : ''}${name}-${id}`));
  }

  /** Whether no table uses the location, and its files, if any, are such as a new table may adopt. */
  async isFree(location: string, adoption: Adoption): Promise<boolean> {
    // The original of a copy may have made a table there since, or may yet.
    if (this.fileStore.guard.isSharedWithOriginal(location) && adoption !== 'anything') return false;
    if (await findIn(this.ownership.usesOf(location, ['same', 'inside']))) return false;
    if (adoption === 'anything') return true;
    if (await this.droppedFiles.areIn(location)) return false;
    if (adoption === 'own-format') return true;
    const looked = adoption === 'none' ? [location] : METADATA_DIRECTORIES.map((name) => `${location}/${name}`);
    for (const directory of looked) if (await this.holdsFiles(directory)) return false;
    return true;
  }

  /**
   * Listings and MSCK pass over `_1`, so a directory below it is the partition's alone. ADD PARTITION `attaches` the files
   * that another native table has put in the usual one.
   */
  async forPartition(table: Table, name: string, { attaches = false } = {}): Promise<string> {
    for (let attempt = 0; ; attempt++) {
      const location = `${table.location}/${attempt === 0 ? '' : `_${attempt}/`}${name}`;
      const uses = await collect(this.ownership.usesOf(location, ['same', 'inside']));
      if (uses.some((use) => (use.table.id === table.id ? use.partition !== name : !use.table.storage))) continue;
      const others = attaches || !ownsFiles(table) ? [] : uses.filter((use) => use.table.id !== table.id);
      if (others.some((use) => ownsFiles(use.table)) || (await this.droppedFiles.areDeletedAt(location))) continue;
      if ((attempt === 0 && others.length === 0) || !(await this.holdsFiles(location))) return location;
    }
  }

  /** Removes a directory that has been given up, as far as it holds no files, unless another table has a place in it. */
  async removeIfEmpty(location: string, leaver?: Table): Promise<void> {
    if (!this.fileStore.guard.allows('replaceable', location)) return;
    const isOthers = (use: LocationUse) => use.table.id !== leaver?.id;
    if (!(await findIn(this.ownership.usesOf(location, ['same', 'inside']), isOthers)))
      await this.fileStore.removeEmptyDirectories(location);
  }

  private async holdsFiles(location: string): Promise<boolean> {
    return (await someFilesIn(location, 1, this.fileStore)).length > 0;
  }
}
