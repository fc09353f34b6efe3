/** Runs work for one key one piece at a time, in order of arrival. */
export class KeyedLock {
  private readonly tails = new Map<string, Promise<unknown>>();

  /** `signal` ends the wait for the key. Work that has begun must see to it itself. */
  run<T>(key: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    if (!signal || !this.tails.has(key)) return this.enqueue(key, work);
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(signal.reason as Error);
      signal.throwIfAborted();
      signal.addEventListener('abort', giveUp);
      const begin = () => {
        signal.removeEventListener('abort', giveUp);
        signal.throwIfAborted();
        return work();
      };
      this.enqueue(key, begin).then(resolve, reject);
    });
  }

  private enqueue<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.tails.get(key) ?? Promise.resolve()).then(work);
    const tail = result
      .catch(() => undefined)
      .then(() => {
        if (this.tails.get(key) === tail) this.tails.delete(key);
      });
    this.tails.set(key, tail);
    return result;
  }

  /** Takes the keys in sorted order, so that two callers cannot wait for each other. */
  runAll<T>(keys: readonly string[], work: () => Promise<T>): Promise<T> {
    const [first, ...rest] = [...new Set(keys)].sort();
    return first === undefined ? work() : this.run(first, () => this.runAll(rest, work));
  }
}
