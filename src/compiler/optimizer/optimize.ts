import type { Plan } from '../../spi/plan.js';
import { foldConstants, type Evaluate } from './fold-constants.js';
import { keepRowOrder } from './keep-row-order.js';
import { pruneColumns } from './prune-columns.js';
import { pushDownFilters } from './push-down-filters.js';

/** Does what decides how much is read, and keeps the orders that show. Join order and the like are left to the engine. */
export async function optimize(plan: Plan, evaluate: Evaluate): Promise<Plan> {
  return keepRowOrder(pruneColumns(pushDownFilters(await foldConstants(plan, evaluate))));
}
