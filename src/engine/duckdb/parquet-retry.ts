// Checking Parquet's strings beforehand would double every scan. So a statement that fails on one that is not UTF-8 is
// started again, with the files that have such strings read as bytes.
import { executionError } from '../../core/errors.js';
import { isVolatile } from '../../functions/registry.js';
import { sql, type Sql } from '../../functions/sql.js';
import { expressionsOf, nodesOf, scansOf } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { Connection } from './connection.js';
import { lowerScan } from './lower-scan.js';
import { isParquet } from './readers/read-files.js';
import { fileWithInvalidString, noteInvalidStrings } from './readers/parquet-strings.js';

/** Runs work on a connection of its own, since a failure spoils one. */
export type Connected = <T>(work: (connection: Connection) => Promise<T>) => Promise<T>;

/** Notes all the files of a plan that fail as the one in `error` did, and gives that one. Throws any other error. */
export async function findInvalidStrings(error: unknown, plan: Plan, connected: Connected): Promise<string> {
  const first = fileWithInvalidString(error);
  if (first === undefined) throw error;
  noteInvalidStrings(first);
  for (const scan of scansOf(plan)) {
    const { planned } = scan;
    for (const split of planned?.splits ?? []) {
      if (!planned || split.location === first || !isParquet(split.layout)) continue;
      const readAll = async (connection: Connection) => {
        const rows = await lowerScan({ ...scan, planned: { ...planned, splits: [split] } }, connection);
        await connection.run(sql`SELECT max(hash(COLUMNS(*))) FROM (${rows})`);
      };
      await connected(readAll).catch((failure: unknown) => {
        const location = fileWithInvalidString(failure);
        if (location === undefined) throw failure;
        noteInvalidStrings(location);
      });
    }
  }
  return first;
}

export async function withRetry<T>(plan: Plan, connected: Connected, attempt: () => Promise<T>): Promise<T> {
  const failed = new Set<string>();
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      const location = await findInvalidStrings(error, plan, connected);
      if (failed.has(location)) throw error;
      failed.add(location);
    }
  }
}

const keepsOrder = (node: Plan) =>
  node.kind === 'set-operation'
    ? node.operator === 'union' && node.all
    : ['scan', 'filter', 'project', 'limit'].includes(node.kind) && !expressionsOf(node).some(isVolatile);

/**
 * A query whose first rows have gone out can go on only if both runs give their rows in one order. The engine keeps the
 * order of files unless it joins, which it also does for deletes and for a long IN.
 */
export async function checkResumable(plan: Plan, runs: readonly Sql[], location: string, connection: Connection) {
  const joins = async (select: Sql) =>
    JSON.stringify(await connection.rows(sql`EXPLAIN ${select}`)).includes('Join Type:');
  let isOrdered = nodesOf(plan).every(keepsOrder);
  for (const select of runs) isOrdered &&= !(await joins(select));
  if (isOrdered) return;
  throw executionError(
    `${location} has a string that is not UTF-8, which was found after the first rows had been sent. Run the query again: it will now read the file as bytes.`,
  );
}
