// Chooses the directories of new tables and partitions. Each gets Hive's usual one, unless that would give it the files
// of something else.
import path from 'node:path';
import { invalid } from '../core/errors.js';
import { chunksOf, findIn } from '../core/lists.js';
import { escapePathName } from '../core/names.js';
import { Pacer } from '../core/runtime/pacer.js';
import type { FileStore } from '../fs/file-store.js';
import { comparablePath, joinPath, locationOf, parentOf, pathOf, rebased } from '../fs/location.js';
import { ownsFiles, type Database, type Table } from '../spi/catalog.js';
import type { LocationUse } from '../spi/metastore.js';
import type { Tombstones } from '../spi/server-state.js';
import { unlessDiskIsFull } from './intent-log.js';
import type { Ownership } from './ownership.js';

const MAX_NAME_BYTES = 250;
/** Characters of a table's name that leave room for its id in a directory's name. */
const KEPT_CHARACTERS = 50;
const TOMBSTONES_AT_ONCE = 1000;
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
    private readonly tombstones: Tombstones,
    private readonly fileStore: FileStore,
  ) {}

  /** The usual location of a table, which it has, or else one beside it. */
  async forTable({ id, location }: Pick<Table, 'id' | 'location'>, adoption: Adoption): Promise<string> {
    if (await this.isFree(location, adoption)) return location;
    const name = [...path.basename(location)].slice(0, KEPT_CHARACTERS).join('');
    return locationOf(joinPath(parentOf(pathOf(location)), `${name}-${id}`));
  }

  /** Whether no table uses the location, and its files, if any, are such as a new table may adopt. */
  async isFree(location: string, adoption: Adoption): Promise<boolean> {
    if (this.fileStore.guard.isForeign(location) && adoption !== 'anything') return false;
    if (await findIn(this.ownership.usesOf(location, ['same', 'inside']))) return false;
    if (adoption === 'anything') return true;
    if (await this.holdsDroppedFiles(location)) return false;
    if (adoption === 'own-format') return true;
    const looked = adoption === 'none' ? [location] : METADATA_DIRECTORIES.map((name) => `${location}/${name}`);
    for (const directory of looked) if (await this.holdsFiles(directory)) return false;
    return true;
  }

  /** Listings and MSCK pass over `_1`, so a directory below it is the partition's alone. */
  async forPartition(table: Table, name: string): Promise<string> {
    const isRival = (use: LocationUse) => (use.table.id === table.id ? use.partition !== name : !use.table.storage);
    for (let attempt = 0; ; attempt++) {
      const location = `${table.location}/${attempt === 0 ? '' : `_${attempt}/`}${name}`;
      if (await findIn(this.ownership.usesOf(location, ['same', 'inside']), isRival)) continue;
      // As in Hive, an external table finds the files of a partition again that it had dropped.
      const isOccupied =
        attempt === 0 ? ownsFiles(table) && (await this.holdsDroppedFiles(location)) : await this.holdsFiles(location);
      if (!isOccupied) return location;
    }
  }

  /** Removes a directory that has been given up, as far as it holds no files, unless another table has a place in it. */
  async removeIfEmpty(location: string, leaver?: Table): Promise<void> {
    if (!this.fileStore.guard.allows('replaceable', location)) return;
    const isOthers = (use: LocationUse) => use.table.id !== leaver?.id;
    if (!(await findIn(this.ownership.usesOf(location, ['same', 'inside']), isOthers)))
      await this.fileStore.removeEmptyDirectories(location);
  }

  /** Call before a table or partition gives up a directory whose files may stay. */
  async vacate(locations: readonly string[]): Promise<void> {
    const pacer = new Pacer();
    for (const chunk of chunksOf(locations, TOMBSTONES_AT_ONCE)) {
      this.tombstones.add(chunk.map(tombstoneOf));
      await pacer.pause();
    }
  }

  /** Call once none of the files that were left in a directory is there any more. */
  reclaim(location: string): void {
    if (this.tombstones.has(tombstoneOf(location)))
      unlessDiskIsFull(() => this.tombstones.remove(tombstoneOf(location)));
  }

  /** Call before a directory is moved. */
  carryTombstones(from: string, to: string): Promise<void> {
    return this.vacate(this.tombstones.below(tombstoneOf(from)).map((location) => rebased(pathOf(location), from, to)));
  }

  /** It forgets a vacated directory that turns out to be empty. */
  async holdsDroppedFiles(location: string): Promise<boolean> {
    if (!this.tombstones.has(tombstoneOf(location))) return false;
    if (await this.holdsFiles(location)) return true;
    this.reclaim(location);
    return false;
  }

  private async holdsFiles(location: string): Promise<boolean> {
    for (const { name, isDirectory } of await this.fileStore.list(location))
      if (!isDirectory || (await this.holdsFiles(joinPath(pathOf(location), name)))) return true;
    return false;
  }
}

const tombstoneOf = (location: string) => locationOf(comparablePath(location));
