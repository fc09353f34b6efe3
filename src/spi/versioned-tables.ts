// The statements that only a table format with snapshots has.
import type { Predicate } from '../core/filters/predicate.js';
import type { Properties, SortColumn, Table } from './catalog.js';
import type { Clustering } from './clustering.js';
import type { PlanRunner } from './row-changes.js';
import type { StorageHandler, TableHandle, TimeTravel } from './storage-handler.js';
import type { PartitionTransform, WriteOrder } from './table-definition.js';

export type RefType = 'branch' | 'tag';

export interface Retention {
  readonly refMillis?: number | undefined;
  readonly minSnapshots?: number | undefined;
  readonly snapshotMillis?: number | undefined;
}

/** `Version` is an expression in a syntax tree, and its value in a command. */
export type HistoryChange<Version = TimeTravel> =
  | {
      readonly kind: 'set-ref';
      readonly type: RefType;
      readonly name: string;
      /** `replace` needs the ref to exist. */
      readonly mode: 'create' | 'if-not-exists' | 'create-or-replace' | 'replace';
      /** Without it, the current snapshot. */
      readonly version?: Version | undefined;
      readonly retention: Retention;
    }
  | { readonly kind: 'drop-ref'; readonly type: RefType; readonly name: string; readonly ifExists: boolean }
  | { readonly kind: 'rename-branch'; readonly name: string; readonly to: string }
  /** Without `branch`, the main one. */
  | { readonly kind: 'fast-forward'; readonly branch?: string | undefined; readonly to: string }
  | { readonly kind: 'cherry-pick' | 'rollback' | 'set-current'; readonly version: Version };

/** Times are milliseconds since 1970. What is left out follows the table's properties. */
export type Expiry =
  | { readonly by: 'age'; readonly olderThan?: number | undefined; readonly retainLast?: number | undefined }
  | { readonly by: 'id'; readonly ids: readonly bigint[] }
  | { readonly by: 'range'; readonly from: number; readonly to: number };

/** Keeps rows together that are close in all of the columns. */
export interface Curve extends Pick<Clustering, 'curve' | 'directions'> {
  readonly columns: readonly string[];
}

export interface Compaction {
  readonly kind: 'compact';
  /** A minor one leaves large files alone. */
  readonly minor: boolean;
  /** Files that cannot match it are left alone. */
  readonly predicate: Predicate;
  /** With neither, the table's own order. */
  readonly orderBy: readonly SortColumn[];
  readonly curve?: Curve | undefined;
}

export type LayoutChange =
  | { readonly kind: 'set-partition-spec'; readonly transforms: readonly PartitionTransform[] }
  | { readonly kind: 'set-write-order'; readonly order: WriteOrder };

export type VersionedCommand =
  | HistoryChange
  | LayoutChange
  | Compaction
  | { readonly kind: 'expire-snapshots'; readonly expiry: Expiry }
  | { readonly kind: 'delete-orphans'; readonly olderThan?: number | undefined }
  | { readonly kind: 'rewrite-manifests' };

export interface VersionedHandler extends StorageHandler {
  /** May return a line for the operation log. */
  execute(table: Table, command: VersionedCommand, runner: PlanRunner): Promise<string | void>;
  /** Takes over another handler's table, and leaves its files where they are. */
  adopt?(source: TableHandle, properties: Properties, runner: PlanRunner): Promise<void>;
}

export const isVersioned = (handler: StorageHandler): handler is VersionedHandler => 'execute' in handler;
