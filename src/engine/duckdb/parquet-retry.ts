// Checking Parquet's strings beforehand would double every scan. So a statement that fails on one that is not UTF-8 is
// started again, with the files that have such strings read as bytes.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import { executionError } from '../../core/errors.js';
import { isVolatile } from '../../functions/registry.js';
import { sql, type Sql } from '../../functions/sql.js';
import { expressionsOf, nodesOf, scansOf } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import { connected, type Connection } from './connection.js';
import { lowerScan } from './lower-scan.js';
import { fileWithInvalidString, noteInvalidStrings } from './readers/parquet-strings.js';
import { isParquet } from './readers/read-files.js';
import { hasSmallResult } from './small-results.js';

/** Each attempt takes a connection of its own, since a failure spoils one. */
type Connect = () => Promise<Connection>;
type Work<T> = (connection: Connection) => Promise<T>;

/** Gives the location of the file that had the string. Throws an error that has another cause. */
function noteFailure(error: unknown): string {
  const location = fileWithInvalidString(error);
  if (location === undefined) throw error;
  noteInvalidStrings(location);
  return location;
}

/** `noteFailure`, and the same for each other file of the plan that would fail. */
async function noteAllFailures(error: unknown, plan: Plan, connect: Connect): Promise<string> {
  const first = noteFailure(error);
  for (const { planned, ...scan } of scansOf(plan)) {
    for (const split of planned?.splits ?? []) {
      if (!planned || split.location === first || !isParquet(split.layout)) continue;
      await connected(connect, async (connection) => {
        const rows = await lowerScan({ ...scan, planned: { ...planned, splits: [split] } }, connection);
        await connection.run(sql`SELECT max(hash(COLUMNS(*))) FROM (${rows})`);
      }).catch(noteFailure);
    }
  }
  return first;
}

async function retried<T>(plan: Plan, connect: Connect, attempt: () => Promise<T>): Promise<T> {
  const failed = new Set<string>();
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      const location = await noteAllFailures(error, plan, connect);
      if (failed.has(location)) throw error;
      failed.add(location);
    }
  }
}

export const runWithRetry = <T>(plan: Plan, connect: Connect, work: Work<T>): Promise<T> =>
  retried(plan, connect, () => connected(connect, work));

const keepsOrder = (node: Plan) =>
  node.kind === 'set-operation'
    ? node.operator === 'union' && node.all
    : ['scan', 'filter', 'project', 'limit'].includes(node.kind) && !expressionsOf(node).some(isVolatile);

/** The engine keeps the order of files unless it joins, which it also does for deletes and for a long IN. */
async function haveOneOrder(plan: Plan, selects: readonly Sql[], connection: Connection): Promise<boolean> {
  if (!nodesOf(plan).every(keepsOrder)) return false;
  for (const select of selects)
    if (JSON.stringify(await connection.rows(sql`EXPLAIN ${select}`)).includes('Join Type:')) return false;
  return true;
}

export interface ChunkStream {
  readonly next: () => Promise<DuckDBDataChunk | undefined>;
  readonly close: () => Promise<void>;
}

async function startQuery(
  plan: Plan,
  connect: Connect,
  lower: Work<Sql>,
): Promise<ChunkStream & { readonly select: Sql }> {
  const connection = await connect();
  try {
    const select = await lower(connection);
    const next = await (hasSmallResult(plan) ? connection.chunks(select) : connection.stream(select));
    return { select, next, close: () => connection.close() };
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** A query that fails after its first rows goes on from there, if both runs are sure to give the rows in one order. */
export async function streamWithRetry(plan: Plan, connect: Connect, lower: Work<Sql>): Promise<ChunkStream> {
  const first = await retried(plan, connect, () => startQuery(plan, connect, lower));
  let [run, sent, isClosed] = [first, 0, false];

  const lowerRest = (location: string) => async (connection: Connection) => {
    // Reading all files alike keeps them in their order.
    connection.readsParquetAsBytes = true;
    const select = await lower(connection);
    if (await haveOneOrder(plan, [first.select, select], connection))
      return sql`SELECT * FROM (${select}) OFFSET ${sent}`;
    throw executionError(
      `${location} has a string that is not UTF-8, which was found after the first rows had been sent. Run the query again: it will now read the file as bytes.`,
    );
  };
  const restart = async (error: unknown) => {
    if (run !== first) throw error;
    const location = await noteAllFailures(error, plan, connect);
    await first.close();
    run = await startQuery(plan, connect, sent === 0 ? lower : lowerRest(location));
    if (isClosed) await run.close();
    return run.next();
  };
  return {
    async next() {
      const chunk = await run.next().catch(restart);
      sent += chunk?.rowCount ?? 0;
      return chunk;
    },
    close() {
      isClosed = true;
      return run.close();
    },
  };
}
