// The embedded engine cannot be interrupted while it plans, so it gets a very large plan a little at a time.
import { cutIntoStages } from '../../compiler/optimizer/rules/cut-into-stages.js';
import { joinLongLists } from '../../compiler/optimizer/rules/join-long-lists.js';
import { materializedIn, transformUp } from '../../spi/plan-traversal.js';
import type { Plan, StoredRows } from '../../spi/plan.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { releaseAll } from './materializing.js';
import type { ReadyPlan } from './planning.js';

/** The last stage of a plan whose scans are ready, once the others have run. */
export async function lastStage(plan: Plan, context: StatementContext): Promise<ReadyPlan> {
  const joined = joinLongLists.rewrite(plan);
  const staged = cutIntoStages.rewrite(joined ?? plan) ?? joined;
  if (!staged || (await context.engine.choose?.(plan, context))?.isCluster) return { plan, release: () => undefined };
  return withInputsStored(staged, onThisMachine(context));
}

/** A stage's rows are released as soon as the next stage has run. */
async function withInputsStored(stage: Plan, context: StatementContext): Promise<ReadyPlan> {
  const stored = new Map<Plan, StoredRows>();
  const release = () => releaseAll(stored);
  try {
    for (const node of new Set(materializedIn(stage).filter((each) => !each.stored))) {
      const input = await withInputsStored(node.source, context);
      stored.set(node, await context.engine.store(input.plan, context).finally(input.release));
    }
  } catch (error) {
    release();
    throw error;
  }
  const attach = (node: Plan) =>
    node.kind === 'materialize' && !node.stored ? { ...node, stored: stored.get(node) } : node;
  return { plan: transformUp(stage, attach), release };
}
