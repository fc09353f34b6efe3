// The worker threads that transcode files.
import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { WorkerPool } from '../../../core/runtime/worker-pool.js';
import type { ResultOf, Task } from './tasks.js';

/** How many tasks one statement should have under way. */
export const PARALLEL_TASKS = Math.min(availableParallelism(), 16);

// The spare ones keep a short statement from waiting behind a long one.
const pool = new WorkerPool<Task, ResultOf<Task>>(path.join(import.meta.dirname, 'worker.js'), PARALLEL_TASKS + 2);

/** When it rejects, the task is no longer running. */
export function runInWorker<T extends Task>(task: T, signal: AbortSignal): Promise<ResultOf<T>> {
  // Each of a statement's tasks listens to its signal, and Node would take more than ten for a leak.
  setMaxListeners(0, signal);
  return pool.run(task, signal) as Promise<ResultOf<T>>;
}
