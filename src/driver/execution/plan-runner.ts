import type { Plan } from '../../spi/plan.js';
import type { PlanRunner } from '../../spi/row-changes.js';
import type { WriteTarget, WrittenFile } from '../../spi/write.js';
import { writeClustered } from '../clustering/clustered-write.js';
import type { StatementContext } from '../command.js';
import { withDelimitedMaps } from './delimited-maps.js';
import { withPrepared } from './planning.js';
import { withQueryOrder } from './sorted-write.js';

export interface FileWrite {
  readonly plan: Plan;
  readonly target: WriteTarget;
}

/** Adapts an analyzed plan and its target to each other. That can change what the plan reads of a materialized source. */
export const fileWrite = (plan: Plan, target: WriteTarget): FileWrite =>
  target.clustering ? { plan, target } : withQueryOrder(withDelimitedMaps(plan, target), target);

/** Writes the rows to the target's scratch directory. */
export function writeFiles({ plan, target }: FileWrite, context: StatementContext): Promise<WrittenFile[]> {
  if (target.clustering) return writeClustered(plan, target, target.clustering, context);
  return withPrepared(plan, context, (ready) => context.engine.write(ready, target, context));
}

/** `lastColumnId` is for a handler that is to build on a plan of the statement's. */
export function planRunner(context: StatementContext, lastColumnId?: number): PlanRunner {
  const { engine, settings, signal, log, beginCommit } = context;
  return {
    ...context.planBuilder(lastColumnId),
    settings,
    signal,
    log,
    beginCommit,
    values: (plan) => withPrepared(plan, context, (ready) => engine.values(ready, context)),
    write: (plan, target) => writeFiles(fileWrite(plan, target), context),
  };
}
