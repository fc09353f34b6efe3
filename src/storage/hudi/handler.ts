import { unsupported } from '../../core/errors.js';
import type { Settings } from '../../core/settings/settings.js';
import { supports } from '../../fs/schemes.js';
import type { Table } from '../../spi/catalog.js';
import type { Procedure } from '../../spi/procedures.js';
import type { Relocation } from '../../spi/relocation.js';
import type { PlanRunner } from '../../spi/row-changes.js';
import type { OpenOptions, TableHandle } from '../../spi/storage-handler.js';
import type {
  DdlContext,
  PartitionFilter,
  PartitionListing,
  RunningContext,
  TableChange,
  TableDefinition,
} from '../../spi/table-definition.js';
import type { VersionedCommand, VersionedHandler } from '../../spi/versioned-tables.js';
import type { StorageContext } from '../context.js';
import { REALTIME_FORMAT, SNAPSHOT_FORMAT } from './class-names.js';
import { type HudiIntent, INTENT_OWNER } from './intents.js';

/** Apache Hudi tables. Their code loads when the first one is used. */
export class HudiHandler implements VersionedHandler {
  readonly name = 'hudi';
  readonly classNames = [];
  readonly inputFormats = [SNAPSHOT_FORMAT, REALTIME_FORMAT];
  readonly hasHistory = true;
  readonly isSelfDescribing = true;

  constructor(private readonly context: StorageContext) {}

  recover(): Promise<void> {
    return this.context.catalog.intents.recover<HudiIntent>(INTENT_OWNER, {
      needsNetwork: ({ location }) => !supports(location, 'offline'),
      clear: async (intent) => (await import('./upkeep/recover.js')).recover(intent, this.context),
    });
  }

  async relocate(table: Table, relocation: Relocation): Promise<void> {
    if (relocation.isInside(table.location) && relocation.owns(table.location))
      await (await import('./upkeep/relocate.js')).dropPendingPlans(await this.read(table, this.context.settings));
  }

  schemaCommitPoint(): 'files' {
    return 'files';
  }

  async open(table: Table, options: OpenOptions): Promise<TableHandle> {
    return (await import('./handle.js')).openHandle(await this.read(table, options.settings), options);
  }

  async create(definition: TableDefinition): Promise<boolean> {
    return (await import('./ddl/create.js')).createTable(definition, this.context);
  }

  async drop(table: Table): Promise<void> {
    return (await import('./ddl/drop.js')).dropTable(table, this.context);
  }

  async alter(table: Table, change: TableChange, running: RunningContext): Promise<void> {
    return (await import('./ddl/alter.js')).alterTable(table, change, running, this.context);
  }

  async truncate(table: Table, filter: PartitionFilter, { runner }: RunningContext): Promise<void> {
    const { dropPartitions } = await import('./write/drop-partitions.js');
    return dropPartitions(await this.readerOf(table, runner), [filter], false, runner);
  }

  async listPartitions(table: Table, { settings }: DdlContext): Promise<PartitionListing | undefined> {
    return (await import('./description.js')).listPartitions(await this.read(table, settings));
  }

  async execute(table: Table, command: VersionedCommand, runner: PlanRunner): Promise<void> {
    if (command.kind !== 'compact')
      throw unsupported('This statement on a Hudi table', 'It has OPTIMIZE TABLE, and procedures for CALL.');
    const { cluster, optimization } = await import('./upkeep/cluster.js');
    const reader = await this.readerOf(table, runner);
    await cluster(reader, optimization(command, reader.table), runner);
  }

  async procedures(): Promise<readonly Procedure[]> {
    return (await import('./procedures.js')).procedures(this.context);
  }

  private async read(table: Table, settings: Settings) {
    return (await import('./table.js')).HudiTable.open(table, this.context, settings);
  }

  private async readerOf(table: Table, runner: PlanRunner) {
    return (await import('./handle.js')).readerOf(await this.read(table, runner.settings), runner);
  }
}
