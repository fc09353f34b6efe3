import type { Settings } from '../../core/settings/settings.js';
import type { Table } from '../../spi/catalog.js';
import { refuseIndexTable } from '../../spi/native-tables.js';
import type { ScanPlan, ScanRequest } from '../../spi/scan.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { NativeHandle } from '../native/handle.js';
import type { NativeStore } from '../native/store.js';
import { lookUp } from './lookup.js';
import { readListedOffsets, usesOffsetsFile } from './offsets-file.js';

/** A native table as statements see it: a query's scans go through its indexes. */
export class IndexedHandle extends NativeHandle {
  constructor(
    table: Table,
    store: NativeStore,
    private readonly settings: Settings,
  ) {
    super(table, store);
  }

  override async planScan(request: ScanRequest): Promise<ScanPlan> {
    const { table, store, settings } = this;
    const { lookup, signal } = request;
    // A file of offsets leaves rows out, so the files that hold enough of them cannot be told in advance.
    const whole = await super.planScan(usesOffsetsFile(settings) ? { ...request, isEnough: undefined } : request);
    if (!lookup || table.kind === 'index') return whole;
    try {
      const scan = { table, whole, lookup, store, settings, signal };
      const listed = usesOffsetsFile(settings) ? await readListedOffsets(scan) : undefined;
      return listed ?? (settings.flag('hive.optimize.index.filter') ? await lookUp(scan) : whole);
    } catch (error) {
      whole.release?.();
      throw error;
    }
  }

  override beginWrite(request: WriteRequest): Promise<PendingWrite> {
    refuseIndexTable(this.table, 'write to');
    return super.beginWrite(request);
  }
}
