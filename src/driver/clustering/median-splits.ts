// Assigns rows to files by splitting each partition at medians, one column after another, so that the files' boxes
// don't overlap. A group of rows is known by its first file and its number of files.
import { at } from '../../core/lists.js';
import { BIGINT, INT } from '../../core/data/types.js';
import type { CallSite } from '../../functions/definition.js';
import type { Clustering } from '../../spi/clustering.js';
import { literal, type ColumnRef, type Expr } from '../../spi/expr.js';
import { keep, outputOf, WHOLE_PARTITION, type Plan, type SortKey, type WindowCall } from '../../spi/plan.js';

export interface Builder extends Pick<CallSite, 'call' | 'cast'> {
  readonly newColumn: (name: string) => ColumnRef;
}

/** Any beyond the directions ascend from NULL. */
export const sortKeys = (exprs: readonly Expr[], directions: Clustering['directions']): SortKey[] =>
  exprs.map((expr, i) => ({ descending: false, nullsFirst: true, ...directions?.[i], expr }));

const big = (value: number) => literal(BigInt(value), BIGINT);

/** The input with one more column: the number of the row's file within its partition. */
export function withFileNumbers(
  input: Plan,
  partitionBy: readonly Expr[],
  { columns, curve, directions, rowsPerFile, fileNumber }: Clustering,
  mostRows: number,
  { call, cast, newColumn }: Builder,
): { plan: Plan; file: ColumnRef } {
  const data = outputOf(input);
  let plan = input;
  const window = (name: string, group: readonly Expr[], order: readonly Expr[], type = BIGINT): ColumnRef => {
    const column = { ...newColumn(name), type };
    const orderBy = sortKeys(order, directions);
    const added: WindowCall = {
      column,
      name,
      args: [],
      distinct: false,
      ignoreNulls: false,
      frame: WHOLE_PARTITION,
      orderBy,
      partitionBy: [...partitionBy, ...group],
    };
    plan = { kind: 'window', input: plan, calls: [added] };
    return column;
  };
  const position = (group: readonly Expr[], order: readonly Expr[]) =>
    cast(window('row_number', group, order, INT), BIGINT);
  const carry = (...exprs: Expr[]): ColumnRef[] => {
    const assignments = exprs.map((expr) => ({ column: newColumn('split'), expr }));
    plan = { kind: 'project', input: plan, assignments: [...data.map(keep), ...assignments] };
    return assignments.map(({ column }) => column);
  };
  const divideUp = (a: Expr, b: Expr) => call('div', call('+', a, call('-', b, big(1))), b);

  const total = window('count', [], []);
  let state = carry(big(0), divideUp(total, big(rowsPerFile)), total);
  if (curve === 'linear') {
    const before = call('-', position([], columns), big(1));
    state = carry(call('div', call('*', before, at(state, 1)), at(state, 2)));
  }
  for (let level = 0; curve !== 'linear' && 2 ** level * rowsPerFile < mostRows; level++) {
    const [first, files, rows] = [at(state, 0), at(state, 1), at(state, 2)];
    const turn = level % columns.length;
    const leftFiles = call('div', call('+', files, big(1)), big(2));
    const leftRows = divideUp(call('*', rows, leftFiles), files);
    // The other columns break ties, so that a column with few values still leads to narrow boxes.
    const isLeft = call('<=', position([first], [...columns.slice(turn), ...columns.slice(0, turn)]), leftRows);
    const either = (left: Expr, right: Expr) => call('when', isLeft, left, right);
    state = carry(
      either(first, call('+', first, leftFiles)),
      either(leftFiles, call('-', files, leftFiles)),
      either(leftRows, call('-', rows, leftRows)),
    );
  }
  const file = fileNumber ?? newColumn('file');
  const assignments = [...data.map(keep), { column: file, expr: at(state, 0) }];
  return { plan: { kind: 'project', input: plan, assignments }, file };
}
