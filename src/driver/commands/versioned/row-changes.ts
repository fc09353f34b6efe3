import { analyzeRowChanges } from '../../../compiler/analyzer/row-changes.js';
import { indent } from '../../../compiler/explain.js';
import { MAX_PREDICATE_SIZE } from '../../../compiler/optimizer/to-predicate.js';
import type { RowChangeStatement } from '../../../compiler/syntax/iceberg-statements.js';
import { VOID } from '../../../core/data/types.js';
import { fullName } from '../../../core/names.js';
import { withoutCopying } from '../../../core/runtime/bridge/packing.js';
import type { Relation } from '../../../spi/catalog.js';
import { outputOf, projectOnto } from '../../../spi/plan.js';
import { ConflictError } from '../../../spi/row-changes.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { resolveRelation } from '../../analysis/lookup.js';
import type { Command, StatementContext } from '../../command.js';
import { explain } from '../../execution/explaining.js';
import { planRunner } from '../../execution/plan-runner.js';
import { predicateOf } from './predicates.js';

const TITLES = { delete: 'Delete from', update: 'Update', merge: 'Merge into' };

/** Changes of one table's rows run one at a time, so only an insert or another engine can make one conflict and run again. */
export function withRetries<T>(table: Relation, context: StatementContext, attempt: () => Promise<T>): Promise<T> {
  const { signal, settings } = context;
  const work = async () => {
    for (let retries = settings.number('skep.conflict.retries'); ; retries--) {
      signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof ConflictError) || retries === 0) throw error;
        context.log('WARN', `Another commit changed ${fullName(table)}, so the statement runs again`);
      }
    }
  };
  return context.catalog.changingRows(table, work, signal);
}

async function attemptChange(statement: RowChangeStatement, context: StatementContext): Promise<number> {
  const analysis = await beginAnalysis(statement, context);
  const { changer, changes, matched } = analyzeRowChanges(statement, analysis);
  const runner = planRunner(context, analysis.newColumn('last', VOID).id);
  if (statement.operation === 'delete' && context.settings.flag('hive.optimize.delete.metadata.only')) {
    const { predicate, exact } = await predicateOf(matched, context, MAX_PREDICATE_SIZE);
    const count = exact ? await changer.deleteWholeFiles?.(predicate, runner) : undefined;
    if (count !== undefined) return count;
  }
  // The handler only builds on the plan, which may be large.
  const plan = projectOnto(withoutCopying(changes.plan), outputOf(changes.plan));
  return changer.change({ ...changes, plan }, runner);
}

export async function changeRows(statement: RowChangeStatement, context: StatementContext): Promise<Command> {
  const { changes } = analyzeRowChanges(statement, await beginAnalysis(statement, context));
  const table = await resolveRelation(statement.target.table, context);
  context.catalog.checkWritable(table);
  return {
    run: async () => ({ modifiedRows: await withRetries(table, context, () => attemptChange(statement, context)) }),
    explain: async (analyze) => [
      `${TITLES[statement.operation]} ${fullName(table)}`,
      ...indent(await explain(changes.plan, analyze, context)),
    ],
  };
}
