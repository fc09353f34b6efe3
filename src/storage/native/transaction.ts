import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { makeDirectory } from '../../fs/durable.js';
import { ancestorsOf, isWithin } from '../../fs/location.js';
import type { Catalog } from '../../spi/catalog.js';
import { applySteps, removeScratch, undoSteps, type Note, type Step } from './journal.js';
import type { Snapshots } from './snapshots.js';

/** Makes the catalog's part of a commit. */
export type CatalogChange = () => void;

/** Changes to directories and to the catalog that happen together or not at all. */
export class Transaction {
  private readonly id = randomUUID();
  /** By the directory that each lies in. */
  private readonly scratch = new Map<string, string>();
  private readonly made = new Set<string>();
  private steps: Step[] = [];
  private isNoted = false;
  private isHalfDone = false;
  private scratchNames = 0;

  constructor(
    private readonly catalog: Catalog,
    private readonly snapshots: Snapshots,
  ) {}

  /** A path that does not exist yet, hidden in `home` and so on its file system. It is removed on closing. */
  async scratchPath(home: string): Promise<string> {
    const directory = path.join(home, `.hive-staging_${this.id}`);
    if (!this.scratch.has(home)) {
      this.scratch.set(home, directory);
      this.note([]);
      await makeDirectory(directory);
    }
    return path.join(directory, String(this.scratchNames++));
  }

  makeDirectory(directory: string): void {
    const isMissing = (each: string) => !this.made.has(each) && !existsSync(each);
    for (const make of ancestorsOf(directory).filter(isMissing).reverse()) {
      this.made.add(make);
      this.steps.push({ make });
    }
  }

  /** `to` is free, or is freed by an earlier step. */
  move(from: string, to: string): void {
    this.makeDirectory(path.dirname(to));
    this.steps.push({ from, to });
  }

  /** Removes a file or a directory. It waits in `home` until the commit. */
  async discard(entry: string, home = path.dirname(entry)): Promise<void> {
    const to = await this.scratchPath(home);
    this.steps.push({ from: entry, to });
  }

  /** The caller keeps other commits out, from before it chose the steps. */
  async commit(change: CatalogChange): Promise<void> {
    const { steps, catalog } = this;
    this.steps = [];
    const moves = steps.filter((step) => 'from' in step);
    const scratch = [...this.scratch.values()];
    const isVisible = (entry: string) => !scratch.some((directory) => isWithin(entry, directory));
    await this.snapshots.preserve(
      moves.map(({ to }) => to).filter(isVisible),
      moves.map(({ from }) => from).filter(isVisible),
    );
    if (moves.length > 0) this.note(steps);
    this.isHalfDone = true;
    try {
      await applySteps(steps);
      catalog.atomically(() => {
        change();
        if (this.isNoted) this.note([]);
      });
    } catch (error) {
      await undoSteps(steps);
      if (this.isNoted) this.note([]);
      this.isHalfDone = false;
      throw error;
    }
    this.isHalfDone = false;
  }

  /** Whether files are being staged in `directory`, which must then stay where it is. */
  stagesIn(directory: string): boolean {
    return [...this.scratch.keys()].some((home) => isWithin(home, directory));
  }

  async close(): Promise<void> {
    // If undoing failed, the scratch directories hold the old files, and the next start puts them back.
    if (this.isHalfDone || !this.isNoted) return;
    await removeScratch({ scratch: [...this.scratch.values()] });
    this.catalog.writeJournal(this.id, undefined);
  }

  private note(steps: readonly Step[]): void {
    const note: Note = { scratch: [...this.scratch.values()], steps };
    this.catalog.writeJournal(this.id, JSON.stringify(note));
    this.isNoted = true;
  }
}
