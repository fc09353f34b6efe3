import { statSync, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';

const PER_TURN = 8;
let made = 0;

/**
 * A trip to the thread pool costs many times the call, and a short statement would wait for several in a row. So the
 * first few in each turn of the event loop are made on its thread, as the guard's checks of the same paths are.
 */
export async function quickStat(entry: string): Promise<Stats> {
  if (made === 0) setImmediate(() => (made = 0));
  return ++made > PER_TURN ? stat(entry) : statSync(entry);
}
