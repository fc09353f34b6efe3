import type { Field } from '../../../core/data/types.js';
import type { ColumnRef } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import type { TableHandle } from '../../../spi/storage-handler.js';
import type { DataFile } from '../format/manifests.js';
import type { Task } from '../scan/snapshot-files.js';
import { Internal } from '../scan/splits.js';
import type { TableReader } from '../scan/table-reader.js';
import { DataWriter, type RowOrder } from '../write/data-writer.js';
import { NewFiles } from '../write/new-files.js';
import { commitSnapshot, type OpenedBranch, type SnapshotChange } from '../write/snapshots.js';
import { scanSplits, type Rows } from '../../plans.js';

/** A branch that a statement reads in order to change it. */
export interface ReadBranch extends OpenedBranch {
  readonly handle: TableHandle;
  readonly reader: TableReader;
}

/** One statement's reading, writing and committing of a branch's rows. */
export class RowWork {
  private constructor(
    readonly branch: ReadBranch,
    readonly files: NewFiles,
    readonly runner: PlanRunner,
  ) {}

  static run<T>(branch: ReadBranch, runner: PlanRunner, work: (work: RowWork) => Promise<T>): Promise<T> {
    return NewFiles.during(branch, (files) => work(new RowWork(branch, files, runner)));
  }

  /** What a rewritten row keeps: the table's columns, and from version 3 on its lineage. */
  get keptFields(): Field[] {
    const { reader, metadata } = this.branch;
    return [...reader.fields, ...(metadata['format-version'] > 2 ? [Internal.rowId, Internal.rowSequence] : [])];
  }

  /** The live rows of these files, with `keptFields` and their places. */
  scan(tasks: readonly Task[]): Rows {
    const { handle, reader } = this.branch;
    const fields = [...this.keptFields, Internal.file, Internal.position];
    return scanSplits(handle, reader.splits.splitsOf(tasks), fields, this.runner);
  }

  /** `values` are those of `keptFields`. */
  async writeData(plan: Plan, values: readonly ColumnRef[], order?: RowOrder): Promise<DataFile[]> {
    const writer = new DataWriter(this.branch.metadata, this.files, values, this.runner.call, order);
    return writer.place(await this.runner.write(plan, writer.target));
  }

  commit(change: SnapshotChange): Promise<void> {
    return commitSnapshot(this.branch, this.files, change, this.runner.beginCommit);
  }
}
