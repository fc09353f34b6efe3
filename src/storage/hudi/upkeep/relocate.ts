import type { HudiTable } from '../table.js';
import { rollBack } from '../write/rollback.js';

/**
 * Hudi's completed instants name files by relative paths, but the plans of a clean and of a clustering by absolute ones.
 * Another engine would run such a plan on the files at the table's old place. It makes a new one when it finds none.
 */
export async function dropPendingPlans(table: HudiTable): Promise<void> {
  for (const instant of table.timeline.pending)
    if (instant.action === 'clean' || (await table.clusteringPlan(instant))) await rollBack(table, instant.time);
}
