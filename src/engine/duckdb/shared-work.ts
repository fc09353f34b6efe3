import { at } from '../../core/lists.js';
import { isVolatile } from '../../functions/registry.js';
import { keyword, sql, type Sql } from '../../functions/sql.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import { repeatedWork } from '../../spi/repeated-work.js';
import { columnName, named, selectList } from '../relations.js';
import type { Lowering } from './lower-expr.js';

/** Adds to the lowering's `sources`, so that `root` computes each repeated aggregation once. */
export function shareRepeatedWork(root: Plan, lowering: Lowering, sources: Map<Plan, Sql>): void {
  const definitions = repeatedWork(root, isVolatile).map((plans, i) => {
    const [name, first] = [keyword(`shared${i}`), at(plans, 0)];
    const [definition, columns] = [sql`${name} AS MATERIALIZED (${lowering.plan(first)})`, outputOf(first)];
    for (const plan of plans) {
      const items = outputOf(plan).map((column, position) => named(columnName(at(columns, position)), column));
      sources.set(plan, sql`SELECT ${selectList(items)} FROM ${name}`);
    }
    return definition;
  });
  if (definitions.length > 0) sources.set(root, sql`WITH ${definitions} SELECT * FROM (${lowering.plan(root)})`);
}
