// Hive's layout reuses file names, so a query reads each directory through a symbolic link of its own. Before a commit
// takes files from such a directory, they get second names and the link is pointed at those. In S3 names are
// not reused, and replaced objects stay until the queries that listed them have let go.
import { mkdirSync, symlinkSync } from 'node:fs';
import { mkdir, rename, rm, symlink } from 'node:fs/promises';
import path from 'node:path';
import { executionError, systemCodeOf } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { linkOrCopy } from '../../fs/durable.js';
import { unlessMissing } from '../../fs/file-system.js';
import type { PathSet } from '../../fs/path-set.js';
import { quickUnlink } from '../../fs/quick-calls.js';
import { supports } from '../../fs/schemes.js';
import type { Partition } from '../../spi/catalog.js';
import type { Pages } from '../../spi/metastore.js';
import type { DataFile } from './data-files.js';

export type ListFiles = (directory: string) => Promise<DataFile[]>;

export interface Listing {
  /** Stands for the directory until the snapshot is closed. */
  readonly link: string;
  readonly files: readonly DataFile[];
}

/** What a commit does to the partitions of one table. */
export interface PartitionDelta {
  readonly tableId: string;
  /** Those that it adds, changes or drops. */
  readonly names: ReadonlySet<string>;
  /** Those of them that there were, as they were. */
  readonly before: readonly Partition[];
  readonly after: readonly Partition[];
}

type Replaced = Pick<PartitionDelta, 'names' | 'before'>;

const MAX_MERGED = 100;

const isChanged = ({ name }: Pick<Partition, 'name'>, deltas: readonly Replaced[]) =>
  deltas.some(({ names }) => names.has(name));

/** A commit, from just before its first file moves until the metastore has it. */
export interface Window {
  readonly deltas: readonly PartitionDelta[];
  /** The paths that appear, and those that go. Absent when no file moves. */
  readonly files?: { readonly gains: PathSet; readonly loses: PathSet } | undefined;
}

export type OpenWindow = Window & { readonly closed: Promise<void> };

export const affects = ({ files }: Window, directory: string) =>
  files !== undefined && (files.gains.overlaps(directory) || files.loses.overlaps(directory));

/**
 * A table as it was at one moment, at a cost that follows what is read of it. Later commits leave it the partitions that
 * they replace, and its directories are listed on first use or just before they change. It waits for no lock, but only
 * for a commit that is moving the very files that it wants.
 */
export class Snapshot {
  private readonly listings = new Map<string, Promise<Listing>>();
  private readonly detached = new Set<string>();
  private readonly links: string[] = [];
  private readonly leftovers: string[] = [];
  /** The directories that must stay as they are for it. */
  readonly pinned = new Set<string>();
  /** What small commits have replaced since, in one delta, so that a long query does not keep one for each. */
  private readonly merged = { names: new Set<string>(), before: [] as Partition[] };
  /** Of the commits that it must not see. The first that names a partition has it as it was. */
  private readonly laterDeltas: Replaced[] = [this.merged];
  readonly onClose: (() => void)[] = [];
  /** The commits that were moving files of its table when it was taken. It sees them. */
  private readonly underWay: readonly OpenWindow[];

  constructor(
    readonly tableId: string,
    private readonly windows: ReadonlySet<OpenWindow>,
    /** The start of each link's path. */
    private readonly prefix: string,
    private readonly listFiles: ListFiles,
  ) {
    this.underWay = [...windows].filter((window) => window.files && this.deltasOf(window).length > 0);
    for (const window of windows) if (!window.files) this.hide(window);
  }

  /** Keeps the partitions as they were before a commit. */
  hide(window: Window): void {
    for (const delta of this.deltasOf(window)) {
      if (delta.names.size > MAX_MERGED) this.laterDeltas.push(delta);
      else {
        const fresh = [...delta.names].filter((name) => !isChanged({ name }, this.laterDeltas));
        this.merged.before.push(...delta.before.filter(({ name }) => fresh.includes(name)));
        for (const name of fresh) this.merged.names.add(name);
      }
    }
  }

  deltasOf({ deltas }: Window): PartitionDelta[] {
    return deltas.filter(({ tableId }) => tableId === this.tableId);
  }

  /** Each partition of the snapshot once, if it `isWanted`. `read` gives those that the metastore has now. */
  async *partitions(
    read: () => Pages<Partition>,
    isWanted: (partition: Partition) => boolean,
  ): AsyncGenerator<Partition[]> {
    const pacer = new Pacer();
    for (const window of this.underWay) {
      for (const { before, after } of this.deltasOf(window))
        for (const some of [before, after]) if ((await pacer.filter(some, isWanted)).length > 0) await window.closed;
    }
    const given = new Set<string>();
    const isNew = ({ name }: Partition) => given.size < given.add(name).size;
    for await (const page of read())
      yield page.filter((each) => !isChanged(each, this.laterDeltas) && isWanted(each) && isNew(each));
    for (const [i, { before }] of this.laterDeltas.entries()) {
      const earlier = this.laterDeltas.slice(0, i);
      yield await pacer.filter(before, (each) => !isChanged(each, earlier) && isWanted(each) && isNew(each));
    }
  }

  /** Call before listing. From then on these directories stay as they are. */
  async pin(directories: readonly string[]): Promise<void> {
    for (;;) {
      const isBusy = (window: Window) => directories.some((each) => !this.pinned.has(each) && affects(window, each));
      const busy = [...this.windows].find(isBusy);
      if (!busy) break;
      await busy.closed;
    }
    for (const directory of directories) this.pinned.add(directory);
  }

  list(directory: string): Promise<Listing> {
    const listing = this.listings.get(directory) ?? this.read(directory);
    this.listings.set(directory, listing);
    return listing;
  }

  /** Makes the listing independent of the directory. */
  async detach(directory: string): Promise<void> {
    if (this.detached.has(directory)) return;
    const listing = await this.list(directory).catch(() => undefined);
    if (!listing?.files.length || !supports(directory, 'links')) return;
    if (listing.link === directory)
      throw executionError(`A query that began with no space left on the disk is still reading ${directory}`);
    const [kept, next] = [`${listing.link}.kept`, `${listing.link}.next`];
    this.leftovers.push(kept, next);
    await rm(kept, { recursive: true, force: true });
    await mapConcurrently(listing.files, async ({ name }) => {
      await mkdir(path.dirname(path.join(kept, name)), { recursive: true });
      await linkOrCopy(path.join(directory, name), path.join(kept, name));
    });
    await symlink(kept, next);
    await rename(next, listing.link);
    this.detached.add(directory);
  }

  async remove(): Promise<void> {
    await Promise.allSettled(this.listings.values());
    await mapConcurrently(this.links, (link) => unlessMissing(quickUnlink(link), undefined));
    await mapConcurrently(this.leftovers, (entry) => rm(entry, { recursive: true, force: true }));
  }

  private async read(directory: string): Promise<Listing> {
    const files = await this.listFiles(directory);
    if (files.length === 0 || !supports(directory, 'links')) return { link: directory, files };
    try {
      if (this.links.length === 0) mkdirSync(path.dirname(this.prefix), { recursive: true });
      const link = `${this.prefix}-${this.links.length}`;
      symlinkSync(directory, link);
      this.links.push(link);
      return { link, files };
    } catch (error) {
      if (!['ENOSPC', 'EDQUOT'].includes(String(systemCodeOf(error)))) throw error;
      // The query goes on, and a commit that would take its files fails.
      return { link: directory, files };
    }
  }
}
