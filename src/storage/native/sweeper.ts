import { setTimeout } from 'node:timers/promises';
import type { Intent } from '../../catalog/intent-log.js';
import type { HiddenObjects, Leftovers } from './hidden-objects.js';
import type { NativeIntent } from './steps.js';

const PATIENCE_MILLIS = 10_000;
const MAX_PAUSE_MILLIS = 300_000;

const pause = (millis: number) => setTimeout(millis, undefined, { ref: false });

/**
 * Deletes what an intent lists in S3, once `readers` no longer need it, and then removes the intent. If that
 * fails or takes long, it goes on in the background: the objects stay hidden, and the next start takes them up again.
 */
export async function sweep(
  intent: Intent<NativeIntent>,
  leftovers: Leftovers,
  hidden: HiddenObjects,
  readers: Promise<unknown> = Promise.resolve(),
): Promise<void> {
  const { objects = [], emptied = [] } = leftovers;
  if (objects.length + emptied.length === 0) return intent.remove();
  const attempt = async (nextPause: number): Promise<void> => {
    try {
      await hidden.delete(leftovers);
      // First, so that no intent outlives the protection of its names.
      intent.removeDurably();
      hidden.forget(objects);
    } catch {
      void pause(nextPause).then(() => attempt(Math.min(2 * nextPause, MAX_PAUSE_MILLIS)));
    }
  };
  await Promise.race([readers.then(() => attempt(1000)), pause(PATIENCE_MILLIS)]);
}
