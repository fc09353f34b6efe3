import { BIGINT } from '../../core/data/types.js';
import { pathOf } from '../../fs/location.js';
import { allColumns, type Column, type Table } from '../../spi/catalog.js';
import { BLOCK_OFFSET, type ScanPlan, type ScanRequest } from '../../spi/scan.js';
import type { Pushdown, TableHandle } from '../../spi/storage-handler.js';
import type { TableDescription } from '../../spi/table-definition.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { allHolders } from './holders.js';
import type { Holder } from './layouts.js';
import { planScan, type TableVersion } from './scan.js';
import type { NativeStore } from './store.js';
import { beginWrite } from './write.js';

export class NativeHandle implements TableHandle {
  readonly columns: readonly Column[];
  readonly hiddenColumns: readonly Column[] = [{ name: BLOCK_OFFSET, type: BIGINT }];
  /** Taken by the first scan and kept until the last is released. */
  private version: Promise<TableVersion> | undefined;
  private scans = 0;

  constructor(
    readonly table: Table,
    protected readonly store: NativeStore,
    /** Reads these in place of the whole table. */
    private readonly holders?: readonly Holder[],
  ) {
    this.columns = allColumns(table);
  }

  describe(): TableDescription {
    const { storage, properties } = this.table;
    const { serde = '', inputFormat = '', outputFormat = '' } = storage ?? {};
    return { partitionTransforms: [], serde, inputFormat, outputFormat, properties };
  }

  pushdown(): Pushdown {
    return 'inexact';
  }

  async planScan(request: ScanRequest): Promise<ScanPlan> {
    const version = (this.version ??= this.store.inTurn(() => this.takeVersion()));
    this.scans++;
    const release = () => {
      if (--this.scans > 0) return;
      this.version = undefined;
      // What a failure leaves behind is in the server's scratch directory, which the next start empties.
      version.then(({ snapshot }) => this.store.snapshots.close(snapshot)).catch(() => undefined);
    };
    try {
      return { ...(await planScan(this.table, await version, request, this.store.fileStore)), release };
    } catch (error) {
      release();
      throw error;
    }
  }

  beginWrite(request: WriteRequest): Promise<PendingWrite> {
    return beginWrite(this.table, request, this.store);
  }

  private takeVersion(): TableVersion {
    const current = this.store.current(this.table);
    const holders = this.holders ?? allHolders(current, this.store);
    return { holders, snapshot: this.store.snapshots.take(holders.map(({ location }) => pathOf(location))) };
  }
}
