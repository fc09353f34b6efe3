import path from 'node:path';
import { executionError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import type { FileStore } from '../../fs/file-store.js';
import { isRemote } from '../../fs/location.js';
import type { PathGuard } from '../../fs/path-guard.js';
import { visibleName, type Catalog, type Table } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { KeyedLock } from '../../core/runtime/keyed-lock.js';
import { isReminder } from '../reminders.js';
import { dataFilesAmong, listDataFiles, type DataFile } from './data-files.js';
import { HiddenObjects } from './hidden-objects.js';
import { removeScratch, undoSteps, type Note } from './journal.js';
import { formatColumns } from './layouts.js';
import { Snapshots } from './snapshots.js';
import { sweep } from './sweeper.js';
import { Transaction, type CatalogChange } from './transaction.js';

export const nameOf = (table: Table): string => fullName(visibleName(table));

/** What all native tables share. Their directories may overlap in any way, so their commits take turns. */
export class NativeStore {
  readonly catalog: Catalog;
  readonly guard: PathGuard;
  readonly fileStore: FileStore;
  readonly hidden: HiddenObjects;
  readonly snapshots: Snapshots;
  private readonly turns = new KeyedLock();
  private readonly transactions = new Set<Transaction>();
  private readonly stuck = new Set<Transaction>();

  constructor({ catalog, guard, fileStore, scratchDirectory }: StorageContext) {
    this.catalog = catalog;
    this.guard = guard;
    this.fileStore = fileStore;
    this.hidden = new HiddenObjects(fileStore);
    this.snapshots = new Snapshots(path.join(scratchDirectory, 'reads'), (directory) => this.dataFiles(directory));
  }

  async recover(): Promise<void> {
    for (const [id, json] of [...this.catalog.journal()].reverse()) {
      if (isReminder(id)) continue;
      const note = JSON.parse(json) as Note;
      await undoSteps(note.steps);
      // Without the staged files, undoing a second time would take the old files for new ones.
      this.catalog.writeJournal(id, JSON.stringify({ ...note, steps: [] }));
      await removeScratch(note);
      this.hidden.hide(note.objects ?? []);
      // What is in S3 is hidden now, so the start need not wait for it to go.
      void sweep(id, note, this).catch(() => undefined);
    }
  }

  /** The files of a directory that hold rows, in order of name. */
  async dataFiles(location: string): Promise<DataFile[]> {
    const directory = this.guard.readable(location);
    if (!isRemote(directory)) return listDataFiles(directory, this.guard);
    return dataFilesAmong(await this.hidden.listVisible(directory), directory);
  }

  /** Leaves out the objects that a commit has yet to add, or has replaced. */
  async withoutHidden(files: readonly string[]): Promise<string[]> {
    const areHidden = await mapConcurrently(files, async (file) =>
      this.hidden.hasName(file) ? this.hidden.has({ path: file, ...(await this.fileStore.stat(file)) }) : false,
    );
    return files.filter((_, i) => !areHidden[i]);
  }

  /** Whether there is such a directory. One in S3 that holds only hidden objects is gone, or not yet there. */
  async hasDirectory(directory: string): Promise<boolean> {
    if ((await this.fileStore.kindOf(directory)) !== 'directory') return false;
    return !this.hidden.hasAnyIn(directory) || (await this.hidden.listVisible(directory)).length > 0;
  }

  /** Runs `work` while no commit is under way. */
  inTurn<T>(work: () => Promise<T> | T): Promise<T> {
    return this.turns.run('', async () => {
      for (const failed of this.stuck) await failed.undo(false);
      return work();
    });
  }

  begin(): Transaction {
    const transaction = new Transaction(this);
    this.transactions.add(transaction);
    return transaction;
  }

  /** A scratch path in the table's directory. It waits its turn, so as not to bring back one that is being dropped. */
  stage(table: Table, transaction: Transaction): Promise<string> {
    return this.inTurn(() => transaction.scratchPath(this.guard.writable(this.current(table).location)));
  }

  /** `plan` looks at the present state and chooses the transaction's steps. */
  commit(transaction: Transaction, plan: () => Promise<CatalogChange> | CatalogChange): Promise<void> {
    return this.inTurn(async () => {
      await this.finishUndoing();
      try {
        await transaction.commit(await plan());
      } finally {
        if (transaction.isStuck) this.stuck.add(transaction);
      }
    });
  }

  /** Never fails, so as not to hide how the statement ended. What stays is in the journal for the next start. */
  async close(transaction: Transaction): Promise<void> {
    await transaction.close().catch(() => undefined);
    this.transactions.delete(transaction);
  }

  /** A whole transaction on the latest state of `table`. */
  async change(
    table: Table,
    plan: (current: Table, transaction: Transaction) => Promise<CatalogChange> | CatalogChange,
  ): Promise<void> {
    const transaction = this.begin();
    try {
      await this.commit(transaction, () => plan(this.current(table), transaction));
    } finally {
      await this.close(transaction);
    }
  }

  /** A change to the table's entry alone. */
  redefine(table: Table, change: (current: Table) => Table): Promise<void> {
    return this.change(table, async (current) => {
      const next = change(current);
      const isFormatTouched = next.storage !== current.storage || next.properties !== current.properties;
      const columns = next.storage && isFormatTouched ? await formatColumns(next, this.fileStore) : undefined;
      // Another handler may have committed meanwhile, since only native tables take turns here.
      return () => this.catalog.updateTable(current, (latest) => ({ ...change(latest), ...(columns && { columns }) }));
    });
  }

  current(table: Table): Table {
    const current = this.catalog.table(table);
    if (current?.id === table.id && current.handler === table.handler) return current;
    throw executionError(`The table ${nameOf(table)} was dropped, renamed or replaced while the statement ran`);
  }

  /** Whether a transaction other than `own` is staging files in `directory`. */
  isBeingWritten(directory: string, own: Transaction): boolean {
    return [...this.transactions].some((other) => other !== own && other.stagesIn(directory));
  }

  private async finishUndoing(): Promise<void> {
    for (const failed of this.stuck) {
      await failed.undo(true);
      this.stuck.delete(failed);
      await this.close(failed);
    }
  }
}
