// The metastore's Iceberg tables as REST clients see and change them.
import { randomUUID } from 'node:crypto';
import type { CatalogService } from '../../../catalog/catalog-service.js';
import { fullName, type TableName } from '../../../core/names.js';
import { isTable, type Relation, type Table } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import { MetastorePointer } from '../catalogs/metastore.js';
import type { Version } from '../catalogs/pointer.js';
import { register } from '../ddl/create.js';
import { asRegistered, isOverlay, pointerOf, PURGE, withoutStaleConstraints } from '../entry.js';
import { readMetadata } from '../format/metadata-file.js';
import type { TableMetadata } from '../format/metadata.js';
import { currentMapping, NAME_MAPPING, withMapping } from '../format/name-mapping.js';
import type { IcebergHandler } from '../handler.js';
import { checkNewDirectories, withOuterDirectories } from '../outer-directories.js';
import { commit, openMetadata } from '../pointer.js';
import { surveyIfReadable } from '../upkeep/survey.js';
import { asBadRequest, commitFailed, RestError } from './errors.js';
import { checkLocations } from './locations.js';
import type { CommitRequest, CreateRequest, RegisterRequest, Update } from './messages.js';
import { builtMetadata, requestedMetadata } from './new-table.js';
import { checkRequirements } from './requirements.js';
import { withSecretsRestored } from './secrets.js';
import { applyUpdates } from './updates.js';

/** A table that is to be. */
export interface NewTable extends TableName {
  /** Where it goes unless the client says otherwise. */
  readonly location: string;
  readonly owner: string;
}

const alreadyExists = (name: TableName) =>
  new RestError('AlreadyExistsException', `Table already exists: ${fullName(name)}`);

export const noSuchTable = (name: string): RestError =>
  new RestError('NoSuchTableException', `Table does not exist: ${name}`);

/** A client's `external.table.purge` decides what DROP TABLE does, as it would in Hive. */
function withOwnership(entry: Table, updates: readonly Update[]): Table {
  const properties = new Map(entry.properties);
  for (const update of updates) {
    const value = update.action === 'set-properties' ? update.updates[PURGE] : undefined;
    if (value !== undefined) properties.set(PURGE, value);
    if (update.action === 'remove-properties' && update.removals.includes(PURGE)) properties.delete(PURGE);
  }
  return { ...entry, properties };
}

const unmasked = (updates: readonly Update[], stored?: TableMetadata['properties']): Update[] =>
  updates.map((update) =>
    update.action === 'set-properties' ? { ...update, updates: withSecretsRestored(update.updates, stored) } : update,
  );

/** A client may add files without ids to a table whose mapping an earlier writer let fall behind. */
function withNamesForNewFiles(next: TableMetadata, updates: readonly Update[]): TableMetadata {
  const isMapped = next.properties[NAME_MAPPING] !== undefined;
  return isMapped && updates.some(({ action }) => action === 'add-snapshot')
    ? withMapping(next, currentMapping(next))
    : next;
}

/** The tables as one principal sees them. */
export class ServedTables {
  private readonly context: StorageContext;

  constructor(
    private readonly handler: IcebergHandler,
    private readonly catalog: CatalogService,
  ) {
    this.context = handler.context;
  }

  async list(database: string): Promise<string[]> {
    return (await this.catalog.relations(database)).flatMap((table) => (this.isServed(table) ? table.name : []));
  }

  async require(name: TableName): Promise<Table> {
    const table = await this.catalog.relation(name);
    if (table && this.isServed(table)) return table;
    throw noSuchTable(fullName(name));
  }

  async load(name: TableName): Promise<Version> {
    const table = await this.require(name);
    this.catalog.checkUsable(table);
    return new MetastorePointer(table, this.context).load();
  }

  /** Nothing is stored until the client commits it. */
  async stage(table: NewTable, request: CreateRequest): Promise<TableMetadata> {
    const staged = await this.place(
      table,
      requestedMetadata(request, table.location),
      typeof request.location === 'string',
      async (entry, metadata) => {
        await checkNewDirectories(entry, metadata, undefined, this.context.catalog);
        return metadata;
      },
    );
    if (staged) return staged;
    throw alreadyExists(table);
  }

  async create(table: NewTable, request: CreateRequest): Promise<Version> {
    const version = await this.insert(
      table,
      requestedMetadata(request, table.location),
      typeof request.location === 'string',
    );
    if (version) return version;
    throw alreadyExists(table);
  }

