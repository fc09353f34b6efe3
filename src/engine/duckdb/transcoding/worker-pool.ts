// The worker threads that transcode files.
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { WorkerPool } from '../../../core/runtime/worker-pool.js';
import type { ResultOf, Task } from './tasks.js';

/** How many tasks one statement should have under way. */
export const PARALLEL_TASKS = Math.min(availableParallelism(), 16);

// The spare ones keep a short statement from waiting behind a long one.
const pool = new WorkerPool<Task, ResultOf<Task>>(path.join(import.meta.dirname, 'worker.js'), PARALLEL_TASKS + 2);

/** When it rejects, the task is no longer running. */
export const runInWorker = <T extends Task>(task: T, signal: AbortSignal): Promise<ResultOf<T>> =>
  pool.run(task, signal) as Promise<ResultOf<T>>;

/** For a statement that will soon have about this many tasks. */
export const startWorkers = (tasks: number): void => pool.grow(Math.min(tasks, PARALLEL_TASKS));
