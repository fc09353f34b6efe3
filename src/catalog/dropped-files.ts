// Remembers the directories in which a drop has left files, so that nothing new takes them for its own.
import { chunksOf, mapConcurrently } from '../core/lists.js';
import type { FileStore } from '../fs/file-store.js';
import { comparablePath, joinPath, locationOf, pathOf, rebased } from '../fs/location.js';
import { supports } from '../fs/schemes.js';
import type { Tombstone, Tombstones } from '../spi/server-state.js';
import { unlessDiskIsFull } from './intent-log.js';

/** How many files of a directory a tombstone names. */
const WITNESSES = 8;
const TOMBSTONES_AT_ONCE = 500;

const keyOf = (location: string) => locationOf(comparablePath(location));

/** The names of up to `limit` files below a directory, those that are nearest first. */
export async function someFilesIn(location: string, limit: number, fileStore: FileStore): Promise<string[]> {
  const entries = await fileStore.list(location);
  const names = entries
    .filter(({ isDirectory }) => !isDirectory)
    .slice(0, limit)
    .map(({ name }) => name);
  for (const { name, isDirectory } of entries) {
    if (names.length === limit) break;
    const inner = isDirectory
      ? await someFilesIn(joinPath(pathOf(location), name), limit - names.length, fileStore)
      : [];
    names.push(...inner.map((each) => `${name}/${each}`));
  }
  return names;
}

export class DroppedFiles {
  constructor(
    private readonly tombstones: Tombstones,
    private readonly fileStore: FileStore,
  ) {}

  /** Call before a table or partition gives up directories whose files may stay. A full disk does not stop that. */
  async record(locations: readonly string[], { isDeleted }: Pick<Tombstone, 'isDeleted'>): Promise<void> {
    for (const chunk of chunksOf(locations, TOMBSTONES_AT_ONCE)) {
      const found = await mapConcurrently(chunk, async (location) => ({
        location: keyOf(location),
        isDeleted: isDeleted || (await this.areDeletedAt(location)),
        files: await this.witnessesIn(location),
      }));
      unlessDiskIsFull(() => {
        for (const { location, files } of found)
          if (files.length === 0 && this.tombstones.at(location)) this.tombstones.remove(location);
        const filled = found.filter(({ files }) => files.length > 0);
        if (filled.length > 0) this.tombstones.put(filled);
      });
    }
  }

  /** Call before a directory is moved. A file system that cannot rename gives its files new times. */
  follow(from: string, to: string): void {
    const moved = this.tombstones.below(keyOf(from)).map(({ location, isDeleted, files }) => ({
      location: keyOf(rebased(pathOf(location), from, to)),
      isDeleted,
      files: supports(to, 'atomic-rename') ? files : files.map(({ name, bytes }) => ({ name, bytes })),
    }));
    if (moved.length > 0) this.tombstones.put(moved);
  }

  /** Whether the directory, or one below it, still has files that a drop left. */
  async areIn(location: string): Promise<boolean> {
    const own = this.tombstones.at(keyOf(location));
    for (const tombstone of [...(own ? [own] : []), ...this.tombstones.below(keyOf(location))])
      if (await this.holds(tombstone)) return true;
    return false;
  }

  /** Whether the directory still has files whose rows were meant to be deleted. */
  async areDeletedAt(location: string): Promise<boolean> {
    const tombstone = this.tombstones.at(keyOf(location));
    return tombstone?.isDeleted === true && this.holds(tombstone);
  }

  /** It forgets a tombstone whose files have gone or been replaced. */
  private async holds({ location, files }: Tombstone): Promise<boolean> {
    for (const { name, bytes, modifiedMillis } of files) {
      const status = await this.fileStore.stat(joinPath(pathOf(location), name));
      if (status?.bytes === bytes && (modifiedMillis ?? status.modifiedMillis) === status.modifiedMillis) return true;
    }
    unlessDiskIsFull(() => this.tombstones.remove(location));
    return false;
  }

  /** A directory that cannot be read is no reason to keep a table, and no new table could read it either. */
  private async witnessesIn(location: string): Promise<Tombstone['files']> {
    const witness = async (name: string) => {
      const status = await this.fileStore.stat(joinPath(pathOf(location), name));
      return status ? [{ name, bytes: status.bytes, modifiedMillis: status.modifiedMillis }] : [];
    };
    return someFilesIn(location, WITNESSES, this.fileStore)
      .then((names) => mapConcurrently(names, witness))
      .then(
        (lists) => lists.flat(),
        () => [],
      );
  }
}
