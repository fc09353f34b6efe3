import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { Intent } from '../../catalog/intent-log.js';
import { covering } from '../../catalog/path-locks.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { makeDirectory } from '../../fs/durable.js';
import { isWithin, joinPath, pathOf } from '../../fs/location.js';
import { PathSet } from '../../fs/path-set.js';
import { supports } from '../../fs/schemes.js';
import type { Table } from '../../spi/catalog.js';
import { claimName } from './data-files.js';
import { applyEntryChange, deltasOf, type EntryChange } from './entry-changes.js';
import { ObjectChanges } from './object-changes.js';
import { StepChunks, STEPS_PER_CHUNK } from './step-log.js';
import { applySteps, flushScratch, isInScratch, removeScratch, undoSteps } from './steps.js';
import type { NativeIntent, Step } from './steps.js';
import type { NativeStore } from './store.js';
import { sweep } from './sweeper.js';

export const INTENT_OWNER = 'native';

/**
 * Changes to directories and to the metastore that happen together or not at all. The intent is recorded, the files
 * move, and one conditional update takes the intent's id. That is the commit.
 */
export class Transaction {
  readonly objects: ObjectChanges;
  /** Set when new files would be read rightly even without the metastore's part of the commit. */
  changesOnlyStatistics = false;
  private readonly intent: Intent<NativeIntent>;
  private readonly chunks: StepChunks;
  /** By the directory that each lies in. */
  private readonly scratch = new Map<string, string>();
  private readonly made = new Set<string>();
  private steps: Step[] = [];
  private locked: { readonly paths: readonly string[]; readonly release: () => void } | undefined;
  private isRecorded = false;
  /** The steps of a failed commit, until they are undone. */
  private toUndo: readonly Step[] = [];
  private isHalfDone = false;
  private isCommitted = false;
  private scratchNames = 0;
  /** Settles when no query needs the objects that the commit replaced. */
  private readers: Promise<unknown> | undefined;

  constructor(private readonly store: NativeStore) {
    this.intent = store.catalog.intents.begin(INTENT_OWNER);
    this.chunks = new StepChunks(store.catalog.intents);
    this.objects = new ObjectChanges(store.hidden, store.fileStore, () => this.record(this.outcome(false), true));
  }

  /** Call before looking at these directories, and before choosing any step. */
  async lock(locations: readonly string[]): Promise<void> {
    const held = this.locked?.paths ?? [];
    const others = await new Pacer().filter(locations, (each) => !held.some((root) => isWithin(pathOf(each), root)));
    if (others.length === 0) return;
    const paths = (await covering([...held, ...others])).map(pathOf);
    // Waiting for more while holding some could deadlock.
    this.unlock();
    this.locked = { paths, release: await this.store.catalog.pathLocks.acquire(paths) };
    await this.store.undoFailedCommits(true);
  }

  unlock(): void {
    this.locked?.release();
    this.locked = undefined;
  }

  /** A local path that does not exist yet. If `home` is local, it is hidden there. It is removed on closing. */
  async scratchPath(home: string): Promise<string> {
    const hidden = joinPath(home, `.hive-staging_${this.intent.id.slice(INTENT_OWNER.length + 1)}`);
    const directory =
      this.scratch.get(home) ??
      (supports(home, 'atomic-rename') ? hidden : this.store.fileStore.stagingDirectory(hidden));
    if (!this.scratch.has(home)) {
      this.scratch.set(home, directory);
      this.record(this.outcome(false), false);
      await makeDirectory(path.dirname(directory));
      await mkdir(directory, { recursive: true });
    }
    return path.join(directory, String(this.scratchNames++));
  }

  makeDirectory(directory: string): void {
    if (!supports(directory, 'atomic-rename')) return this.objects.makeDirectory(directory);
    if (this.made.has(directory) || existsSync(directory)) return;
    this.makeDirectory(path.dirname(directory));
    this.made.add(directory);
    this.steps.push({ make: directory });
  }

  /** `to` is free, or is freed by an earlier step. */
  move(from: string, to: string): void {
    this.makeDirectory(path.dirname(to));
    this.steps.push({ from, to });
  }

  /** Moves a staged file into a directory under the first name like `name` that is not `taken`. */
  place(from: string, directory: string, name: string, taken: Set<string>): void {
    this.makeDirectory(directory);
    this.steps.push({ from, to: path.join(directory, claimName(name, taken)), name });
  }

  /** Removes a local file or directory. It waits in `home` until the commit. */
  async discard(entry: string, home = path.dirname(entry)): Promise<void> {
    const to = await this.scratchPath(home);
    this.steps.push({ from: entry, to });
  }

