import type { Properties } from '../../spi/catalog.js';
import type { Curve, HistoryChange, LayoutChange } from '../../spi/versioned-tables.js';
import type { Expression, Node, OrderItem, QualifiedName, Relation, TableReference } from './query.js';
import type { PartitionSpec } from './statements.js';

/** A snapshot by its time, by its id or name, or by whichever of time and id the value is. */
export interface VersionExpression {
  readonly by: 'time' | 'version' | 'time-or-id';
  readonly value: Expression;
}

export type TableProcedure =
  | HistoryChange<VersionExpression>
  | LayoutChange
  /** `argument` is a time, or a list of snapshot ids. */
  | { readonly kind: 'expire'; readonly argument?: Expression | undefined; readonly retainLast?: number | undefined }
  | { readonly kind: 'expire-between'; readonly from: Expression; readonly to: Expression }
  | { readonly kind: 'delete-orphans'; readonly olderThan?: Expression | undefined }
  | { readonly kind: 'rewrite-manifests' }
  | {
      readonly kind: 'compact';
      readonly minor: boolean;
      readonly partition: PartitionSpec;
      readonly where?: Expression | undefined;
      readonly orderBy: readonly OrderItem[];
      readonly curve?: Curve | undefined;
    };

export interface ColumnAssignment extends Node {
  readonly column: string;
  readonly value: Expression;
}

/** A WHEN clause of MERGE. DELETE and UPDATE statements have one without a condition. */
export type RowAction = Node & { readonly condition?: Expression | undefined } & (
    | { readonly kind: 'delete' }
    | { readonly kind: 'update'; readonly assignments: readonly ColumnAssignment[] }
    | {
        readonly kind: 'insert';
        readonly columns?: readonly string[] | undefined;
        readonly values: readonly Expression[];
      }
  );

export interface RowChangeStatement {
  readonly kind: 'change-rows';
  readonly operation: 'delete' | 'update' | 'merge';
  readonly target: TableReference;
  /** MERGE's USING. */
  readonly source?: Relation | undefined;
  /** WHERE, or MERGE's ON. */
  readonly condition?: Expression | undefined;
  readonly actions: readonly RowAction[];
}

export type IcebergStatement =
  | RowChangeStatement
  | { readonly kind: 'table-procedure'; readonly table: QualifiedName; readonly procedure: TableProcedure }
  | {
      readonly kind: 'convert-table';
      readonly table: QualifiedName;
      readonly handler: string;
      readonly properties: Properties;
    };
