// Plans that take the rows of a scan in turn, and so can be run on some of its splits at a time.
import { BIGINT } from '../core/data/types.js';
import { isVolatile } from '../functions/registry.js';
import type { Expr } from '../spi/expr.js';
import { columnsBeyond, expressionsOf, freeColumns, subqueriesOf } from '../spi/plan-traversal.js';
import { outputOf, type Plan, type Scan } from '../spi/plan.js';
import type { Split } from '../spi/scan.js';

export const withSplits = (scan: Scan, splits: readonly Split[]): Scan =>
  scan.planned ? { ...scan, planned: { ...scan.planned, splits } } : scan;

/** Its one value is the number of rows, or `limit` if there are more. */
export function rowCountUpTo(limit: number, rows: Plan): Plan {
  const column = columnsBeyond(rows)('count', BIGINT);
  const input: Plan = { kind: 'limit', input: rows, count: limit, offset: 0 };
  return { kind: 'aggregate', input, keys: [], calls: [{ column, name: 'count', args: [], distinct: false }] };
}

/** The scan below a chain of steps that take each row in turn, if each row's fate depends on that row alone. */
export function scanBelow(plan: Plan, isBarred: (expr: Expr) => boolean = isVolatile): Scan | undefined {
  if (plan.kind === 'scan') return plan.sample ? undefined : plan;
  if (plan.kind !== 'filter' && plan.kind !== 'project' && plan.kind !== 'generate') return undefined;
  const known = new Set(outputOf(plan.input).map(({ id }) => id));
  const isPlain = (expr: Expr) => !isBarred(expr) && freeColumns(expr).every(({ id }) => known.has(id));
  const isRowWise = expressionsOf(plan).every(isPlain) && subqueriesOf(plan).length === 0;
  return isRowWise ? scanBelow(plan.input, isBarred) : undefined;
}
