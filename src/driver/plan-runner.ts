import { columnFactory, type NewColumn } from '../compiler/analyzer/analysis.js';
import { callSite } from '../functions/resolve.js';
import type { PlanRunner } from '../spi/row-changes.js';
import type { StatementContext } from './command.js';
import { withPrepared } from './planning.js';
import { writeFiles } from './writing.js';

/** `newColumn` is the statement's, if the handler is to build on a plan of its analysis. */
export function planRunner(context: StatementContext, newColumn: NewColumn = columnFactory()): PlanRunner {
  const { engine, settings, signal, beginCommit } = context;
  const { call, cast } = callSite('write', context);
  return {
    settings,
    signal,
    beginCommit,
    newColumn,
    call,
    cast,
    values: (plan) => withPrepared(plan, context, (ready) => engine.values(ready, context)),
    write: (plan, target) => writeFiles(plan, target, context),
  };
}
