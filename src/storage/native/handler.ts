import type { StorageFormat } from '../../core/data/storage-format.js';
import type { TableName } from '../../core/names.js';
import { findFiles } from '../../fs/globs.js';
import type { Column, IndexTable, Partition, Table } from '../../spi/catalog.js';
import { refuseIndexTable } from '../../spi/native-tables.js';
import type {
  Discrepancies,
  IndexRebuild,
  NativeTables,
  RepairRequest,
  Rewrite,
  RowCounter,
} from '../../spi/native-tables.js';
import type { PartitionKey } from '../../spi/partition-values.js';
import type { PlanRunner } from '../../spi/row-changes.js';
import type { OpenOptions, TableHandle } from '../../spi/storage-handler.js';
import type {
  LoadRequest,
  PartitionAddition,
  PartitionFilter,
  RunningContext,
  TableChange,
  TableDefinition,
} from '../../spi/table-definition.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import type { StorageContext } from '../context.js';
import { checkIndexesStay, checkNewIndex, followDrop, indexColumns, keepsEveryKey } from '../indexes/definitions.js';
import { IndexedHandle } from '../indexes/indexed-handle.js';
import { Rebuild } from '../indexes/rebuild.js';
import { alterTable, renameTable, retypePartitionColumn } from './alter.js';
import { beginDirectoryWrite } from './directory-write.js';
import { effectiveStorage } from './layouts.js';
import { createTable, dropTable, truncateTable } from './lifecycle.js';
import { load } from './load.js';
import { looseFiles } from './loose-files.js';
import {
  addPartitions,
  exchangePartitions,
  redefinePartitions,
  renamePartition,
  setPartitionLocation,
} from './partitions.js';
import { repairTable } from './repair.js';
import { NativeStore } from './store.js';
import { analyze, beginRewrite } from './upkeep.js';

/** Tables in Hive's own layout: a directory of files, with a directory below it for each partition. */
export class NativeHandler implements NativeTables {
  readonly name = 'native';
  readonly classNames = ['org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler'];
  readonly indexColumns = indexColumns;
  readonly keepsEveryKey = keepsEveryKey;
  private readonly store: NativeStore;

  constructor(context: StorageContext) {
    this.store = new NativeStore(context);
  }

  recover(): Promise<void> {
    return this.store.recover();
  }

  open(table: Table, { settings }: OpenOptions): Promise<TableHandle> {
    return Promise.resolve(new IndexedHandle(table, this.store, settings));
  }

  async create(definition: TableDefinition): Promise<boolean> {
    if (definition.table.kind === 'index') await checkNewIndex(definition.table, this.store);
    return createTable(definition, this.store);
  }

  drop(table: Table): Promise<void> {
    return dropTable(table, this.store);
  }

  async rename(table: Table, to: TableName, move: { readonly from: string; readonly to: string }): Promise<void> {
    refuseIndexTable(table, 'alter');
    await checkIndexesStay(table, to, this.store);
    await renameTable(table, to, move, this.store);
  }

  async alter(table: Table, change: TableChange, { settings, runner }: RunningContext): Promise<void> {
    refuseIndexTable(table, 'alter');
    runner.beginCommit();
    await alterTable(table, change, settings, this.store);
    if (change.kind === 'drop-partitions') await followDrop(table, change, this.store);
  }

  truncate(
    table: Table,
    filter: PartitionFilter,
    { force, runner }: RunningContext & { readonly force: boolean },
  ): Promise<void> {
    refuseIndexTable(table, 'truncate');
    runner.beginCommit();
    return truncateTable(table, filter, force, this.store);
  }

  load(table: Table, request: LoadRequest, context: RunningContext): Promise<boolean> {
    refuseIndexTable(table, 'load data into');
    return load(table, request, context, this.store);
  }

  redefine(table: Table, change: (current: Table) => Table): Promise<void> {
    return this.store.redefine(table, change);
  }

  redefinePartitions(
    table: Table,
    key: PartitionKey,
    change: (partition: Partition, table: Table) => Partition,
  ): Promise<void> {
    return redefinePartitions(table, key, change, this.store);
  }

  retypePartitionColumn(table: Table, column: Column): Promise<void> {
    return retypePartitionColumn(table, column, this.store);
  }

  setPartitionLocation(table: Table, key: PartitionKey, location: string): Promise<void> {
    return setPartitionLocation(table, key, location, this.store);
  }

  addPartitions(table: Table, additions: readonly PartitionAddition[], ifNotExists: boolean): Promise<void> {
    return addPartitions(table, additions, ifNotExists, this.store);
  }

  renamePartition(table: Table, from: PartitionKey, to: PartitionKey): Promise<void> {
    return renamePartition(table, from, to, this.store);
  }

  exchangePartitions(from: Table, to: Table, key: PartitionKey): Promise<void> {
    return exchangePartitions(from, to, key, this.store);
  }

  repair(table: Table, request: RepairRequest): Promise<Discrepancies> {
    return repairTable(table, request, this.store);
  }

  analyze(table: Table, filter: PartitionFilter, runner: PlanRunner, countRows?: RowCounter): Promise<void> {
    return analyze(table, filter, runner, this.store, countRows);
  }

  beginRewrite(table: Table, key: PartitionKey): Promise<Rewrite> {
    return beginRewrite(table, key, this.store);
  }

  beginDirectoryWrite(location: string, storage: StorageFormat, request: WriteRequest): Promise<PendingWrite> {
    return beginDirectoryWrite(location, storage, request, this.store);
  }

  async findFiles(pattern: string): Promise<string[]> {
    return this.store.withoutHidden((await findFiles(pattern, this.store.fileStore)) ?? []);
  }

  openFiles(files: readonly string[], like: Table, columns: readonly Column[]): Promise<TableHandle> {
    return looseFiles(files, like, columns, this.store.fileStore);
  }

  effectiveStorage(table: Table): Promise<StorageFormat> {
    return effectiveStorage(table, table, this.store.fileStore);
  }

  beginIndexRebuild(
    base: Table,
    index: IndexTable,
    filter: PartitionFilter,
    runner: PlanRunner,
  ): Promise<IndexRebuild> {
    return Rebuild.begin(base, index, filter, this.store, runner);
  }
}