  async commitStaged(table: NewTable, { requirements, updates }: CommitRequest): Promise<Version> {
    if (requirements.some(({ type }) => type !== 'assert-create'))
      throw new RestError('BadRequestException', 'A table that is being created can have no other requirement');
    const hasLocation = updates.some(({ action }) => action === 'set-location');
    const version = await this.insert(table, builtMetadata(unmasked(updates), table.location), hasLocation);
    if (version) return version;
    throw commitFailed(`Requirement failed: the table ${fullName(table)} already exists`);
  }

  async commit(name: TableName, { requirements, updates }: CommitRequest): Promise<Version> {
    const { context } = this;
    const table = await this.require(name);
    this.catalog.checkWritable(table);
    let borrowed: string[] = [];
    const change = async (base: TableMetadata, now: number) => {
      checkRequirements(requirements, base);
      const next = withNamesForNewFiles(applyUpdates(base, unmasked(updates, base.properties), now), updates);
      borrowed = await checkLocations(next, base, context.fileStore);
      return next;
    };
    const entry = (old: Table) =>
      withOuterDirectories(withOwnership(withoutStaleConstraints(old), updates), borrowed, false);
    try {
      return (await commit(await openMetadata(table, context, context.settings), change, { entry })).after;
    } catch (error) {
      throw (await context.catalog.find(table)) ? error : noSuchTable(fullName(name));
    }
  }

  async register(table: NewTable, { 'metadata-location': location, overwrite }: RegisterRequest): Promise<Version> {
    const { catalog, guard, fileStore } = this.context;
    const version = { location, metadata: await readMetadata(location, fileStore).catch(asBadRequest) };
    guard.readable(version.metadata.location);
    const entry = { ...this.entryOf(table), location: version.metadata.location };
    if (await this.catalog.placeTable(entry, undefined, () => register(entry, version, this.context))) return version;
    const old = await this.catalog.relation(table);
    if (!old || !overwrite || !this.isServed(old)) throw alreadyExists(table);
    const surveyed = await surveyIfReadable(version, fileStore);
    const disowned = (each: Table) => withOwnership(each, [{ action: 'remove-properties', removals: [PURGE] }]);
    const pointer = new MetastorePointer(old, this.context, {
      entry: (each) => surveyed(disowned(asRegistered(withoutStaleConstraints(each)))),
    });
    // Recovery could no longer tell which of the old table's commits landed.
    catalog.intents.flush();
    if (await catalog.withLock(old, () => pointer.move(pointerOf(old), version))) return version;
    throw alreadyExists(table);
  }

  async rename(from: TableName, to: TableName): Promise<void> {
    const table = await this.require(from);
    if (await this.catalog.isTaken(to)) throw alreadyExists(to);
    return this.catalog.rename(table, to);
  }

  async drop(name: TableName, purge: boolean): Promise<void> {
    return this.catalog.drop(await this.require(name), { settings: this.context.settings, purge });
  }

  /** An overlay is served by its own catalog. Passing requests on could send them round in a circle. */
  private isServed(relation: Relation): relation is Table {
    return isTable(relation) && relation.handler === this.handler.name && !isOverlay(relation);
  }

  private entryOf(table: NewTable, purge?: string): Table {
    return {
      ...table,
      ...{ id: randomUUID(), version: 0, kind: 'table', isExternal: true, handler: this.handler.name },
      ...{ columns: [], partitionColumns: [], constraints: [] },
      createdAt: Date.now(),
      properties: new Map(purge === undefined ? [] : [[PURGE, purge]]),
    };
  }

  /** Without `hasLocation`, the metadata's is only the usual one. Undefined when the name is taken. */
  private async place<T>(
    table: NewTable,
    metadata: TableMetadata,
    hasLocation: boolean,
    work: (entry: Table, metadata: TableMetadata, borrowed: string[]) => Promise<T>,
  ): Promise<T | undefined> {
    const borrowed = await checkLocations(metadata, undefined, this.context.fileStore);
    const entry = {
      ...this.entryOf({ ...table, location: metadata.location }, metadata.properties[PURGE]),
      createdAt: metadata['last-updated-ms'],
    };
    return this.catalog.placeTable(entry, hasLocation ? undefined : 'none', (location) =>
      work(entry, { ...metadata, location }, borrowed),
    );
  }

  private insert(table: NewTable, metadata: TableMetadata, hasLocation: boolean): Promise<Version | undefined> {
    return this.place(table, metadata, hasLocation, (entry, placed, borrowed) =>
      new MetastorePointer(entry, this.context, {
        entry: (each) => withOuterDirectories(each, borrowed, false),
      }).create(placed),
    );
  }
}
