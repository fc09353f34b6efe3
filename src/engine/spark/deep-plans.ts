// Spark's parser runs out of stack on some hundred nested SELECTs, so a deep plan is written as a list of common tables.
import { keyword, sql, type Sql } from '../../functions/sql.js';
import { inputsOf } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { Lowering } from './lower-expr.js';

const MAX_NESTING = 60;

/** Adds to the lowering's `sources`, so that the SQL of `root` nests no deeper than that. */
export function flattenDeepPlan(root: Plan, lowering: Lowering, sources: Map<Plan, Sql>): void {
  const definitions: Sql[] = [];
  const nestingOf = (plan: Plan): number => {
    const nesting = sources.has(plan) ? 1 : 1 + Math.max(0, ...inputsOf(plan).map(nestingOf));
    if (nesting < MAX_NESTING || plan === root) return nesting;
    const name = keyword(`step${definitions.length}`);
    definitions.push(sql`${name} AS (${lowering.plan(plan)})`);
    sources.set(plan, sql`SELECT * FROM ${name}`);
    return 1;
  };
  nestingOf(root);
  if (definitions.length > 0) sources.set(root, sql`WITH ${definitions} ${lowering.plan(root)}`);
}
