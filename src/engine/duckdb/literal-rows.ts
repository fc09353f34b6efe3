import { batchOf, type ColumnBatch } from '../../core/data/column-batch.js';
import type { HiveType } from '../../core/data/types.js';
import type { Plan } from '../../spi/plan.js';

/** The types whose values a batch holds as they are. */
const PLAIN: readonly HiveType['kind'][] = ['boolean', 'tinyint', 'smallint', 'int', 'bigint', 'string'];

/** The row of a query such as `SELECT 1`, with which pools test their connections. It needs no engine thread. */
export function literalRow(plan: Plan): ColumnBatch | undefined {
  if (plan.kind !== 'project' || plan.input.kind !== 'values') return undefined;
  if (plan.input.rows.length !== 1 || plan.input.columns.length > 0) return undefined;
  const literals = plan.assignments.flatMap(({ expr }) =>
    expr.kind === 'literal' && PLAIN.includes(expr.type.kind) ? [expr] : [],
  );
  if (literals.length < plan.assignments.length) return undefined;
  return batchOf(
    literals.map(({ type }) => type),
    [literals.map(({ value }) => value)],
  );
}
