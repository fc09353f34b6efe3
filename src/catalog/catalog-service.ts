import { ErrorCode, executionError, permissionError, semanticError, unsupported } from '../core/errors.js';
import { mapConcurrently } from '../core/lists.js';
import type { TableName } from '../core/names.js';
import { KeyedLock } from '../core/runtime/keyed-lock.js';
import type { FileStore } from '../fs/file-store.js';
import { isWithin, pathOf } from '../fs/location.js';
import { supports } from '../fs/schemes.js';
import { isHiddenDatabase, isSet, isTable, isUnfinished, nameOf, ownsFiles } from '../spi/catalog.js';
import type { Database, IndexTable, Partition, Relation, Table, View } from '../spi/catalog.js';
import type { NativeTables } from '../spi/native-tables.js';
import type { OpenOptions, StorageHandler, StorageHandlers, TableHandle } from '../spi/storage-handler.js';
import type {
  DdlContext,
  DropContext,
  PartitionAddition,
  PartitionFilter,
  PartitionListing,
  RunningContext,
  TableChange,
  TableDefinition,
} from '../spi/table-definition.js';
import type { Catalog } from './catalog.js';
import type { ColumnIntents } from './column-intents.js';
import type { DataDirectory } from './data-directory.js';
import { directoryName, usualLocation, type Adoption } from './directories.js';
import { unlessDiskIsFull } from './intent-log.js';
import { listPartitions } from './partitions.js';
import { addViewPartitions, alterView, replaceView } from './views.js';

export interface Principal {
  readonly name: string;
  readonly isReadOnly: boolean;
}

/** What the services of all principals share. */
export interface CatalogParts {
  readonly catalog: Catalog;
  readonly handlers: StorageHandlers;
  readonly fileStore: FileStore;
  readonly dataDirectory: DataDirectory;
  readonly columnIntents: ColumnIntents;
  /** The warehouse's location. */
  readonly warehouse: string;
  /** The ids of tables that were neither filled nor dropped, as after a crash. Each gives way when its name is wanted. */
  readonly abandoned: Set<string>;
  /** Why a table cannot be opened, by its id. */
  readonly unusable: Map<string, string>;
}

const changers = new KeyedLock();

const NOBODY: Principal = { name: 'anonymous', isReadOnly: true };

function adoptionOf({ table, partitionColumns }: TableDefinition, { isSelfDescribing }: StorageHandler): Adoption {
  if (table.unfinished || table.kind === 'index') return 'none';
  if (table.storage) return 'loose-files';
  if (table.columns.length + partitionColumns.length === 0) return 'anything';
  return isSelfDescribing && table.isExternal ? 'own-format' : 'none';
}

/**
 * The one door to databases and relations, for SQL, the REST catalog and the web UI alike. It checks the principal's
 * rights, chooses directories, and hands each table to its storage handler.
 */
export class CatalogService {
  private readonly catalog: Catalog;
  private readonly handlers: StorageHandlers;

  constructor(
    private readonly parts: CatalogParts,
    private readonly principal = NOBODY,
  ) {
    ({ catalog: this.catalog, handlers: this.handlers } = parts);
  }

  for(principal: Principal): CatalogService {
    return new CatalogService(this.parts, principal);
  }

  databaseNames(): Promise<string[]> {
    return this.catalog.metastore.databaseNames();
  }

  database(name: string): Promise<Database | undefined> {
    return this.catalog.metastore.database(name);
  }

  /** Where a database goes when it is given no location. */
  usualDatabaseLocation(name: string): string {
    return `${this.parts.warehouse}/${directoryName(name)}.db`;
  }

  /** False when the name is taken. A hidden database gets its directory with its first table. */
  async createDatabase(database: Database): Promise<boolean> {
    const store = this.forChange().storeOf(database.name);
    if (await store.database(database.name)) return false;
    if (!isHiddenDatabase(database.name)) await this.parts.fileStore.makeDirectory(database.location);
    return store.createDatabase(database);
  }

  /** False when there is no such database. */
  alterDatabase(name: string, change: (current: Database) => Database): Promise<boolean> {
    const catalog = this.forChange();
    return catalog.withLock({ id: `database ${name}` }, async () => {
      const database = await this.database(name);
      if (database) await catalog.metastore.alterDatabase(change(database));
      return database !== undefined;
    });
  }

  /** False when it still has relations. */
  async dropDatabase({ name, location }: Database): Promise<boolean> {
    const { metastore, directories, pathLocks } = this.forChange();
    if (!(await metastore.dropDatabase(name))) return false;
    if (location === this.usualDatabaseLocation(name))
      await pathLocks.run([location], () => directories.removeIfEmpty(location));
    return true;
  }

