// DuckDB reads only local files, so what a plan needs from S3 is fetched before it runs.
import { rowCountUpTo, withSplits } from '../../engine/row-steps.js';
import { supports } from '../../fs/schemes.js';
import { scansOf, transformUp } from '../../spi/plan-traversal.js';
import type { Plan, Scan } from '../../spi/plan.js';
import { scanLimits } from '../../spi/scan-limits.js';
import type { Split } from '../../spi/scan.js';
import { SplitFetcher } from '../../storage/remote/fetch-splits.js';
import { onThisMachine, type StatementContext } from '../command.js';
import type { ReadyPlan } from './planning.js';

const needsFetching = (path: string) => !supports(path, 'direct-access');

const splitsOf = ({ planned }: Scan) => planned?.splits ?? [];

const pathsOf = ({ path, deletes = [] }: Split) => [path, ...deletes.map((file) => file.path)];

/** The number of rows of a plan whose splits are local, or `limit` if it has more. */
export async function countUpTo(limit: number, rows: Plan, context: StatementContext): Promise<number> {
  return Number((await context.engine.values(rowCountUpTo(limit, rows), onThisMachine(context)))[0]?.[0]);
}

/** Fetches ever more splits at a time, until they have the rows that a LIMIT asks for. */
async function fetchEnough(limit: number, scan: Scan, fetcher: SplitFetcher, context: StatementContext) {
  const splits = splitsOf(scan);
  const batches: Split[][] = [];
  for (let start = 0, missing = limit; missing > 0 && start < splits.length; start = 2 * start + 1) {
    const batch = await fetcher.fetch(splits.slice(start, 2 * start + 1));
    batches.push(batch);
    if (2 * start + 1 < splits.length) missing -= await countUpTo(missing, withSplits(scan, batch), context);
  }
  return batches.flat();
}

/** Takes over `ready`, and releases it if fetching fails. */
export async function withLocalFiles(ready: ReadyPlan, context: StatementContext): Promise<ReadyPlan> {
  const { settings, fileStore, signal } = context;
  const scans = [...new Set(scansOf(ready.plan))];
  const remote = scans.filter((scan) => splitsOf(scan).some((split) => pathsOf(split).some(needsFetching)));
  if (remote.length === 0) return ready;

  const lease = fileStore.lease(signal);
  const release = () => {
    lease.release();
    ready.release();
  };
  try {
    if ((await context.engine.choose?.(ready.plan, context))?.isCluster) return { plan: ready.plan, release };
    const { SplitFetcher } = await import('../../storage/remote/fetch-splits.js');
    const limits = scanLimits(ready.plan);
    const fetched = new Map<Plan, Scan>();
    for (const scan of remote) {
      const columns = scan.columns.flatMap(({ column, virtual }) => (virtual ? [] : [column.name]));
      const limit = limits.get(scan);
      const fetcher = new SplitFetcher({ columns, predicate: scan.predicate, limit, settings }, lease, fileStore);
      const splits = limit === undefined ? fetcher.fetch(splitsOf(scan)) : fetchEnough(limit, scan, fetcher, context);
      fetched.set(scan, withSplits(scan, await splits));
    }
    context.log('INFO', `Fetched ${lease.fetched.bytes} bytes from S3 in ${lease.fetched.requests} requests`);
    // Objects that a commit has replaced can then go, however slowly the client takes the rows.
    if (scans.every((scan) => splitsOf(scan).every((split) => pathsOf(split).every(needsFetching)))) ready.release();
    return { plan: transformUp(ready.plan, (node) => fetched.get(node) ?? node), release };
  } catch (error) {
    release();
    throw error;
  }
}
