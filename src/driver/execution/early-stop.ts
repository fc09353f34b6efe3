// Under a LIMIT, a handler may stop listing once the files that it has found hold enough rows. Only reading them can tell.
import { scanBelow } from '../../engine/row-steps.js';
import { transformUp } from '../../spi/plan-traversal.js';
import type { Plan, Scan } from '../../spi/plan.js';
import { limitedScans } from '../../spi/scan-limits.js';
import { UNKNOWN_AMOUNTS, type ScanRequest } from '../../spi/scan.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { countUpTo, withLocalFiles } from './local-files.js';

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
