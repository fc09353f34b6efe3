import { columnFactory } from '../../compiler/analyzer/analysis.js';
import { callSite } from '../../functions/resolve.js';
import type { NewColumn } from '../../spi/expr.js';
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

/** `newColumn` is the statement's, if the handler is to build on a plan of its analysis. */
export function planRunner(context: StatementContext, newColumn: NewColumn = columnFactory()): PlanRunner {
  const { engine, settings, signal, log, beginCommit } = context;
  const { call, cast } = callSite('write', context);
  return {
    settings,
    signal,
    log,
    beginCommit,
    newColumn,
    call,
    cast,
    values: (plan) => withPrepared(plan, context, (ready) => engine.values(ready, context)),
    write: (plan, target) => writeFiles(fileWrite(plan, target), context),
  };
}
