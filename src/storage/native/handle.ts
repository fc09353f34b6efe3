import { BIGINT } from '../../core/data/types.js';
import { allColumns, type Column, type Table } from '../../spi/catalog.js';
import type { TableOrPartition } from '../../spi/native-tables.js';
import { BLOCK_OFFSET, type ScanPlan, type ScanRequest } from '../../spi/scan.js';
import type { Pushdown, TableHandle } from '../../spi/storage-handler.js';
import type { TableDescription } from '../../spi/table-definition.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { NativeScan } from './scan.js';
import type { Snapshot } from './snapshot.js';
import type { NativeStore } from './store.js';
import { beginWrite } from './write.js';

export class NativeHandle implements TableHandle {
  readonly columns: readonly Column[];
  readonly hiddenColumns: readonly Column[] = [{ name: BLOCK_OFFSET, type: BIGINT }];
  /** Taken by the first scan and kept until the last is released. */
  private snapshot: Snapshot | undefined;
  private scans = 0;

  constructor(
    readonly table: Table,
    protected readonly store: NativeStore,
    /** Reads these in place of the whole table. */
    private readonly parts?: readonly TableOrPartition[],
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
    const { snapshots } = this.store;
    const snapshot = (this.snapshot ??= snapshots.take(this.table.id));
    this.scans++;
    const release = () => {
      if (--this.scans > 0) return;
      this.snapshot = undefined;
      // What a failure leaves behind is in the server's scratch directory, which the next start empties.
      snapshots.close(snapshot).catch(() => undefined);
    };
    try {
      return { ...(await new NativeScan(this.table, snapshot, request, this.store).plan(this.parts)), release };
    } catch (error) {
      release();
      throw error;
    }
  }

  beginWrite(request: WriteRequest): Promise<PendingWrite> {
    return beginWrite(this.table, request, this.store);
  }
}
