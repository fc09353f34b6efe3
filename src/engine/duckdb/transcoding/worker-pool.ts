// The process's worker threads. They start when there is work for them, and an idle one does not keep the process alive.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Reply, ResultOf, Task } from './tasks.js';

/** How many tasks one statement should have under way. */
export const PARALLEL_TASKS = Math.min(availableParallelism(), 16);
// The spare ones keep a short statement from waiting behind a long one.
const MAX_WORKERS = PARALLEL_TASKS + 2;

interface Job {
  readonly task: Task;
  readonly resolve: (result: ResultOf<Task>) => void;
  readonly reject: (error: unknown) => void;
}

const waiting: Job[] = [];
const threads = new Set<Thread>();

class Thread {
  isStarting = true;
  job: Job | undefined;
  private readonly cancelled = new Int32Array(new SharedArrayBuffer(4));
  private readonly worker = new Worker(path.join(import.meta.dirname, 'worker.js'), { workerData: this.cancelled });

  constructor() {
    this.worker.on('message', (reply: Reply) => this.receive(reply));
    this.worker.on('error', (error) => this.fail(error));
    this.worker.on('exit', () => this.fail(new Error('The worker thread stopped')));
  }

  start(job: Job): void {
    this.job = job;
    Atomics.store(this.cancelled, 0, 0);
    this.worker.ref();
    this.worker.postMessage(job.task);
  }

  /** The task stops at its next batch. To terminate the thread instead would not be safe inside native code. */
  cancel(): void {
    Atomics.store(this.cancelled, 0, 1);
  }

  private receive(reply: Reply): void {
    if (reply === 'ready') this.isStarting = false;
    else if ('error' in reply) this.job?.reject(new Error(reply.error));
    else this.job?.resolve(reply.result);
    this.job = undefined;
    this.worker.unref();
    dispatch();
  }

  private fail(error: Error): void {
    if (!threads.delete(this)) return;
    // Without this, a thread that cannot start would be started again for ever.
    (this.isStarting ? waiting.shift() : this.job)?.reject(error);
    dispatch();
  }
}

function dispatch(): void {
  for (const thread of threads) {
    const job = thread.isStarting || thread.job ? undefined : waiting.shift();
    if (job) thread.start(job);
  }
  const starting = [...threads].filter((thread) => thread.isStarting).length;
  if (waiting.length > starting && threads.size < MAX_WORKERS) threads.add(new Thread());
}

/** When it rejects, the task is no longer running. */
export async function runInWorker<T extends Task>(task: T, signal: AbortSignal): Promise<ResultOf<T>> {
  signal.throwIfAborted();
  let cancel = (): void => undefined;
  try {
    return (await new Promise<ResultOf<Task>>((resolve, reject) => {
      const job = { task, resolve, reject };
      cancel = () => {
        if (waiting.includes(job)) waiting.splice(waiting.indexOf(job), 1)[0]?.reject(signal.reason);
        for (const thread of threads) if (thread.job === job) thread.cancel();
      };
      signal.addEventListener('abort', cancel);
      waiting.push(job);
      dispatch();
    })) as ResultOf<T>;
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}
