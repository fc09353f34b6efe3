import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 5;
const STEPS_BETWEEN_LOOKS = 32;

/** Cuts a long loop on the main thread into slices, between which other clients are served. */
export class Pacer {
  private steps = 0;
  private sliceStart = performance.now();

  constructor(private readonly signal: AbortSignal) {}

  /** Counts a step. Awaiting at each would cost more than most steps do. */
  isDue(): boolean {
    return ++this.steps % STEPS_BETWEEN_LOOKS === 0 && performance.now() - this.sliceStart > SLICE_MS;
  }

  async pause(): Promise<void> {
    await setImmediate();
    this.signal.throwIfAborted();
    this.sliceStart = performance.now();
  }

  async map<T, R>(items: readonly T[], work: (item: T) => R): Promise<R[]> {
    const results: R[] = [];
    for (const item of items) {
      if (this.isDue()) await this.pause();
      results.push(work(item));
    }
    return results;
  }
}
