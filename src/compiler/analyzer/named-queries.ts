// A view or a common table is analyzed anew at each use, so that each use is filtered and pruned for itself. Where the
// uses must have the same rows, or would multiply at each step of a chain, they share one evaluation instead.
import { isOneRow } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { Query } from '../syntax/query.js';
import type { Analysis, AnalyzedQuery } from './analysis.js';
import { analyzeQuery } from './queries.js';
import { evaluatedOnce, materialized } from './shared-sources.js';

/** Three steps of a chain in which each names the one before twice make more. */
const MAX_REPEATS = 12;

/** Whether Hive would materialize a common table. */
function isMaterializedByHive(plan: Plan, uses: number, { environment: { settings } }: Analysis): boolean {
  const threshold = settings.number('hive.optimize.cte.materialize.threshold');
  if (threshold < 0 || uses < threshold) return false;
  return isOneRow(plan) || !settings.flag('hive.optimize.cte.materialize.full.aggregate.only');
}

/** Two uses may be joined, so each gets columns of its own. */
function withOwnColumns(shared: AnalyzedQuery, { newColumn }: Analysis): AnalyzedQuery {
  const uses = shared.columns.map((output) => ({ output, column: newColumn(output.name, output.column.type) }));
  const assignments = uses.map(({ output, column }) => ({ column, expr: output.column }));
  return {
    plan: { kind: 'project', input: shared.plan, assignments },
    columns: uses.map(({ output, column }) => ({ ...output, column })),
  };
}

/** The views and common tables of one statement. `uses` is how often the statement names one. */
export class NamedQueries {
  private readonly shared = new Map<Query, AnalyzedQuery>();
  /** The uses so far of queries that have several, apart from those inside a shared one. */
  private repeats = 0;

  useView(query: Query, uses: number, analysis: Analysis): AnalyzedQuery {
    const inView = { ...analysis, findCommonTable: undefined, outer: undefined, isInView: true };
    return uses > 1 ? this.repeat(query, inView, (plan) => plan) : analyzeQuery(query, inView);
  }

  useCommonTable(query: Query, uses: number, analysis: Analysis): AnalyzedQuery {
    const settle = (plan: Plan) => (isMaterializedByHive(plan, uses, analysis) ? evaluatedOnce(plan, analysis) : plan);
    return uses > 1 ? this.repeat(query, analysis, settle) : analyzeQuery(query, analysis);
  }

  /** `settle` gives the plan back, unless the uses must share its rows. */
  private repeat(query: Query, analysis: Analysis, settle: (plan: Plan) => Plan): AnalyzedQuery {
    const before = ++this.repeats;
    let shared = this.shared.get(query);
    if (!shared) {
      const own = analyzeQuery(query, analysis);
      let plan = settle(own.plan);
      if (plan === own.plan && this.repeats - before > MAX_REPEATS) plan = materialized(plan, analysis, true);
      if (plan === own.plan) return own;
      this.shared.set(query, (shared = { ...own, plan }));
      this.repeats = before;
    }
    return withOwnColumns(shared, analysis);
  }
}
