import { Pacer } from '../../core/runtime/pacer.js';
import type { Plan } from '../../spi/plan.js';
import type { Evaluate, Rule } from './rule.js';
import { collectInAnyOrder } from './rules/collect-in-any-order.js';
import { digestCollectedEarly } from './rules/digest-collected-early.js';
import { dropEmptyBranches } from './rules/drop-empty-branches.js';
import { foldConstants } from './rules/fold-constants.js';
import { putRepeatsBack, setRepeatsAside } from './rules/keep-repeats-alike.js';
import { keepRowOrder } from './rules/keep-row-order.js';
import { pruneColumns } from './rules/prune-columns.js';
import { pushDownFilters } from './rules/push-down-filters.js';
import { pushFilterIntoScan } from './rules/push-filter-into-scan.js';
import { unwrapCasts } from './rules/unwrap-casts.js';

const NARROWING = [pushDownFilters, dropEmptyBranches, unwrapCasts, pushFilterIntoScan, pruneColumns];

/** Each runs once, in this order. */
export const RULES: readonly Rule[] = [
  foldConstants,
  setRepeatsAside,
  ...NARROWING,
  putRepeatsBack(NARROWING),
  collectInAnyOrder,
  keepRowOrder,
  digestCollectedEarly,
];

/** Does what decides how much is read, and keeps the orders that show. Join order and the like are left to the engine. */
export async function optimize(analyzed: Plan, evaluate: Evaluate, signal?: AbortSignal): Promise<Plan> {
  const pacer = new Pacer(signal);
  let plan = analyzed;
  for (const rule of RULES) {
    plan = (await rule.rewrite(plan, evaluate)) ?? plan;
    if (pacer.isOverdue()) await pacer.pause();
  }
  return plan;
}
