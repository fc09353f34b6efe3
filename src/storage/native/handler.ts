import type { StorageFormat } from '../../core/data/storage-format.js';
import type { Table } from '../../spi/catalog.js';
import type { OpenOptions, StorageHandler, TableHandle } from '../../spi/storage-handler.js';
import type * as ddl from '../../spi/table-definition.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import type { StorageContext } from '../context.js';
import { checkChange, dropOrphanedIndexes, followChange, refuseIndexTable } from '../indexes/definitions.js';
import { IndexedHandle } from '../indexes/indexed-handle.js';
import { tidyAt } from '../keep-trying.js';
import { alterTable } from './alter.js';
import { beginDirectoryWrite } from './directory-write.js';
import { createTable, dropTable, truncateTable } from './lifecycle.js';
import { load } from './load.js';
import { comparableValues } from './partition-values.js';
import { NativeStore } from './store.js';

/** Tables in Hive's own layout: a directory of files, with a directory below it for each partition. Views too. */
export class NativeHandler implements StorageHandler {
  readonly name = 'native';
  readonly classNames = ['org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler'];
  /** For the statements that only native tables have. */
  readonly store: NativeStore;

  constructor(context: StorageContext) {
    this.store = new NativeStore(context);
  }

  async recover(): Promise<void> {
    const { store } = this;
    await store.recover();
    for (const index of store.catalog.orphanedIndexes())
      await tidyAt(index.location, store.fileStore, () => dropTable(index, store));
  }

  open(table: Table, { settings }: OpenOptions): Promise<TableHandle> {
    return Promise.resolve(new IndexedHandle(table, this.store, settings));
  }

  create(definition: ddl.TableDefinition): Promise<boolean> {
    return createTable(definition, this.store);
  }

  async drop(table: Table): Promise<void> {
    await dropTable(table, this.store);
    if (this.store.catalog.indexesOf(table).length > 0) await dropOrphanedIndexes(this.store);
  }

  async alter(table: Table, change: ddl.TableChange, { settings, runner }: ddl.RunningContext): Promise<void> {
    refuseIndexTable(table, 'alter');
    checkChange(table, change, this.store);
    runner.beginCommit();
    await alterTable(table, change, settings, this.store);
    await followChange(table, change, this.store);
  }

  truncate(
    table: Table,
    filter: ddl.PartitionFilter,
    { force, runner }: ddl.RunningContext & { readonly force: boolean },
  ): Promise<void> {
    refuseIndexTable(table, 'truncate');
    runner.beginCommit();
    return truncateTable(table, filter, force, this.store);
  }

  load(table: Table, request: ddl.LoadRequest, context: ddl.RunningContext): Promise<boolean> {
    refuseIndexTable(table, 'load data into');
    return load(table, request, context, this.store);
  }

  listPartitions(table: Table): Promise<ddl.PartitionListing | undefined> {
    const columns = table.partitionColumns;
    const partitions = this.store.catalog
      .partitions(table)
      .map(({ name, values }) => ({ name, values: comparableValues(values, columns) }));
    return Promise.resolve(columns.length > 0 ? { columns, partitions } : undefined);
  }

  /** Replaces the files of a directory that belongs to no table. */
  beginDirectoryWrite(location: string, storage: StorageFormat, request: WriteRequest): Promise<PendingWrite> {
    return beginDirectoryWrite(location, storage, request, this.store);
  }
}
