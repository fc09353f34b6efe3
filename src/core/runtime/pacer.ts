import { performance } from 'node:perf_hooks';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { at, mapConcurrently } from '../lists.js';

/** Another client's query waits for one slice at each of its dozen turns. */
const SLICE_MS = 2;
/** After a step this long that could not be cut, the pause is long enough for all the turns of a short query. */
const LONG_STEP_MS = 40;
const LONG_PAUSE_MS = 15;
const STEPS_BETWEEN_LOOKS = 8;
const SORTED_AT_ONCE = 4096;

/** A clock that stands still while the thread waits. */
const busyMillis = () => performance.now() - performance.nodeTiming.idleTime;

/** The engine's threads have a lower priority, and get no core while this thread and the garbage collector take all. */
const REST_EVERY_MS = 20;
const REST_MS = 1;
let lastRest = { at: 0, idleTime: -1 };

function needsRest(): boolean {
  const { idleTime } = performance.nodeTiming;
  if (idleTime - lastRest.idleTime > REST_MS / 2) lastRest = { at: performance.now(), idleTime };
  return performance.now() - lastRest.at > REST_EVERY_MS;
}

/** For between two slices of long work. */
export async function giveWay(): Promise<void> {
  await setImmediate();
  if (needsRest()) await setTimeout(REST_MS);
}

/** Cuts a long loop on the main thread into slices, between which other clients are served. */
export class Pacer {
  private steps = 0;
  private sliceStart = performance.now();
  private busyAtStart = busyMillis();

  constructor(private readonly signal?: Pick<AbortSignal, 'throwIfAborted'>) {}

  /** Counts a step. Awaiting at each would cost more than most steps do. */
  isDue(): boolean {
    return ++this.steps % STEPS_BETWEEN_LOOKS === 0 && this.isOverdue();
  }

  /** For a few steps, any of which may be long. */
  isOverdue(): boolean {
    return performance.now() - this.sliceStart > SLICE_MS;
  }

  async pause(): Promise<void> {
    const wasLong = busyMillis() - this.busyAtStart > LONG_STEP_MS;
    await giveWay();
    if (wasLong) await setTimeout(LONG_PAUSE_MS);
    this.signal?.throwIfAborted();
    this.sliceStart = performance.now();
    this.busyAtStart = busyMillis();
  }

  async map<T, R>(items: readonly T[], work: (item: T) => R): Promise<R[]> {
    const results: R[] = [];
    for (const item of items) {
      if (this.isDue()) await this.pause();
      results.push(work(item));
    }
    return results;
  }

  async forEach<T>(items: Iterable<T>, work: (item: T) => void): Promise<void> {
    for (const item of items) {
      if (this.isDue()) await this.pause();
      work(item);
    }
  }

  async filter<T>(items: Iterable<T>, passes: (item: T) => boolean): Promise<T[]> {
    const kept: T[] = [];
    await this.forEach(items, (item) => passes(item) && kept.push(item));
    return kept;
  }

  /** For work that is asynchronous, but may never wait for anything. */
  mapConcurrently<T, R>(items: readonly T[], work: (item: T) => Promise<R>, limit?: number): Promise<R[]> {
    let pause: Promise<void> | undefined;
    const paced = async (item: T) => {
      if (!pause && this.isDue()) pause = this.pause().finally(() => (pause = undefined));
      if (pause) await pause;
      return work(item);
    };
    return mapConcurrently(items, paced, limit);
  }

  /** A stable merge sort into a new list. */
  async sort<T>(items: readonly T[], compare: (a: T, b: T) => number): Promise<T[]> {
    if (items.length <= SORTED_AT_ONCE) return items.toSorted(compare);
    await this.pause();
    const left = await this.sort(items.slice(0, items.length >> 1), compare);
    const right = await this.sort(items.slice(items.length >> 1), compare);
    const merged: T[] = [];
    for (let [i, j] = [0, 0]; merged.length < items.length;) {
      if (this.isDue()) await this.pause();
      const takesLeft = j === right.length || (i < left.length && compare(at(left, i), at(right, j)) <= 0);
      merged.push(takesLeft ? at(left, i++) : at(right, j++));
    }
    return merged;
  }
}
