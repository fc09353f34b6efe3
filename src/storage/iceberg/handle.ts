import { invalid } from '../../core/errors.js';
import { fullName } from '../../core/names.js';
import type { Predicate } from '../../core/filters/predicate.js';
import type { Column, Table } from '../../spi/catalog.js';
import type { ChangeableTable, RowChanger } from '../../spi/row-changes.js';
import type { ScanPlan, ScanRequest } from '../../spi/scan.js';
import type { ServedTable } from '../../spi/served-tables.js';
import type { OpenOptions, Pushdown, TableVersion } from '../../spi/storage-handler.js';
import type { TableDescription } from '../../spi/table-definition.js';
import { withDescendants } from '../../spi/versioned-files.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { isOverlay } from './entry.js';
import { defaultConstraint } from './format/defaults.js';
import { currentSchema, headOf, MAIN } from './format/metadata.js';
import { hiveColumns, tableFields } from './format/schema.js';
import { describeTable } from './inspect/description.js';
import type { OpenedTable } from './pointer.js';
import { rowChanger } from './rows/row-changer.js';
import type { ReadBranch } from './rows/row-work.js';
import { SnapshotFiles } from './scan/snapshot-files.js';
import { TableReader } from './scan/table-reader.js';
import { requireBranch, requireRef, requireSnapshot } from './scan/versions.js';
import { beginInsert } from './write/insert.js';

export const REF_PART = /^(branch|tag)_(.+)$/s;

/** An Iceberg table as of one snapshot of one metadata file. */
export class IcebergHandle implements ChangeableTable, ServedTable {
  readonly table: Table;
  readonly columns: readonly Column[];
  readonly hiddenColumns: readonly Column[];
  readonly reader: TableReader;
  readonly servedSnapshot: bigint | undefined;
  /** Undefined for a tag or the past. */
  private readonly branchName: string | undefined;

  constructor(
    private readonly opened: OpenedTable,
    private readonly options: OpenOptions,
  ) {
    const { table, metadata, context } = opened;
    const [, type, name = MAIN] = REF_PART.exec(options.part ?? '') ?? [];
    const { asOf } = options;
    if (asOf && type) throw invalid('A branch or tag cannot be combined with FOR SYSTEM_TIME or FOR SYSTEM_VERSION');
    const ref = type === 'tag' ? requireRef(metadata, name, type)[0] : requireBranch(metadata, name);
    const snapshot = asOf ? requireSnapshot(metadata, asOf) : headOf(metadata, ref);
    // A branch has the table's schema, and any other snapshot the one that it was written with.
    const isBranch = asOf ? asOf.by === 'name' && requireRef(metadata, asOf.name)[1].type === 'branch' : type !== 'tag';
    const written = isBranch
      ? undefined
      : metadata.schemas.find((each) => each['schema-id'] === snapshot?.['schema-id']);
    const schema = written ?? currentSchema(metadata);
    this.reader = new TableReader(new SnapshotFiles(metadata, snapshot, context.fileStore), tableFields(schema));
    this.table = { ...table, constraints: [...table.constraints, ...this.reader.fields.flatMap(defaultConstraint)] };
    this.columns = hiveColumns(schema);
    this.hiddenColumns = this.reader.splits.hiddenColumns;
    // A client reads a snapshot by its id with the schema that it was written with.
    const isServed =
      !isOverlay(table) &&
      table.temporaryIn === undefined &&
      snapshot?.['schema-id'] === schema['schema-id'] &&
      !withDescendants(this.reader.fields).some((field) => field.foreignType);
    this.servedSnapshot = isServed ? snapshot['snapshot-id'] : undefined;
    this.branchName = isBranch && !asOf ? ref : undefined;
  }

  describe(): TableDescription {
    return describeTable(this.opened, this.options.settings);
  }

  history(): Promise<TableVersion[]> {
    const { metadata } = this.opened;
    const current = headOf(metadata, MAIN);
    return Promise.resolve(
      metadata.snapshots.map((snapshot) => ({
        id: String(snapshot['snapshot-id']),
        committedAt: snapshot['timestamp-ms'],
        operation: snapshot.summary.operation ?? '',
        isCurrent: snapshot === current,
        summary: new Map(Object.entries(snapshot.summary).filter(([key]) => key !== 'operation')),
      })),
    );
  }

  pushdown(predicate: Predicate): Pushdown {
    return this.reader.decides(predicate) ? 'exact' : 'inexact';
  }

  planScan(request: ScanRequest): Promise<ScanPlan> {
    return this.reader.planScan(request);
  }

  beginWrite(request: WriteRequest): Promise<PendingWrite> {
    return beginInsert(this.branch(), this.reader, request);
  }

  rowChanger(): RowChanger {
    return rowChanger(this.branch());
  }

  branch(): ReadBranch {
    const { opened, branchName: branch, reader } = this;
    if (branch === undefined)
      throw invalid(`Only a branch of ${fullName(this.table)} can be written to, and not a tag`);
    return { ...opened, branch, reader, handle: this };
  }
}
