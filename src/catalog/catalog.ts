import { executionError, type HiveError } from '../core/errors.js';
import type { Predicate } from '../core/filters/predicate.js';
import type { TableName } from '../core/names.js';
import { KeyedLock } from '../core/runtime/keyed-lock.js';
import type { FileStore } from '../fs/file-store.js';
import { isHiddenDatabase, isTable, nameOf } from '../spi/catalog.js';
import type { IndexTable, Partition, Relation, Table } from '../spi/catalog.js';
import type { Alteration, Metastore, Pages } from '../spi/metastore.js';
import type { IndexStamps, ServerState } from '../spi/server-state.js';
import { Directories } from './directories.js';
import { DroppedFiles } from './dropped-files.js';
import { ForeignTables } from './foreign-tables.js';
import { IntentLog, unlessDiskIsFull } from './intent-log.js';
import { Ownership } from './ownership.js';
import { PathLocks } from './path-locks.js';

export const vanished = (relation: Relation, cause?: unknown): HiveError =>
  executionError(`The table ${nameOf(relation)} was dropped, renamed or replaced while the statement ran`, cause);

/** What an alteration changes besides the relation. */
export type SideEffects = Omit<Alteration, 'relation'>;

/**
 * The inside of the catalog service, which it shares with the storage handlers: the metastore and the session's temporary
 * tables as one, with the locks, the intent log and the rules of ownership.
 */
export class Catalog {
  readonly intents: IntentLog;
  readonly indexStamps: IndexStamps;
  readonly pathLocks = new PathLocks();
  readonly ownership: Ownership;
  readonly droppedFiles: DroppedFiles;
  readonly directories: Directories;
  readonly foreignTables: ForeignTables;
  private readonly relationLocks = new KeyedLock();

  constructor(
    readonly metastore: Metastore,
    readonly state: ServerState,
    fileStore: FileStore,
  ) {
    this.intents = new IntentLog(state.intents);
    this.indexStamps = state.indexStamps;
    this.ownership = new Ownership([metastore, state.temporary], fileStore.guard);
    this.droppedFiles = new DroppedFiles(state.tombstones, fileStore);
    this.directories = new Directories(this.ownership, this.droppedFiles, fileStore);
    this.foreignTables = new ForeignTables(fileStore);
  }

  storeOf(database: string): Metastore {
    return isHiddenDatabase(database) ? this.state.temporary : this.metastore;
  }

  /** Unfinished tables too. */
  named(name: TableName): Promise<Relation | undefined> {
    return this.storeOf(name.database).relation(name);
  }

  /** Under whatever name it has now. */
  async tableById(id: string): Promise<Table | undefined> {
    const found = (await this.metastore.relationById(id)) ?? (await this.state.temporary.relationById(id));
    return found && isTable(found) ? found : undefined;
  }

  /** The latest state of a relation. Undefined once it has lost its name or its handler. */
  async find<R extends Relation>(relation: R): Promise<R | undefined> {
    const found = await this.named(relation);
    const handlerOf = (each: Relation) => isTable(each) && each.handler;
    return found?.id === relation.id && handlerOf(found) === handlerOf(relation) ? (found as R) : undefined;
  }

  async current<R extends Relation>(relation: R): Promise<R> {
    const found = await this.find(relation);
    if (found) return found;
    throw vanished(relation);
  }

  partition(relation: Relation, name: string): Promise<Partition | undefined> {
    return this.storeOf(relation.database).partition(relation, name);
  }

  partitions(relation: Relation, filter?: Predicate): Pages<Partition> {
    return this.storeOf(relation.database).partitions(relation, filter);
  }

  indexesOf(base: Relation): Promise<IndexTable[]> {
    return this.storeOf(base.database).indexesOf(base);
  }

  /** Runs `work` while no other commit of this server to these relations is under way. It is not re-entrant. */
  withLock<T>(relations: Pick<Relation, 'id'> | readonly Relation[], work: () => Promise<T>): Promise<T> {
    return this.relationLocks.runAll(
      [relations].flat().map(({ id }) => id),
      work,
    );
  }

  /** False when the name is taken. */
  create(relation: Relation): Promise<boolean> {
    return this.storeOf(relation.database).createRelation(relation);
  }

  /**
   * The conditional update of a commit: `change` is applied to the latest state, again if that changes meanwhile. False
   * when the relation is gone or `change` gives undefined.
   */
  async tryUpdate<R extends Relation>(
    relation: R,
    change: (current: R) => R | undefined,
    sideEffects?: (current: R) => SideEffects,
  ): Promise<boolean> {
    for (;;) {
      const current = await this.find(relation);
      const next = current && change(current);
      if (!next) return false;
      const alteration = { ...sideEffects?.(current), relation: { ...next, version: current.version } };
      if (await this.storeOf(relation.database).alterRelation(alteration)) return true;
    }
  }

  async update<R extends Relation>(
    relation: R,
    change: (current: R) => R,
    sideEffects?: (current: R) => SideEffects,
  ): Promise<void> {
    if (!(await this.tryUpdate(relation, change, sideEffects))) throw vanished(relation);
  }

  drop(relation: Relation): Promise<void> {
    unlessDiskIsFull(() => this.intents.flush());
    return this.storeOf(relation.database).dropRelation(relation);
  }
}
