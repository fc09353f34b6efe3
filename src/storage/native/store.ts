import path from 'node:path';
import type { Catalog } from '../../catalog/catalog.js';
import { mapConcurrently } from '../../core/lists.js';
import { KeyedLock } from '../../core/runtime/keyed-lock.js';
import type { FileStore } from '../../fs/file-store.js';
import { isWithin } from '../../fs/location.js';
import type { PathGuard } from '../../fs/path-guard.js';
import { supports } from '../../fs/schemes.js';
import type { Table } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { dataFilesAmong, listDataFiles, type DataFile } from './data-files.js';
import { hasLanded, type EntryChange } from './entry-changes.js';
import { HiddenObjects } from './hidden-objects.js';
import { LateUploads } from './late-uploads.js';
import { formatColumns } from './layouts.js';
import { Snapshots } from './snapshots.js';
import { refusePattern } from './sources.js';
import { recordedSteps } from './step-log.js';
import { releaseNames, removeScratch, undoSteps, type NativeIntent } from './steps.js';
import { sweep } from './sweeper.js';
import { INTENT_OWNER, Transaction } from './transaction.js';

type CommitPlan = (current: Table, transaction: Transaction) => Promise<EntryChange | undefined> | EntryChange;

/** What all native tables share. */
export class NativeStore {
  readonly catalog: Catalog;
  readonly guard: PathGuard;
  readonly fileStore: FileStore;
  readonly hidden: HiddenObjects;
  readonly snapshots: Snapshots;
  private readonly undoing = new KeyedLock();
  private readonly transactions = new Set<Transaction>();
  /** The commits that failed, and that a full disk has kept from being undone. */
  private readonly failed = new Set<Transaction>();

  constructor({ catalog, guard, fileStore, scratchDirectory }: StorageContext) {
    this.catalog = catalog;
    this.guard = guard;
    this.fileStore = fileStore;
    this.hidden = new HiddenObjects(fileStore, new LateUploads(catalog.intents, fileStore));
    this.snapshots = new Snapshots(path.join(scratchDirectory, 'reads'), (directory) => this.dataFiles(directory));
  }

  async recover(): Promise<void> {
    this.hidden.late.recover();
    const recorded = recordedSteps(this.catalog.intents);
    for (const [intent, details] of this.catalog.intents.pending<NativeIntent>(INTENT_OWNER).reverse()) {
      const { scratch, isAtomic, commit } = details;
      const steps = recorded.stepsOf(details);
      const landed = commit && (await hasLanded(intent.id, commit.tableId, this.catalog)) ? commit : undefined;
      if (!landed) await (isAtomic ? releaseNames(steps) : undoSteps(steps));
      const { objects = [], emptied = [] } = landed ?? details;
      // Without the staged files, undoing a second time would take the old files for new ones.
      intent.recordDurably({ scratch, steps: [], objects, emptied });
      await removeScratch(scratch);
      this.hidden.hide(objects);
      this.hidden.late.watch(objects.flatMap(({ path, writeId }) => (writeId ? { path, writeId } : [])));
      // What is in S3 is hidden now, so the start need not wait for it to go.
      void sweep(intent, { objects, emptied }, this.hidden).catch(() => undefined);
    }
    recorded.remove();
  }

  /** The files of a directory that hold rows, in order of name. */
  async dataFiles(location: string): Promise<DataFile[]> {
    const directory = this.guard.readable(location);
    if (supports(directory, 'atomic-rename')) return listDataFiles(directory, this.guard);
    return dataFilesAmong(await this.hidden.listVisible(directory), directory);
  }

  /** Leaves out the objects that a commit has yet to add, or has replaced. */
  async withoutHidden(files: readonly string[]): Promise<string[]> {
    const areHidden = await mapConcurrently(files, (file) => this.hidden.hides(file));
    return files.filter((_, i) => !areHidden[i]);
  }

  /** Whether there is such a directory. One in S3 that holds only hidden objects is gone, or not yet there. */
  async hasDirectory(directory: string): Promise<boolean> {
    if ((await this.fileStore.kindOf(directory)) !== 'directory') return false;
    const mayHide = this.hidden.hasAnyIn(directory) || this.hidden.late.paths.some((file) => isWithin(file, directory));
    return !mayHide || (await this.hidden.listVisible(directory)).length > 0;
  }

  begin(): Transaction {
    const transaction = new Transaction(this);
    this.transactions.add(transaction);
    return transaction;
  }

  /** A scratch path in the table's directory. It takes the table's lock, so as not to bring back one that is being dropped. */
  stage(table: Table, transaction: Transaction): Promise<string> {
    return this.catalog.withLock(table, async () => {
      const current = await this.catalog.current(table);
      await refusePattern(current, current.location, this);
      return transaction.scratchPath(this.guard.writable(current.location));
    });
  }

  /**
   * `plan` looks at the latest state of the table, whose directory is locked, and chooses the transaction's steps. It
   * gives undefined to change nothing. `other` is a second table whose partitions change.
   */
  commit(table: Table, transaction: Transaction, plan: CommitPlan, other = table): Promise<void> {
    return this.catalog.withLock([table, other], async () => {
      try {
        const current = await this.catalog.current(table);
        await transaction.lock([current.location]);
        const change = await plan(current, transaction);
        if (change) await transaction.commit(current, change);
      } finally {
        transaction.unlock();
      }
    });
  }

  /** Never fails, so as not to hide how the statement ended. What stays is in the intent log for the next start. */
  async close(transaction: Transaction): Promise<void> {
    await transaction.close().catch(() => undefined);
    this.transactions.delete(transaction);
  }

  /** A whole transaction. */
  async change(table: Table, plan: CommitPlan, other = table): Promise<void> {
    const transaction = this.begin();
    try {
      await this.commit(table, transaction, plan, other);
    } finally {
      await this.close(transaction);
    }
  }

  /** A change to the table's entry alone. */
  redefine(table: Table, change: (current: Table) => Table): Promise<void> {
    return this.change(table, async (current) => {
      const next = change(current);
      const isFormatTouched = next.storage !== current.storage || next.properties !== current.properties;
      const columns = isFormatTouched ? await formatColumns(next, this.fileStore) : undefined;
      return { table: (latest) => ({ ...change(latest), ...(columns && { columns }) }) };
    });
  }

  /** Whether a transaction other than `own` is staging files in `directory`. */
  isBeingWritten(directory: string, own: Transaction): boolean {
    return [...this.transactions].some((other) => other !== own && other.stagesIn(directory));
  }

  markFailed(transaction: Transaction): void {
    this.failed.add(transaction);
  }

  /** A reader needs only the files to be back. A writer needs the intents amended too, which takes space. */
  async undoFailedCommits(isWriter: boolean): Promise<void> {
    if (this.failed.size === 0) return;
    await this.undoing.run('', async () => {
      for (const transaction of this.failed) {
        await transaction.undo(isWriter);
        if (!isWriter) continue;
        this.failed.delete(transaction);
        await this.close(transaction);
      }
    });
  }
}