  /** Without a table, the commit is the record that nothing is left to undo. */
  async commit(table: Table | undefined, change: EntryChange): Promise<void> {
    const { steps, objects, intent } = this;
    const { catalog, snapshots } = this.store;
    await objects.prepare();
    this.steps = [];
    const scratch = [...this.scratch.values()];
    const { files, setsAside } = await this.effectsOf(steps, scratch);
    if (setsAside) await flushScratch(steps, scratch);
    // One rename is whole or absent after a power cut, with or without its intent.
    const isAtomic = this.changesOnlyStatistics && steps.length === 1 && !setsAside;
    const commitId = files && !isAtomic ? intent.id : undefined;
    const commit = table && commitId !== undefined ? { ...objects.leftovers(true), tableId: table.id } : undefined;
    const isChunked = files !== undefined && steps.length > STEPS_PER_CHUNK;
    if (isChunked) await this.chunks.record(steps);
    const listed = isChunked ? { chunkIds: this.chunks.ids } : { steps };
    const record = () => files && this.record({ ...this.outcome(false), ...listed, isAtomic, commit }, !isAtomic);
    const recordAgain = (index: number) => {
      this.chunks.update(steps, index);
      record();
    };
    const deltas = table ? await deltasOf(table, change, catalog) : [];
    await snapshots.during({ deltas, files }, async () => {
      record();
      this.isHalfDone = true;
      try {
        await applySteps(steps, scratch, recordAgain);
        if (!table) this.record(this.outcome(true), true);
        else await this.updateEntry(table, change, commitId);
      } catch (error) {
        this.toUndo = steps;
        // The store tries again before it lets anyone else at the files.
        await this.undo(true).catch(() => this.store.markFailed(this));
        throw error;
      }
      objects.switchOver();
    });
    [this.isHalfDone, this.isCommitted] = [false, true];
    // Before the table's next commit, which replaces this one's id.
    if (commit) intent.amend(this.outcome(true));
    this.readers = snapshots.whenUnread(objects.retiredPaths);
  }

  /** Puts back the files of a failed commit. Until its intent is amended, the next start would undo later commits too. */
  async undo(amendsIntent: boolean): Promise<void> {
    await undoSteps(this.toUndo);
    this.toUndo = [];
    if (!amendsIntent) return;
    if (this.isRecorded) this.record(this.outcome(false), true);
    this.isHalfDone = false;
  }

  /** Whether files are being staged in `directory`, which must then stay where it is. */
  stagesIn(directory: string): boolean {
    return [...this.scratch.keys()].some((home) => isWithin(home, directory));
  }

  async close(): Promise<void> {
    // If undoing failed, the scratch directories hold the old files, until it succeeds or the next start does it.
    const leftovers = this.objects.leftovers(this.isCommitted);
    if (this.isHalfDone || !(this.isRecorded || leftovers.emptied.length > 0)) return;
    await this.chunks.remove();
    await removeScratch([...this.scratch.values()]);
    await sweep(this.intent, leftovers, this.store.hidden, this.readers);
  }

  /** A metastore can fail to answer an update that it has made. */
  private async updateEntry(table: Table, change: EntryChange, commitId: string | undefined): Promise<void> {
    const { catalog } = this.store;
    await applyEntryChange(table, change, commitId, catalog).catch(async (error: unknown) => {
      const latest = commitId === undefined ? table : await catalog.tableById(table.id);
      const isMade = change.dropsTable ? !latest : commitId !== undefined && latest?.commitId === commitId;
      if (!isMade) throw error;
    });
  }

  private async effectsOf(steps: readonly Step[], scratch: readonly string[]) {
    const [added, removed] = [this.objects.addedPaths, this.objects.retiredPaths];
    let setsAside = false;
    await new Pacer().forEach(steps, (step) => {
      if ('make' in step) return;
      if (isInScratch(step.to, scratch)) setsAside = true;
      else added.push(step.to);
      if (!isInScratch(step.from, scratch)) removed.push(step.from);
    });
    if (added.length + removed.length === 0) return { setsAside };
    return { setsAside, files: { gains: await PathSet.of(added), loses: await PathSet.of(removed) } };
  }

  /** What is left to clean up once the commit has landed, or has not. */
  private outcome(isCommitted: boolean): NativeIntent {
    return { scratch: [...this.scratch.values()], steps: [], ...this.objects.leftovers(isCommitted) };
  }

  private record(details: NativeIntent, isDurable: boolean): void {
    if (isDurable) this.intent.recordDurably(details);
    else this.intent.record(details);
    this.isRecorded = true;
  }
}
