// Host functions whose work can outgrow their input, in worker threads. The engine can call only the main thread, and
// that must answer at once. So one call hands a batch over and gives each row a ticket, the engine's own thread sleeps
// and asks until the batch is done, and a last call exchanges the tickets for the results.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { messageOf } from '../core/errors.js';
import { WorkerPool } from '../core/runtime/worker-pool.js';
import { calleeOf, rowFunction } from './host.js';
import type { HostCall, HostDefinition, HostRow, HostType, HostValue } from './host.js';
import { bind, freshVariable, sql, type Sql } from './sql.js';

export interface HostTask {
  readonly module: string;
  readonly name: string;
  readonly rows: readonly HostRow[];
}

interface Batch {
  outcome?: { readonly results: readonly HostValue[] } | { readonly error: string };
  uncollected: number;
  expiry?: NodeJS.Timeout;
}

// A ticket is the batch's number times this, plus the row's. It is positive while it must wait, which only the first does.
const MAX_ROWS = 2 ** 12;
// Each sleep is a fifth longer than the last, so little time is overslept. Together they last over half an hour.
const [SLEEP_GROWTH, MAX_SLEEPS] = [1.2, 72];
// The results of a statement that was cancelled are never collected.
const MIN_KEPT_MS = 60_000;

// The spare ones keep a short batch from waiting behind long ones.
const pool = new WorkerPool<HostTask, HostValue[]>(
  path.join(import.meta.dirname, 'host-worker.js'),
  Math.min(availableParallelism(), 16) + 2,
);
const batches = new Map<number, Batch>();
let batchCount = 0;

/** In a worker, the functions of the modules that it has loaded. */
export const definedHere = new Map<string, (row: HostRow) => HostValue>();

function submit(task: HostTask): number[] {
  const [id, startedAt] = [++batchCount, performance.now()];
  const batch: Batch = { uncollected: task.rows.length };
  const finish = (outcome: NonNullable<Batch['outcome']>) => {
    batch.outcome = outcome;
    batch.expiry = setTimeout(() => batches.delete(id), MIN_KEPT_MS + performance.now() - startedAt).unref();
  };
  batches.set(id, batch);
  pool.run(task).then(
    (results) => finish({ results }),
    (error: unknown) => finish({ error: messageOf(error) }),
  );
  return task.rows.map((_, row) => (id * MAX_ROWS + row) * (row === 0 ? 1 : -1));
}

const batchIdOf = (ticket: number) => Math.floor(Math.abs(ticket) / MAX_ROWS);

function collect([cell]: HostRow): HostValue {
  const ticket = Math.abs(Number(cell));
  const batch = batches.get(batchIdOf(ticket));
  if (!batch?.outcome) throw new Error('The server is too busy to evaluate a function');
  if ('error' in batch.outcome) throw new Error(batch.outcome.error);
  if (--batch.uncollected === 0) {
    clearTimeout(batch.expiry);
    batches.delete(batchIdOf(ticket));
  }
  return batch.outcome.results[ticket % MAX_ROWS] ?? null;
}

const asking = calleeOf({
  name: 'skep_ticket_state',
  takes: ['double'],
  returns: 'double',
  isVolatile: true,
  run: (rows) => rows.map(([ticket]) => Number(ticket) * (batches.get(batchIdOf(Number(ticket)))?.outcome ? -1 : 1)),
});

function whenDone(tickets: Sql): Sql {
  const [state, round] = [freshVariable(), freshVariable()];
  const slept = sql`coalesce(sleep_ms(CAST(pow(${SLEEP_GROWTH}, ${round}) AS BIGINT)), ${state})`;
  const step = sql`lambda ${state}, ${round}: CASE WHEN ${state} > 0 THEN ${asking}(${slept}) ELSE ${state} END`;
  const rounds = sql`CAST(range(${MAX_SLEEPS}) AS DOUBLE[])`;
  return bind(
    tickets,
    (ticket) => sql`CASE WHEN ${ticket} > 0 THEN list_reduce(${rounds}, ${step}, ${ticket}) ELSE ${ticket} END`,
  );
}

/** Like `hostFunction`. `module` is the path of the built module that makes this call, for the worker to load. */
export function workerFunction<const Takes extends readonly HostType[], Returns extends HostType>(
  module: string,
  definition: HostDefinition<Takes, Returns>,
): HostCall<Takes> {
  const { name, takes, returns } = definition;
  if (!isMainThread) definedHere.set(name, rowFunction(definition));
  const submitting = calleeOf({
    name: `skep_${name}_ticket`,
    takes,
    returns: 'double',
    isVolatile: true,
    run: (rows) => submit({ module, name, rows }),
  });
  const collecting = calleeOf({
    name: `skep_${name}`,
    takes: ['double'],
    returns,
    isVolatile: true,
    run: (rows) => rows.map(collect),
  });
  return (...args) => sql`${collecting}(${whenDone(sql`${submitting}(${args})`)})`;
}