  /** Drops the temporary tables of a session that has ended. */
  async dropHiddenDatabase(name: string): Promise<void> {
    const { temporary } = this.forChange().state;
    const database = await temporary.database(name);
    if (!database) return;
    for (const relation of await temporary.relations(name)) await this.drop(relation);
    await this.catalog.directories.removeIfEmpty(database.location);
    await temporary.dropDatabase(name);
  }

  /** Sorted by name. */
  async relations(database: string): Promise<Relation[]> {
    return (await this.catalog.storeOf(database).relations(database)).filter((relation) => !isUnfinished(relation));
  }

  async relation(name: TableName): Promise<Relation | undefined> {
    const relation = await this.catalog.named(name);
    if (!relation || isUnfinished(relation)) return undefined;
    return (await this.parts.columnIntents.complete(relation.id)) ? this.catalog.named(name) : relation;
  }

  /** Also by a table that is still being filled. */
  async isTaken(name: TableName): Promise<boolean> {
    const relation = await this.catalog.named(name);
    return relation !== undefined && !this.parts.abandoned.has(relation.id);
  }

  /** Waits for a commit under way, since a native table loses its files a moment before its entry. */
  isGone(relation: Relation): Promise<boolean> {
    return this.catalog.withLock(relation, async () => (await this.catalog.named(relation))?.id !== relation.id);
  }

  /** Runs `work` while no other that was given here is under way for this table. */
  changingRows<T>({ id }: Relation, work: () => Promise<T>, signal: AbortSignal): Promise<T> {
    return changers.run(id, work, signal);
  }

  tablesAt(location: string): Promise<Table[]> {
    return this.catalog.ownership.tablesAt(location);
  }

  indexesOf(base: Relation): Promise<IndexTable[]> {
    return this.catalog.indexesOf(base);
  }

  /** Undefined also where a handler tracks partitions itself. */
  partition(relation: Relation, name: string): Promise<Partition | undefined> {
    return this.catalog.partition(relation, name);
  }

  /** At least those that pass `filter`. Undefined when the relation is not partitioned. */
  async listPartitions(
    relation: Relation,
    filter: PartitionFilter,
    context: DdlContext,
  ): Promise<PartitionListing | undefined> {
    if (!isTable(relation) || relation.storage) return listPartitions(relation, filter, this.catalog);
    return this.handlerOf(relation).listPartitions?.(relation, context);
  }

  /** Call `checkWritable` before writing through the handle. */
  async open(table: Table, options: OpenOptions): Promise<TableHandle> {
    return this.handlerOf(table).open(table, options);
  }

  checkUsable(table: Table): void {
    const problem = this.parts.unusable.get(table.id);
    if (problem !== undefined) throw executionError(`The table ${nameOf(table)} cannot be used: ${problem}`);
  }

  checkWritable(relation: Relation): void {
    this.forChange();
    if (isTable(relation)) this.checkUsable(relation);
  }

  /** The handler, for a change to the table that needs nothing more of the catalog. */
  writerOf(table: Table): StorageHandler {
    this.forChange();
    return this.handlerOf(table);
  }

  /** For the changes that only native tables have. */
  get nativeWriter(): NativeTables {
    this.forChange();
    return this.handlers.native;
  }

  /** Throws unless LOAD DATA may move these files into `target`. */
  checkTakeable(files: readonly string[], target: Table): Promise<void> {
    return this.catalog.ownership.checkTakeable(files, target);
  }

  /** Throws if the files are those of an ACID, Delta or Hudi table, whose rows are not simply theirs. */
  checkPlainFiles(files: readonly string[]): Promise<void> {
    return this.catalog.foreignTables.checkFiles(files);
  }

  /** The new table, or undefined when its name is taken. Without `hasLocation` it gets a directory of its own. */
  async createTable(definition: TableDefinition): Promise<Table | undefined> {
    const { table, hasLocation = false } = definition;
    const handler = this.handlers.named(table.handler);
    const create = async (location: string) => {
      if (location !== table.location && isSet(table.properties, 'transactional') && !table.unfinished)
        await this.catalog.foreignTables.checkPassedOver(table.location);
      return handler.create({ ...definition, table: { ...table, location } });
    };
    const isCreated = (await handler.choosesLocation?.(definition))
      ? (await this.claimName(table)) && (await create(table.location))
      : await this.placeTable(table, hasLocation ? undefined : adoptionOf(definition, handler), create);
    return isCreated ? this.catalog.tableById(table.id) : undefined;
  }

  /**
   * Has `create` make a table while no other can take its directory. With `adoption` that is chosen here, starting from
   * the table's usual one. Undefined when the name is taken.
   */
  async placeTable<T>(
    table: Table,
    adoption: Adoption | undefined,
    create: (location: string) => Promise<T>,
  ): Promise<T | undefined> {
    const { catalog } = this;
    if (!(await this.claimName(table))) return undefined;
    return catalog.pathLocks.run([table.location], async () =>
      create(adoption ? await catalog.directories.forTable(table, adoption) : table.location),
    );
  }

