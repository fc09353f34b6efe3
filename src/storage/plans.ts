// Plans over files that the handler picks itself.
import { BIGINT, INT, type Field } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import { ALWAYS } from '../core/filters/predicate.js';
import { at, sumOf } from '../core/lists.js';
import { conjunction, literal, type ColumnRef, type Expr } from '../spi/expr.js';
import { type AggregateCall, type JoinType, type Plan, rowNumber, type SortKey } from '../spi/plan.js';
import type { PlanRunner } from '../spi/row-changes.js';
import type { Split } from '../spi/scan.js';
import type { TableHandle } from '../spi/storage-handler.js';

export class Rows {
  constructor(
    readonly plan: Plan,
    readonly columns: readonly ColumnRef[],
  ) {}

  column({ name }: { name: string }): ColumnRef {
    const index = this.columns.findIndex((column) => column.name === name);
    return at(this.columns, index);
  }

  where(condition: Expr): Rows {
    return new Rows({ kind: 'filter', input: this.plan, condition }, this.columns);
  }
}

/** `owner` names the scan in logs. */
export function scanSplits(
  owner: TableHandle,
  splits: readonly Split[],
  fields: readonly Field[],
  runner: Pick<PlanRunner, 'newColumn'>,
): Rows {
  const amounts = { files: splits.length, rows: undefined, bytes: sumOf(splits, ({ bytes }) => bytes) };
  const planned = { splits, kept: amounts, total: amounts };
  const table: TableHandle = {
    table: owner.table,
    columns: fields,
    describe: () => owner.describe(),
    pushdown: () => 'unsupported',
    planScan: () => Promise.resolve(planned),
  };
  const columns = fields.map(({ name, type }) => runner.newColumn(name, type));
  const scanned = columns.map((column) => ({ column }));
  return new Rows({ kind: 'scan', table, columns: scanned, predicate: ALWAYS, planned }, columns);
}

/** Stands for rows that are in memory. They reach the engine as data, so there can be many. */
export function listedSplit(location: string, fields: readonly Field[], rows: readonly (readonly Value[])[]): Split {
  const projected = (names: readonly string[]) => {
    const positions = names.map((name) => fields.findIndex((field) => field.name === name));
    return rows.map((row) => positions.map((position) => at(row, position)));
  };
  return { path: '', location, bytes: 0, layout: { format: 'listed', rows: projected } };
}

/** Columns for a plan that is no part of a statement's. */
export function columnCounter(): PlanRunner['newColumn'] {
  let lastId = 0;
  return (name, type) => ({ kind: 'column', id: ++lastId, name, type });
}

export function listRows(fields: readonly Field[], rows: readonly (readonly Value[])[], runner: PlanRunner): Rows {
  const columns = fields.map(({ name, type }) => runner.newColumn(name, type));
  const cells = rows.map((row) => columns.map(({ type }, i) => literal(at(row, i), type)));
  return new Rows({ kind: 'values', columns, rows: cells }, columns);
}

export function select(input: Plan, values: readonly Expr[], { newColumn }: PlanRunner): Rows {
  const assignments = values.map((expr) => ({ column: newColumn('value', expr.type), expr }));
  const columns = assignments.map(({ column }) => column);
  return new Rows({ kind: 'project', input, assignments }, columns);
}

export function selectNamed(
  input: Plan,
  values: readonly (readonly [Pick<Field, 'name'>, Expr])[],
  { newColumn }: PlanRunner,
): Rows {
  const assignments = values.map(([{ name }, expr]) => ({ column: newColumn(name, expr.type), expr }));
  return new Rows(
    { kind: 'project', input, assignments },
    assignments.map(({ column }) => column),
  );
}

/** Joins on equal values in the columns of these names, NULL included. */
export function joinOn(
  type: JoinType,
  left: Rows,
  right: Rows,
  keys: readonly Pick<Field, 'name'>[],
  { call }: PlanRunner,
): Plan {
  const on = conjunction(keys.map((key) => call('<=>', left.column(key), right.column(key))));
  return { kind: 'join', type, left: left.plan, right: right.plan, on };
}

/** Adds a column that counts each group's rows from 1. */
export function numbered(
  rows: Rows,
  partitionBy: readonly Expr[],
  orderBy: readonly SortKey[],
  { newColumn }: PlanRunner,
): { rows: Rows; number: ColumnRef } {
  const column = newColumn('$number', INT);
  const call = rowNumber(column, { partitionBy, orderBy });
  return { rows: new Rows({ kind: 'window', input: rows.plan, calls: [call] }, rows.columns), number: column };
}

export function unionAll(parts: readonly Rows[], { newColumn }: PlanRunner): Rows {
  const first = at(parts, 0);
  if (parts.length === 1) return first;
  const columns = first.columns.map(({ name, type }) => newColumn(name, type));
  const inputs = parts.map(({ plan }) => plan);
  return new Rows({ kind: 'set-operation', operator: 'union', all: true, inputs, columns }, columns);
}

export const countOf = (args: readonly Expr[], { newColumn }: PlanRunner, distinct = false): AggregateCall => ({
  column: newColumn('count', BIGINT),
  name: 'count',
  args,
  distinct,
});
