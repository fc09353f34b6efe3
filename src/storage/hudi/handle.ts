import { ErrorCode, invalid, semanticError } from '../../core/errors.js';
import type { Column, Constraint, Table } from '../../spi/catalog.js';
import type { ChangeableTable, PlanRunner, RowChanger } from '../../spi/row-changes.js';
import type { ScanPlan, ScanRequest } from '../../spi/scan.js';
import type { OpenOptions, Pushdown, TableHandle, TableVersion, TimeTravel } from '../../spi/storage-handler.js';
import type { TableDescription } from '../../spi/table-definition.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { listedSplit } from '../plans.js';
import { describeTable, historyOf } from './description.js';
import { instantTime } from './format/instant-times.js';
import type { TableColumn } from './format/schema.js';
import { TableReader } from './scan/reader.js';
import { indexedColumns, indexFields } from './scan/zindex.js';
import type { HudiTable } from './table.js';
import { beginInsert } from './write/insert.js';
import { rowChanger } from './write/row-changer.js';

const notNull = ({ name }: TableColumn): Constraint => ({
  ...{ name: `${name}_required`, kind: 'not-null', columns: [name] },
  ...{ enabled: true, rely: false },
});

/** A Hudi table as of one commit. */
class HudiHandle implements ChangeableTable {
  readonly table: Table;
  readonly columns: readonly Column[];
  readonly hiddenColumns: readonly Column[];
  /** A statement that changes rows moves on to the latest commit, once it is the table's only writer. */
  reader: TableReader;

  constructor(table: HudiTable, readRows?: OpenOptions['readRows']) {
    const { entry, columns } = table;
    const required = columns.filter((column) => column.required).map(notNull);
    this.table = { ...entry, constraints: [...entry.constraints, ...required] };
    this.reader = new TableReader(table, this, readRows);
    this.columns = this.reader.view.columns;
    this.hiddenColumns = this.reader.view.hiddenColumns;
  }

  describe(): TableDescription {
    return describeTable(this.reader.table);
  }

  history(): Promise<TableVersion[]> {
    return Promise.resolve(historyOf(this.reader.table));
  }

  pushdown(): Pushdown {
    return 'inexact';
  }

  planScan(request: ScanRequest): Promise<ScanPlan> {
    return this.reader.planScan(request);
  }

  beginWrite(request: WriteRequest): Promise<PendingWrite> {
    return Promise.resolve(beginInsert(this.reader, request));
  }

  rowChanger(): RowChanger {
    return rowChanger(this);
  }
}

function travelled(table: HudiTable, asOf: TimeTravel): HudiTable {
  if (asOf.by === 'name') throw invalid(`A version of a Hudi table is the time of a commit, and not '${asOf.name}'`);
  if (asOf.by === 'version') {
    const time = String(asOf.id);
    if (table.commits.some((commit) => commit.time === time)) return table.asOf(time);
    throw invalid(`${table.name} has no commit ${time}. CALL show_commits lists them.`);
  }
  const commit = table.commitAt(asOf.millis);
  if (commit) return table.asOf(commit.time);
  const time = instantTime(asOf.millis, table.zone);
  throw invalid(`${table.name} has no commit at or before ${time} in its active timeline`);
}

async function openIndexTable({ reader, table: entry }: HudiHandle): Promise<TableHandle> {
  const index = await reader.index();
  const indexed = indexedColumns(reader.table, index.columnNames);
  const [columns, rows] = [indexFields(indexed), index.rows(indexed)];
  const amounts = { files: undefined, rows: rows.length, bytes: undefined };
  const splits = [listedSplit(entry.location, columns, rows)];
  return {
    table: entry,
    columns,
    describe: () => describeTable(reader.table),
    pushdown: () => 'unsupported',
    planScan: () => Promise.resolve({ splits, kept: amounts, total: amounts }),
  };
}

export function openHandle(
  table: HudiTable,
  { asOf, part, readRows }: OpenOptions,
): TableHandle | Promise<TableHandle> {
  if (part === undefined) return new HudiHandle(asOf ? travelled(table, asOf) : table, readRows);
  if (part !== 'zindex')
    throw semanticError(ErrorCode.tableNotFound, `Invalid metadata table name ${part}. Use zindex.`);
  if (asOf) throw invalid('The zindex of a Hudi table has no history');
  return openIndexTable(new HudiHandle(table, readRows));
}

/** For a statement that works on a table without a query. */
export const readerOf = (table: HudiTable, runner: PlanRunner): TableReader =>
  new HudiHandle(table, runner.values).reader;
