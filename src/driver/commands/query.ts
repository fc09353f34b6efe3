import { resultColumns } from '../../compiler/analyzer/analysis.js';
import { analyzeQuery } from '../../compiler/analyzer/queries.js';
import { checkStrictly } from '../../compiler/strict-checks.js';
import type { Query } from '../../compiler/syntax/query.js';
import { beginAnalysis } from '../analysis/analysis.js';
import type { Command, StatementContext } from '../command.js';
import { explain } from '../execution/explaining.js';
import { prepare } from '../execution/planning.js';
import { withDeclaredSpellings } from './field-spelling.js';

export async function query(statement: Query, context: StatementContext): Promise<Command> {
  const analysis = await beginAnalysis(statement, context);
  const analyzed = analyzeQuery(statement, analysis);
  checkStrictly(statement, analyzed.plan, context.settings);
  return {
    columns: resultColumns(analyzed, context.settings),
    explain: (analyze) => explain(analyzed.plan, analyze, context),
    async run() {
      context.activity.expectSteps('Query');
      const { plan, release } = await prepare(withDeclaredSpellings(analyzed.plan, analysis.newColumn), context);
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
