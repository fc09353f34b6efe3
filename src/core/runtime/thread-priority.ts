// Every running query has a thread, so on few cores they would leave the event loop, which serves all clients, a small
// share. Only Linux gives each thread a priority of its own.
import { access, readdirSync } from 'node:fs';
import os from 'node:os';

const LOWEST = 19;
let niceness = 0;

export function threadIds(): number[] {
  try {
    return process.platform === 'linux' ? readdirSync('/proc/self/task').map(Number) : [];
  } catch {
    return [];
  }
}

function lowerAllBut(kept: readonly number[]): void {
  for (const id of threadIds().filter((each) => !kept.includes(each))) {
    try {
      os.setPriority(id, Math.min(os.getPriority() + niceness, LOWEST));
    } catch {
      // The thread has ended, or a sandbox forbids this, which costs only latency.
    }
  }
}

/**
 * Lowers the priority of libuv's pool, from which the engine's threads inherit theirs. `runtimeThreads` are the main
 * thread and the garbage collector's, for which it waits.
 */
export function favourEventLoop(by: number, runtimeThreads: readonly number[]): void {
  niceness = by;
  // Any asynchronous file call starts the whole pool.
  access('.', () => undefined);
  if (by > 0) lowerAllBut(runtimeThreads);
}

/** Gives the threads that `start` makes the lower priority too. */
export function inBackground<T>(start: () => T): T {
  if (niceness === 0) return start();
  const earlier = threadIds();
  const result = start();
  lowerAllBut(earlier);
  return result;
}
