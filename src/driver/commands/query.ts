import { resultColumns } from '../../compiler/analyzer/analysis.js';
import { analyzeQuery } from '../../compiler/analyzer/queries.js';
import { checkStrictly } from '../../compiler/strict-checks.js';
import type { Query } from '../../compiler/syntax/query.js';
import type { Plan } from '../../spi/plan.js';
import { beginAnalysis } from '../analysis/analysis.js';
import type { Command, StatementContext } from '../command.js';
import { explain } from '../execution/explaining.js';
import { prepare } from '../execution/planning.js';
import { withDeclaredSpellings } from './field-spelling.js';

/** Marks the scan of a query that only filters, projects and limits one table. */
function withFetchedScan(plan: Plan): Plan {
  if (plan.kind === 'scan') return { ...plan, isFetched: true };
  const isFetched = plan.kind === 'project' || plan.kind === 'filter' || plan.kind === 'limit';
  return isFetched ? { ...plan, input: withFetchedScan(plan.input) } : plan;
}

export async function query(statement: Query, context: StatementContext): Promise<Command> {
  const analysis = await beginAnalysis(statement, context);
  const analyzed = analyzeQuery(statement, analysis);
  checkStrictly(statement, analyzed.plan, context.settings);
  const mayFetch = context.settings.lookup('hive.fetch.task.conversion')?.toLowerCase() !== 'none';
  const marked = mayFetch ? withFetchedScan(analyzed.plan) : analyzed.plan;
  return {
    columns: resultColumns(analyzed, context.settings),
    explain: (analyze) => explain(analyzed.plan, analyze, context),
    async run() {
      context.activity.expectSteps('Query');
      const { plan, release } = await prepare(withDeclaredSpellings(marked, analysis.newColumn), context);
      try {
        const stream = await context.engine.query(plan, context);
        return { rows: { next: () => stream.next(), close: () => stream.close().finally(release) } };
      } catch (error) {
        release();
        throw error;
      }
    },
  };
}
