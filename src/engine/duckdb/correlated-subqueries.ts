import { sql } from '../../functions/sql.js';
import { outerColumns, subqueriesOf } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { Connection } from './connection.js';

const MAX_AS_COMMON_TABLES = 3;

/**
 * DuckDB turns a correlated subquery into common tables, in time that grows with a high power of the subqueries and
 * columns around it. Its other way, a delim join, is quick to plan.
 */
export async function chooseSubqueryJoins(nodes: readonly Plan[], connection: Connection): Promise<void> {
  const correlated = nodes.flatMap(subqueriesOf).filter((query) => outerColumns(query).length > 0);
  if (correlated.length > MAX_AS_COMMON_TABLES) await connection.set(sql`delim_join_as_cte = false`);
}
