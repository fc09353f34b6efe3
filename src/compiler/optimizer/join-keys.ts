// The conditions by which an engine can hash a join. Without one it compares every pair of rows.
import type { Expr } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';

export const argumentsOf = (name: string, expr: Expr | undefined): readonly Expr[] =>
  expr?.kind === 'call' && expr.name === name ? expr.args : [];

export interface JoinKey {
  readonly left: Expr;
  readonly right: Expr;
}

/** The sides of a comparison by `operator` of one that has only the columns `right` with one that has none of them. */
export function keyIn(condition: Expr, right: ReadonlySet<number>, operator = '='): JoinKey | undefined {
  const sideWith = (isRight: boolean) =>
    argumentsOf(operator, condition).find((side) => {
      const columns = freeColumns(side);
      return columns.length > 0 && columns.every(({ id }) => right.has(id) === isRight);
    });
  const [ofLeft, ofRight] = [sideWith(false), sideWith(true)];
  return ofLeft && ofRight && { left: ofLeft, right: ofRight };
}

export const isKey = (condition: Expr, right: ReadonlySet<number>): boolean =>
  (keyIn(condition, right) ?? keyIn(condition, right, '<=>')) !== undefined;
