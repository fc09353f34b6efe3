import { setMaxListeners } from 'node:events';
import { Worker, type Transferable } from 'node:worker_threads';
import { inBackground } from './thread-priority.js';

/** A worker sends `ready` once, and then one reply for each task. */
export type WorkerReply<Result> = 'ready' | { readonly result: Result } | { readonly error: string };

interface Job<Task, Result> {
  readonly task: Task;
  readonly moved: readonly Transferable[];
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

interface Thread<Task, Result> {
  readonly worker: Worker;
  /** The worker's `workerData`. It stops its task when it sees a 1. */
  readonly cancelled: Int32Array;
  isStarting: boolean;
  job?: Job<Task, Result> | undefined;
  retirement?: NodeJS.Timeout;
}

export interface PoolOptions {
  /** How long a cancelled task has to stop before its thread is ended. That is not safe inside native code. */
  readonly terminatesAfterMs?: number;
  /** How long a thread stays without a task. By default it stays for good. */
  readonly idleMs?: number;
}

/** Threads start when there is work for them, and an idle one does not keep the process alive. */
export class WorkerPool<Task, Result> {
  private readonly waiting: Job<Task, Result>[] = [];
  private readonly threads = new Set<Thread<Task, Result>>();

  constructor(
    private readonly script: string,
    private readonly maxThreads: number,
    private readonly options: PoolOptions = {},
  ) {}

  /** When it rejects, the task is no longer running. The worker gets what is in `moved` with no copy. */
  async run(task: Task, signal?: AbortSignal, moved: readonly Transferable[] = []): Promise<Result> {
    const { waiting, threads } = this;
    signal?.throwIfAborted();
    // A statement has a task for each core, and Node would take more than ten listeners for a leak.
    if (signal) setMaxListeners(0, signal);
    let cancel = (): void => undefined;
    try {
      return await new Promise<Result>((resolve, reject) => {
        const job = { task, moved, resolve, reject };
        cancel = () => {
          if (waiting.includes(job)) waiting.splice(waiting.indexOf(job), 1)[0]?.reject(signal?.reason);
          for (const thread of threads) if (thread.job === job) this.stop(thread);
        };
        signal?.addEventListener('abort', cancel);
        waiting.push(job);
        this.dispatch();
      });
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** Starts threads ahead of their tasks, until there are this many. */
  grow(count: number): void {
    while (this.threads.size < Math.min(count, this.maxThreads)) this.startThread();
  }

  private stop(thread: Thread<Task, Result>): void {
    const [{ job }, { terminatesAfterMs }] = [thread, this.options];
    Atomics.store(thread.cancelled, 0, 1);
    if (terminatesAfterMs === undefined) return;
    setTimeout(() => {
      if (thread.job !== job) return;
      // A reply that is on its way must not earn the thread another task.
      thread.worker.removeAllListeners('message');
      void thread.worker.terminate();
    }, terminatesAfterMs).unref();
  }

  private dispatch(): void {
    for (const thread of this.threads) {
      const job = thread.isStarting || thread.job ? undefined : this.waiting.shift();
      if (!job) continue;
      thread.job = job;
      clearTimeout(thread.retirement);
      Atomics.store(thread.cancelled, 0, 0);
      thread.worker.ref();
      thread.worker.postMessage(job.task, job.moved);
    }
    const starting = [...this.threads].filter((thread) => thread.isStarting).length;
    if (this.waiting.length > starting && this.threads.size < this.maxThreads) this.startThread();
  }

  private startThread(): void {
    const cancelled = new Int32Array(new SharedArrayBuffer(4));
    const worker = inBackground(() => new Worker(this.script, { workerData: cancelled }));
    const thread = { worker, cancelled, isStarting: true };
    this.threads.add(thread);
    worker.on('message', (reply: WorkerReply<Result>) => this.receive(thread, reply));
    worker.on('error', (error) => this.fail(thread, error));
    worker.on('exit', () => this.fail(thread, new Error('The worker thread stopped')));
  }

  private receive(thread: Thread<Task, Result>, reply: WorkerReply<Result>): void {
    if (reply === 'ready') thread.isStarting = false;
    else if ('error' in reply) thread.job?.reject(new Error(reply.error));
    else thread.job?.resolve(reply.result);
    thread.job = undefined;
    thread.worker.unref();
    const { idleMs } = this.options;
    if (idleMs !== undefined) thread.retirement = setTimeout(() => this.retire(thread), idleMs).unref();
    this.dispatch();
  }

  private retire(thread: Thread<Task, Result>): void {
    this.threads.delete(thread);
    void thread.worker.terminate();
  }

  private fail(thread: Thread<Task, Result>, error: Error): void {
    if (!this.threads.delete(thread)) return;
    // Without this, a thread that cannot start would be started again for ever.
    (thread.isStarting ? this.waiting.shift() : thread.job)?.reject(error);
    this.dispatch();
  }
}
