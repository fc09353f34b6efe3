import { renamedColumnOf, withConstraintsAfter } from '../../catalog/column-changes.js';
import { unsupported } from '../../core/errors.js';
import { ownsFiles, type Properties, type Table } from '../../spi/catalog.js';
import type { Relocation } from '../../spi/relocation.js';
import type { PlanRunner } from '../../spi/row-changes.js';
import type { OpenOptions, TableHandle } from '../../spi/storage-handler.js';
import type {
  DdlContext,
  DropContext,
  PartitionFilter,
  PartitionListing,
  RunningContext,
  TableChange,
  TableDefinition,
} from '../../spi/table-definition.js';
import type { VersionedCommand, VersionedHandler } from '../../spi/versioned-tables.js';
import type { StorageContext } from '../context.js';
import { withColumnChange } from './ddl/columns.js';
import { createTable } from './ddl/create.js';
import { changeHistory } from './ddl/history.js';
import { withPartitionSpec, withWriteOrder } from './ddl/layout.js';
import { migrate } from './ddl/migrate.js';
import { setProperties, unsetProperties } from './ddl/table-properties.js';
import { catalogIn, isOverlay, METADATA_LOCATION } from './entry.js';
import { IcebergHandle, REF_PART } from './handle.js';
import { HANDLER_CLASS, listPartitions } from './inspect/description.js';
import { openMetadataTable } from './inspect/metadata-table.js';
import { type IcebergIntent, INTENT_OWNER } from './intents.js';
import { checkNoAcidFiles } from './outer-directories.js';
import { commit, openMetadata } from './pointer.js';
import { dropPartitions } from './rows/drop-partitions.js';
import { RowWork } from './rows/row-work.js';
import { compact } from './upkeep/compact.js';
import { dropTable } from './upkeep/drop.js';
import { expireSnapshots } from './upkeep/expire.js';
import { deleteOrphans } from './upkeep/orphans.js';
import { checkOtherWriters } from './upkeep/other-writers.js';
import { needsNetwork, recover } from './upkeep/recover.js';
import { surveyTable } from './upkeep/survey.js';

export class IcebergHandler implements VersionedHandler {
  readonly name = 'iceberg';
  readonly classNames = [HANDLER_CLASS];
  readonly hasHistory = true;

  constructor(readonly context: StorageContext) {}

  recover(): Promise<void> {
    const clear = (intent: IcebergIntent) => recover(intent, this.context);
    return this.context.catalog.intents.recover(INTENT_OWNER, { needsNetwork, clear });
  }

  async relocate(table: Table, relocation: Relocation, runner: PlanRunner): Promise<void> {
    return (await import('./relocation/relocate.js')).relocateTable(table, relocation, this.context, runner);
  }

  survey(table: Table): Promise<void> {
    return surveyTable(table, this.context);
  }

  async open(table: Table, options: OpenOptions): Promise<TableHandle> {
    const [opened, { part }] = [await openMetadata(table, this.context, options.settings), options];
    await checkNoAcidFiles(table, opened.metadata, this.context.catalog);
    if (part === undefined || REF_PART.test(part)) return new IcebergHandle(opened, options);
    return openMetadataTable(opened, part, options);
  }

  async create(definition: TableDefinition): Promise<boolean> {
    if (!isOverlay(definition.table)) return createTable(definition, this.context);
    return (await import('./ddl/create-overlay.js')).createOverlay(definition, this.context);
  }

  async choosesLocation({ table, settings }: TableDefinition): Promise<boolean> {
    const catalog = catalogIn(table.properties);
    if (catalog === undefined || table.properties.has(METADATA_LOCATION))
      return table.properties.has(METADATA_LOCATION);
    const { BY_LOCATION, isOwnCatalog } = await import('./catalogs/registry.js');
    return catalog !== BY_LOCATION && !isOwnCatalog(catalog, settings);
  }

  schemaCommitPoint(table: Table): 'catalog' | undefined {
    return isOverlay(table) ? 'catalog' : undefined;
  }

  storesDefaults(table: Table): boolean {
    return Number(table.properties.get('format-version')) >= 3;
  }

  async adopt(source: TableHandle, properties: Properties, runner: PlanRunner): Promise<void> {
    const { table } = source;
    if (table.handler === this.name) {
      runner.beginCommit();
      return setProperties(table, properties, this.context, runner.settings);
    }
    if (catalogIn(new Map([...table.properties, ...properties])) !== undefined)
      throw unsupported('Converting a table into another catalog');
    return migrate(source, properties, this.name, this.context, runner);
  }

  /** Recovery, which has no session, leaves other catalogs alone: their tables may have been in use since the crash. */
  drop(table: Table, session?: DropContext): Promise<void> {
    const deletesFiles = (latest: Table) =>
      session?.purge ?? (ownsFiles(latest) && (session !== undefined || !isOverlay(latest)));
    return dropTable(table, this.context, (session ?? this.context).settings, deletesFiles);
  }

  async alter(table: Table, change: TableChange, { settings, runner }: RunningContext): Promise<void> {
    const open = () => openMetadata(table, this.context, settings);
    if (change.kind !== 'drop-partitions') runner.beginCommit();
    switch (change.kind) {
      case 'set-properties':
        return setProperties(table, change.properties, this.context, settings);
      case 'unset-properties':
        return unsetProperties(table, change.keys, this.context, settings);
      case 'set-location':
        throw unsupported('Moving an Iceberg table', "Set the property 'write.data.path' to put new files elsewhere.");
      case 'drop-partitions': {
        const branch = new IcebergHandle(await open(), { settings }).branch();
        return dropPartitions(branch, change.filters, !change.ifExists, runner);
      }
      default: {
        const widen = settings.flag('iceberg.mr.schema.auto.conversion');
        await commit(await open(), (base) => withColumnChange(base, change, widen), {
          entry: (entry) => withConstraintsAfter(entry, change),
          renamedColumn: renamedColumnOf(change),
        });
      }
    }
  }

  async truncate(table: Table, filter: PartitionFilter, { settings, runner }: RunningContext): Promise<void> {
    const handle = new IcebergHandle(await openMetadata(table, this.context, settings), { settings });
    return dropPartitions(handle.branch(), [filter], false, runner);
  }

  async listPartitions(table: Table, { settings }: DdlContext): Promise<PartitionListing | undefined> {
    return listPartitions(await openMetadata(table, this.context, settings));
  }

  async execute(table: Table, command: VersionedCommand, runner: PlanRunner): Promise<string | void> {
    const opened = await openMetadata(table, this.context, runner.settings);
    const onRows = <T>(work: (work: RowWork) => Promise<T>) =>
      RowWork.run(new IcebergHandle(opened, { settings: runner.settings }).branch(), runner, work);
    if (command.kind === 'compact') return onRows((work) => compact(command, work));
    runner.beginCommit();
    switch (command.kind) {
      case 'rewrite-manifests':
        return onRows((work) => work.commit({ operation: 'replace', rewritesManifests: true }));
      case 'expire-snapshots':
        return expireSnapshots(opened, command.expiry);
      case 'delete-orphans':
        if (isOverlay(table)) await checkOtherWriters(opened, command.olderThan);
        return deleteOrphans(opened, command.olderThan);
      case 'set-partition-spec':
        return void (await commit(opened, (base) => withPartitionSpec(base, command.transforms)));
      case 'set-write-order':
        return void (await commit(opened, (base) => withWriteOrder(base, command.order)));
      default:
        return changeHistory(opened, command);
    }
  }
}