  /** Shows statements a table that CREATE TABLE AS SELECT has filled. */
  finishTable(table: Table): Promise<void> {
    return this.forChange().update(table, (filled) => ({ ...filled, unfinished: undefined }));
  }

  /** Never fails. If the table cannot be dropped now, as on a full disk, it goes when its name is wanted. */
  async abandonTable(table: Table, context: DdlContext): Promise<void> {
    await this.drop(table, context).catch(() => this.parts.abandoned.add(table.id));
  }

  /** False when the name is taken. */
  createView(view: View): Promise<boolean> {
    return this.forChange().create(view);
  }

  replaceView(old: View, next: View): Promise<void> {
    return this.forChange().withLock(old, async () => replaceView(await this.catalog.current(old), next, this.catalog));
  }

  /** Removes a relation and its indexes, with the files that they own and no other table reads. */
  async drop(relation: Relation, context?: DropContext): Promise<void> {
    const catalog = this.forChange();
    if (!isTable(relation)) return catalog.drop(relation);
    const isDeleted = context?.purge ?? ownsFiles(relation);
    const left = (await this.mayBeChosen(relation)) ? [relation.location] : [];
    await catalog.droppedFiles.record(left, { isDeleted });
    if (this.parts.unusable.has(relation.id)) return catalog.drop(relation);
    await this.handlers.named(relation.handler).drop(relation, context);
    this.parts.abandoned.delete(relation.id);
    // Again, since some of the files or all of them have gone.
    if (isDeleted) await catalog.droppedFiles.record(left, { isDeleted });
    if (relation.kind === 'index') unlessDiskIsFull(() => catalog.indexStamps.forget(relation));
    for (const index of await catalog.indexesOf(relation)) await this.drop(index, context);
  }

  /** Only a native table's directory can follow its name. */
  async rename(relation: Relation, to: TableName): Promise<void> {
    this.forChange();
    const [source, target] = [await this.database(relation.database), await this.database(to.database)];
    if (!source || !target) throw semanticError(ErrorCode.databaseNotFound, `Database does not exist: ${to.database}`);
    const move = { from: usualLocation(source, relation.name, false), to: usualLocation(target, to.name, false) };
    if (isTable(relation) && relation.storage) return this.handlers.native.rename(relation, to, move);
    return this.updateEntry(relation, (current) => ({ ...current, database: to.database, name: to.name }));
  }

  /** For what the metastore alone keeps, such as the owner and the constraints. */
  updateEntry<R extends Relation>(relation: R, change: (current: R) => R): Promise<void> {
    return this.forChange().withLock(relation, () => this.catalog.update(relation, change));
  }

  async alter(relation: Relation, change: TableChange, context: RunningContext): Promise<void> {
    const catalog = this.forChange();
    if (!isTable(relation)) return catalog.withLock(relation, () => alterView(relation, change, catalog));
    const handler = this.handlerOf(relation);
    const alter = () => {
      if (!handler.alter) throw unsupported(`ALTER TABLE on a table that is STORED BY ${handler.name.toUpperCase()}`);
      return handler.alter(relation, change, context);
    };
    if (!('cascade' in change) || !handler.schemaCommitPoint?.(relation)) return alter();
    return this.parts.columnIntents.during(relation, change, context.settings, alter);
  }

  async addPartitions(
    relation: Relation,
    additions: readonly PartitionAddition[],
    ifNotExists: boolean,
  ): Promise<void> {
    const catalog = this.forChange();
    if (!isTable(relation))
      return catalog.withLock(relation, () => addViewPartitions(relation, additions, ifNotExists, catalog));
    return this.handlers.native.addPartitions(relation, additions, ifNotExists);
  }

  /** Whether a later table could be given the table's directory. Any other is not worth a listing over the network. */
  private async mayBeChosen({ location, database }: Table): Promise<boolean> {
    if (location === '' || isHiddenDatabase(database)) return false;
    if (supports(location, 'offline')) return true;
    const databases = await mapConcurrently(await this.databaseNames(), (name) => this.database(name));
    const homes = databases.flatMap((each) => [each?.location ?? [], each?.managedLocation ?? []].flat());
    return homes.some((home) => isWithin(pathOf(location), pathOf(home)));
  }

  /** False when the name is taken by something that does not give way. */
  private async claimName(name: TableName): Promise<boolean> {
    const rival = await this.forChange().named(name);
    if (rival && !this.parts.abandoned.has(rival.id)) return false;
    if (rival) await this.drop(rival);
    return true;
  }

  private handlerOf(table: Table): StorageHandler {
    this.checkUsable(table);
    return this.handlers.named(table.handler);
  }

  private forChange(): Catalog {
    if (this.principal.isReadOnly) throw permissionError(`user ${this.principal.name} is read-only`);
    return this.catalog;
  }
}
