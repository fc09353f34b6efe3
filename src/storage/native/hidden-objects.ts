// S3 cannot rename, so objects come and go where they belong, and the intent log says which of them are no part of
// a table: before a commit the new ones, and after it those that it replaced. Listings leave them out.
import { mapConcurrently } from '../../core/lists.js';
import type { FileStore } from '../../fs/file-store.js';
import type { ListedFile } from '../../fs/file-system.js';
import { canonical, isWithin } from '../../fs/location.js';
import type { LateUploads } from './late-uploads.js';

export interface HiddenObject {
  readonly path: string;
  /** Another version under the name is someone else's. Absent for a name that only this server knows. */
  readonly version?: string | undefined;
  /** Set for an upload of this server. */
  readonly writeId?: string;
}

/** What is to be deleted from S3, whatever the outcome of a transaction. */
export interface Leftovers {
  readonly objects?: readonly HiddenObject[];
  /** Directories whose markers go, as far as they are empty. */
  readonly emptied?: readonly string[];
}

const covers = ({ version }: HiddenObject, found: string | undefined) => version === undefined || version === found;

type ByPath = Map<string, readonly HiddenObject[]>;

function addAll(index: ByPath, objects: readonly HiddenObject[]): void {
  for (const object of objects)
    index.set(canonical(object.path), [...(index.get(canonical(object.path)) ?? []), object]);
}

export class HiddenObjects {
  private readonly hidden: ByPath = new Map();
  /** For each listing under way, what has been deleted since it began. It may have seen those. */
  private readonly listings = new Set<ByPath>();

  constructor(
    private readonly fileStore: FileStore,
    readonly late: LateUploads,
  ) {}

  hide(objects: readonly HiddenObject[]): void {
    addAll(this.hidden, objects);
  }

  reveal(objects: readonly HiddenObject[]): void {
    for (const object of objects) {
      const rest = this.hidden.get(canonical(object.path))?.filter((other) => other !== object) ?? [];
      if (rest.length > 0) this.hidden.set(canonical(object.path), rest);
      else this.hidden.delete(canonical(object.path));
    }
  }

  has({ path, version }: HiddenObject, index = this.hidden): boolean {
    return index.get(canonical(path))?.some((object) => covers(object, version)) === true;
  }

  /** For a file that was found without `listVisible`. */
  async hides(path: string): Promise<boolean> {
    const isHidden = this.hidden.has(canonical(path)) && this.has({ path, ...(await this.fileStore.stat(path)) });
    return isHidden || this.isLate(path);
  }

  hasAnyIn(directory: string): boolean {
    return [...this.hidden.keys()].some((path) => isWithin(path, directory));
  }

  /** The other objects in a directory, at any depth. */
  async listVisible(directory: string): Promise<ListedFile[]> {
    const deleted: ByPath = new Map();
    this.listings.add(deleted);
    try {
      const files = await this.fileStore.walk(directory);
      const watched = files.map(({ name }) => `${directory}/${name}`).filter((path) => this.late.has(path));
      const late = new Set(await mapConcurrently(watched, async (path) => (await this.isLate(path)) && path));
      return files.filter(({ name, version }) => {
        const object = { path: `${directory}/${name}`, version };
        return !this.has(object) && !this.has(object, deleted) && !late.has(object.path);
      });
    } finally {
      this.listings.delete(deleted);
    }
  }

  /** Safe to repeat. The caller then forgets them. */
  async delete({ objects = [], emptied = [] }: Leftovers): Promise<void> {
    const { fileStore } = this;
    this.late.markDeleted(objects.map(({ path }) => path));
    await mapConcurrently(objects, async (object) => {
      if (object.version === undefined || covers(object, (await fileStore.stat(object.path))?.version))
        await fileStore.remove([object.path]);
    });
    await mapConcurrently(emptied, (directory) => fileStore.removeEmptyDirectories(directory));
  }

  forget(deleted: readonly HiddenObject[]): void {
    for (const listing of this.listings) addAll(listing, deleted);
    this.reveal(deleted);
  }

  /** A repeated upload may have another version than the one that is hidden. */
  private isLate(path: string): Promise<boolean> {
    return this.late.isLate(path, this.hidden.has(canonical(path)));
  }
}
