// Under a LIMIT, a handler may stop listing once the files that it has found hold enough rows. Only reading them can tell.
import { isVolatile } from '../../functions/registry.js';
import type { Expr } from '../../spi/expr.js';
import { freeColumns, subqueriesOf, transformUp } from '../../spi/plan-traversal.js';
import { outputOf, type Plan, type Scan } from '../../spi/plan.js';
import { limitedScans } from '../../spi/scan-limits.js';
import { UNKNOWN_AMOUNTS, type ScanRequest } from '../../spi/scan.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { countUpTo, withLocalFiles } from './local-files.js';

/** The scan below a chain of filters and projections, if each row's fate depends on that row alone. */
function scanBelow(plan: Plan): Scan | undefined {
  if (plan.kind === 'scan') return plan.sample ? undefined : plan;
  if (plan.kind !== 'filter' && plan.kind !== 'project') return undefined;
  const known = new Set(outputOf(plan.input).map(({ id }) => id));
  const exprs = plan.kind === 'filter' ? [plan.condition] : plan.assignments.map(({ expr }) => expr);
  const isPlain = (expr: Expr) => !isVolatile(expr) && freeColumns(expr).every(({ id }) => known.has(id));
  return exprs.every(isPlain) && subqueriesOf(plan).length === 0 ? scanBelow(plan.input) : undefined;
}

/** `isEnough` for each scan of the plan whose rows only a LIMIT takes. */
export function earlyStops(plan: Plan, context: StatementContext): Map<Scan, ScanRequest['isEnough']> {
  const stops = new Map<Scan, ScanRequest['isEnough']>();
  for (const [scan, node] of limitedScans(plan, scanBelow)) {
    let missing = node.offset + node.count;
    stops.set(scan, async (splits) => {
      if (splits.length === 0 || missing === 0) return missing === 0;
      const planned = { splits, kept: UNKNOWN_AMOUNTS, total: UNKNOWN_AMOUNTS };
      const some = transformUp(node.input, (each) => (each.kind === 'scan' ? { ...each, planned } : each));
      const limited: Plan = { kind: 'limit', input: some, count: missing, offset: 0 };
      const local = await withLocalFiles({ plan: limited, release: () => undefined }, onThisMachine(context));
      missing -= await countUpTo(missing, local.plan, context).finally(local.release);
      return missing === 0;
    });
  }
  return stops;
}
