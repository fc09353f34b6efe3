// The logical plan: immutable data that any engine can lower.
import type { Predicate } from '../core/filters/predicate.js';
import { at } from '../core/lists.js';
import type { Callee, ColumnRef, Expr } from './expr.js';
import type { FileLayout, ScanPlan, VirtualColumn } from './scan.js';
import type { TableHandle } from './storage-handler.js';

export interface SortKey {
  readonly expr: Expr;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface Assignment {
  readonly column: ColumnRef;
  readonly expr: Expr;
}

export interface AggregateCall extends Callee {
  readonly column: ColumnRef;
  readonly args: readonly Expr[];
  readonly distinct: boolean;
  /** The order in which a function that follows its input's takes the rows of a group. The keys are columns. */
  readonly inputOrder?: readonly SortKey[] | undefined;
}

/** A frame's edge: a distance from the current row, negative before it. Infinite means unbounded. */
export interface WindowFrame {
  readonly unit: 'rows' | 'range';
  readonly start: number;
  readonly end: number;
}

export const WHOLE_PARTITION: WindowFrame = { unit: 'rows', start: -Infinity, end: Infinity };

export interface WindowCall extends AggregateCall {
  readonly partitionBy: readonly Expr[];
  readonly orderBy: readonly SortKey[];
  readonly frame: WindowFrame;
  readonly ignoreNulls: boolean;
}

export const rowNumber = (column: ColumnRef, window: Pick<WindowCall, 'partitionBy' | 'orderBy'>): WindowCall => ({
  ...window,
  column,
  name: 'row_number',
  args: [],
  distinct: false,
  ignoreNulls: false,
  frame: WHOLE_PARTITION,
});

export interface ScanColumn {
  /** Its name is the table's name for the column. */
  readonly column: ColumnRef;
  readonly virtual?: VirtualColumn;
}

export interface Scan {
  readonly kind: 'scan';
  readonly table: TableHandle;
  readonly columns: readonly ScanColumn[];
  /** What the handler agreed to use for skipping. */
  readonly predicate: Predicate;
  /** The conditions on this table alone, by which a handler can rule out whole partitions. */
  readonly conditions?: readonly Expr[];
  /** Read only as many of the files as make up this much of the table. */
  readonly sample?: { readonly unit: 'percent' | 'bytes'; readonly amount: number };
  /** Hive would answer the query without a job, and so with other readers. */
  readonly isFetched?: boolean;
  /** The files to read. The driver asks the handler for them once the plan is optimized. */
  readonly planned?: ScanPlan;
}

/** The order that Hive would give a plan's rows in, by columns that the plan has. */
export interface ColumnOrder {
  readonly keys: readonly (SortKey & { readonly expr: ColumnRef })[];
  /** No two rows have the same keys. */
  readonly isTotal: boolean;
}

/**
 * Rows that several consumers read, in one plan or in several: the nodes that have the same `source` object share one
 * evaluation of it. The source is a plan of its own, which traversals do not enter.
 */
export interface Materialize {
  readonly kind: 'materialize';
  readonly source: Plan;
  /** Those of the source's that this consumer reads. */
  readonly columns: readonly ColumnRef[];
  /** The rows are kept in no order, so this says which they had. */
  readonly order?: ColumnOrder | undefined;
  /** The consumers share the source only to save time, and need not get the same rows. */
  readonly isOptional?: boolean | undefined;
  /** The ids of the columns whose maps this consumer only writes to delimited text. */
  readonly delimitedMaps?: ReadonlySet<number>;
  /** The driver has the source evaluated before an engine sees the node. */
  readonly stored?: StoredRows | undefined;
}

/** A plan's rows, which the engine that made them keeps until they are released. */
export interface StoredRows {
  readonly plan: Plan;
  readonly isOnCluster: boolean;
  /** What that engine finds them by. */
  readonly name: string;
  readonly mayHaveStrayBytes: boolean;
  /** The layouts of the files that such bytes came from. */
  readonly layoutsWithStrayBytes?: ReadonlySet<FileLayout>;
  release(): Promise<void>;
}

/** Joins each input row to the rows that a table function makes of it; `outer` keeps a row that makes none. */
export interface Generate extends Callee {
  readonly kind: 'generate';
  readonly input: Plan;
  readonly args: readonly Expr[];
  readonly columns: readonly ColumnRef[];
  readonly outer: boolean;
  /** A further column, which ascends over the rows that are made of one input row. */
  readonly position?: ColumnRef | undefined;
}

export type JoinType = 'inner' | 'left' | 'right' | 'full' | 'semi' | 'anti';

export type Plan =
  | Scan
  | Materialize
  | {
      readonly kind: 'values';
      readonly columns: readonly ColumnRef[];
      readonly rows: readonly (readonly Expr[])[];
      /** The cells are only literals and casts of them, which traversals pass by. */
      readonly isLiteral?: boolean | undefined;
    }
  | { readonly kind: 'filter'; readonly input: Plan; readonly condition: Expr }
  | { readonly kind: 'project'; readonly input: Plan; readonly assignments: readonly Assignment[] }
  /** Semi and anti joins give the left columns only. */
  | { readonly kind: 'join'; readonly type: JoinType; readonly left: Plan; readonly right: Plan; readonly on: Expr }
  /** Keys keep their ids. With grouping sets, `id` has a bit per key that is left out, the first key highest. */
  | {
      readonly kind: 'aggregate';
      readonly input: Plan;
      readonly keys: readonly ColumnRef[];
      readonly calls: readonly AggregateCall[];
      readonly grouping?: { readonly sets: readonly (readonly ColumnRef[])[]; readonly id: ColumnRef } | undefined;
    }
  /** Adds a column per call to the input's. */
  | { readonly kind: 'window'; readonly input: Plan; readonly calls: readonly WindowCall[] }
  | Generate
  | { readonly kind: 'sort'; readonly input: Plan; readonly keys: readonly SortKey[] }
  | { readonly kind: 'limit'; readonly input: Plan; readonly count: number; readonly offset: number }
  /** The inputs' columns match `columns` by position and type. */
  | {
      readonly kind: 'set-operation';
      readonly operator: 'union' | 'intersect' | 'except';
      readonly all: boolean;
      readonly inputs: readonly Plan[];
      readonly columns: readonly ColumnRef[];
    };

export type PlanOf<Kind extends Plan['kind']> = Extract<Plan, { kind: Kind }>;

/** One row with no columns: the input of a SELECT without FROM. */
export const SINGLE_ROW: Plan = { kind: 'values', columns: [], rows: [[]] };

export const keep = (column: ColumnRef): Assignment => ({ column, expr: column });

/** The same rows with only these of their columns. */
export const projectOnto = (input: Plan, columns: readonly ColumnRef[]): Plan => ({
  kind: 'project',
  input,
  assignments: columns.map(keep),
});

/** The same rows, with each of their columns as the one of `columns` at its position. */
export const projectAs = (input: Plan, columns: readonly ColumnRef[]): Plan => ({
  kind: 'project',
  input,
  assignments: outputOf(input).map((expr, i) => ({ column: at(columns, i), expr })),
});

const joinOutputs = new WeakMap<Plan, readonly ColumnRef[]>();

/** Kept, since each of a long run of joins is asked, and would ask all those below it. */
function outputOfJoin(join: PlanOf<'join'>): readonly ColumnRef[] {
  const isOneSided = join.type === 'semi' || join.type === 'anti';
  const columns = joinOutputs.get(join) ?? outputOf(join.left).concat(isOneSided ? [] : outputOf(join.right));
  joinOutputs.set(join, columns);
  return columns;
}

export function outputOf(plan: Plan): readonly ColumnRef[] {
  const columnsOf = (items: readonly { column: ColumnRef }[]) => items.map((item) => item.column);
  switch (plan.kind) {
    case 'scan':
      return columnsOf(plan.columns);
    case 'values':
    case 'materialize':
    case 'set-operation':
      return plan.columns;
    case 'filter':
    case 'sort':
    case 'limit':
      return outputOf(plan.input);
    case 'project':
      return columnsOf(plan.assignments);
    case 'join':
      return outputOfJoin(plan);
    case 'aggregate':
      return [...plan.keys, ...columnsOf(plan.calls), ...(plan.grouping ? [plan.grouping.id] : [])];
    case 'window':
      return [...outputOf(plan.input), ...columnsOf(plan.calls)];
    case 'generate':
      return [...outputOf(plan.input), ...plan.columns, ...(plan.position ? [plan.position] : [])];
  }
}
