import { setTimeout as sleep } from 'node:timers/promises';
import type { FileStore } from '../fs/file-store.js';
import { supports } from '../fs/schemes.js';

const FIRST_PAUSE_MILLIS = 1000;
/** They span over half an hour. */
const ATTEMPTS = 12;

/** Cleans up in the background, until that works. The caller sees to it that the next start takes up what is left. */
export function retryInBackground(cleanUp: () => Promise<unknown>, attempt = 0): void {
  if (attempt === ATTEMPTS) return;
  const pause = attempt === 0 ? 0 : FIRST_PAUSE_MILLIS * 2 ** (attempt - 1);
  sleep(pause, undefined, { ref: false })
    .then(cleanUp)
    .catch(() => retryInBackground(cleanUp, attempt + 1));
}

/** A start never waits for the network: such work is done in the background, once the file system answers. */
export async function duringStart(
  locations: readonly string[],
  fileStore: FileStore,
  work: () => Promise<void>,
): Promise<void> {
  const distant = locations.find((location) => !supports(location, 'offline'));
  if (distant === undefined) await work();
  else retryInBackground(() => fileStore.kindOf(distant).then(work));
}
