// The statements that only tables in Hive's own layout have.
import type { StorageFormat } from '../core/data/storage-format.js';
import type { Value } from '../core/data/values.js';
import { ddlError, invalid } from '../core/errors.js';
import type { TableName } from '../core/names.js';
import type { Settings } from '../core/settings/settings.js';
import { type Column, type IndexTable, nameOf, type Partition, type Relation, type Table } from './catalog.js';
import type { PartitionKey } from './partition-values.js';
import type { PlanRunner } from './row-changes.js';
import type { StorageHandler, TableHandle } from './storage-handler.js';
import type { PartitionAddition, PartitionFilter } from './table-definition.js';
import type { PendingWrite, WriteRequest } from './write.js';

/** Something with a directory of rows: a partition, or a table that has none. */
export type TableOrPartition = Table | Partition;

export const isPartition = (part: TableOrPartition): part is Partition => 'values' in part;

export function storageOf(part: TableOrPartition): StorageFormat {
  if (!part.storage) throw invalid(`${part.name} is not a native table`);
  return part.storage;
}

export interface RepairRequest {
  readonly filter: PartitionFilter;
  readonly adds: boolean;
  readonly drops: boolean;
  readonly settings: Settings;
}

/** Partition names, as they were before the repair. */
export interface Discrepancies {
  readonly notInCatalog: readonly string[];
  readonly notOnDisk: readonly string[];
  /** The directories that it passed over, since they hold the rows of dropped partitions. */
  readonly dropped: readonly string[];
}

/** The replacement of the files of a table or partition by others that are made from them. */
export interface Rewrite {
  readonly fileCount: number;
  /** Reads only those files. */
  readonly source: TableHandle;
  /** Its commit fails if the files have changed meanwhile. */
  begin(request: WriteRequest): Promise<PendingWrite>;
}

/** Gives the number of rows in each file that has some, by its location. */
export type RowCounter = (source: TableHandle) => Promise<ReadonlyMap<Value, number>>;

export interface IndexRebuild {
  /** The names of the partitions that have changed since their last rebuild. A table without any has the empty name. */
  readonly stale: readonly string[];
  /** Commits one of them, and tells how many of its files it had to read. */
  redo(partition: string): Promise<{ read: number; files: number }>;
}

export interface NativeTables extends StorageHandler {
  /** A managed table that is at `move.from`, where its name puts it, moves with the name if nothing is in the way. */
  rename(table: Table, to: TableName, move: { readonly from: string; readonly to: string }): Promise<void>;
  /** A change to the table's entry alone. */
  redefine(table: Table, change: (current: Table) => Table): Promise<void>;
  /** The same, for the partitions that have the values of `key`. */
  redefinePartitions(
    table: Table,
    key: PartitionKey,
    change: (partition: Partition, table: Table) => Partition,
  ): Promise<void>;
  retypePartitionColumn(table: Table, column: Column): Promise<void>;
  setPartitionLocation(table: Table, key: PartitionKey, location: string): Promise<void>;
  addPartitions(table: Table, additions: readonly PartitionAddition[], ifNotExists: boolean): Promise<void>;
  renamePartition(table: Table, from: PartitionKey, to: PartitionKey): Promise<void>;
  /** Moves the partitions whose leading values are `key` from one table to another. */
  exchangePartitions(from: Table, to: Table, key: PartitionKey): Promise<void>;
  /** MSCK. */
  repair(table: Table, request: RepairRequest): Promise<Discrepancies>;
  /** ANALYZE. Without `countRows` it reads no file. */
  analyze(table: Table, filter: PartitionFilter, runner: PlanRunner, countRows?: RowCounter): Promise<void>;
  beginRewrite(table: Table, key: PartitionKey): Promise<Rewrite>;
  /** INSERT OVERWRITE DIRECTORY. */
  beginDirectoryWrite(location: string, storage: StorageFormat, request: WriteRequest): Promise<PendingWrite>;

  /** The files that a path or pattern names, sorted, without those that a commit is adding or has replaced. */
  findFiles(pattern: string): Promise<string[]>;
  /** Files that are in no table, read as if `like` held them with these columns. */
  openFiles(files: readonly string[], like: Table, columns: readonly Column[]): Promise<TableHandle>;
  /** With the table's properties over the SerDe's own, as Hive passes them. */
  effectiveStorage(table: Table): Promise<StorageFormat>;

  /** The columns of the table of an index on these keys. */
  indexColumns(base: Table, keys: readonly string[]): Column[];
  /** Whether the index's format lets a query rely on it. */
  keepsEveryKey(index: IndexTable): boolean;
  beginIndexRebuild(base: Table, index: IndexTable, filter: PartitionFilter, runner: PlanRunner): Promise<IndexRebuild>;
}

export function refuseIndexTable(relation: Relation, verb: string): void {
  if (relation.kind !== 'index') return;
  const instead = 'Use ALTER INDEX or DROP INDEX.';
  throw ddlError(
    `Cannot ${verb} ${nameOf(relation)}, which is the table of the index ${relation.index.name}. ${instead}`,
  );
}
