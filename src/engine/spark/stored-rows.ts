// Materialized rows are Parquet files in the scratch directory, which the cluster shares. Spark's own cache would
// evaluate them again after losing an executor.
import { randomUUID } from 'node:crypto';
import { readdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { executionError } from '../../core/errors.js';
import { engineType } from '../../functions/spark/index.js';
import { join, sql, type Sql } from '../../functions/sql.js';
import { outputOf, type Materialize, type Plan, type StoredRows } from '../../spi/plan.js';
import { columnName, selectList, storedRowsOf } from '../relations.js';
import { writePlan } from './connect/messages.js';
import { hadoopPath, type Statement } from './statement.js';

async function partsIn(directory: string): Promise<string[]> {
  const names = await readdir(directory).catch(() => []);
  return names.filter((name) => name.startsWith('part-')).map((name) => path.join(directory, name));
}

/** `select` is the plan's SQL. */
export async function storeRows(plan: Plan, select: Sql, scratch: string, statement: Statement): Promise<StoredRows> {
  const name = path.join(scratch, `stored-${randomUUID()}`);
  const release = () => rm(name, { recursive: true, force: true, maxRetries: 3 });
  statement.writeExactTimes();
  const sink = {
    format: 'parquet',
    path: hadoopPath(name),
    partitionColumns: [],
    options: {},
    observed: sql`count(1)`,
  } as const;
  try {
    let written = 0;
    for await (const { observed } of statement.client.execute(writePlan(select, statement.views, sink), statement))
      written = observed ?? written;
    if (written > 0 && (await partsIn(name)).length === 0)
      throw executionError(
        `Skep finds none of the rows that Spark wrote. Every executor must share the directory ${scratch}.`,
      );
  } catch (error) {
    await release();
    throw error;
  }
  return { plan, name, isOnCluster: true, mayHaveStrayBytes: false, release };
}

export async function lowerStored(node: Materialize, statement: Statement): Promise<Sql> {
  const { plan, name } = storedRowsOf(node);
  const fields = outputOf(plan).map((column) => sql`${columnName(column)} ${engineType(column.type)}`);
  const items = node.columns.map(columnName);
  const schema = fields.length > 0 ? join(fields).text : 'present BOOLEAN';
  const view = statement.addView({ format: 'parquet', schema, options: {}, paths: await partsIn(name), items });
  return sql`SELECT ${selectList(items)} FROM ${view}`;
}
