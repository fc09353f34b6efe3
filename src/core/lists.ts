/** The item at an index that the caller knows to be in range. */
export function at<T>(items: ArrayLike<T>, index: number): T {
  const item = items[index];
  if (item === undefined) throw new RangeError(`No item at index ${index} of ${items.length}`);
  return item;
}

/** Groups items by key, in order of first appearance. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The items that pass a test, and the others. */
export function partition<T>(items: readonly T[], passes: (item: T) => boolean): [T[], T[]] {
  const parts: [T[], T[]] = [[], []];
  for (const item of items) parts[passes(item) ? 0 : 1].push(item);
  return parts;
}

export const isSameList = <T>(a: readonly T[], b: readonly T[]): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);

export const sumOf = <T>(items: readonly T[], amount: (item: T) => number): number =>
  items.reduce((total, item) => total + amount(item), 0);

/** The entries whose keys start with `prefix`, by the rest of their keys. */
export const entriesUnder = <T>(entries: ReadonlyMap<string, T>, prefix: string): Map<string, T> =>
  new Map([...entries].flatMap(([key, value]) => (key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [])));

export const firstDuplicate = <T>(items: readonly T[]): T | undefined => {
  const seen = new Set<T>();
  return items.find((item) => seen.size === seen.add(item).size);
};

/** Like `Promise.all` over `map`, with a bound on the work in flight. No work is still running when it rejects. */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  work: (item: T, index: number) => Promise<R>,
  limit = 16,
): Promise<R[]> {
  const results = new Array<R>(items.length);
  const queue = items.entries();
  const failures: unknown[] = [];
  const worker = async () => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      results[index] = await work(item, index);
    }
  };
  const workers = Array.from({ length: Math.min(limit, items.length) }, worker);
  await Promise.all(workers.map((running) => running.catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}

export function* chunksOf<T>(items: readonly T[], size: number): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** The items of a listing that comes in pages. */
export async function collect<T>(pages: AsyncIterable<readonly T[]>): Promise<T[]> {
  const items: T[] = [];
  for await (const page of pages) for (const item of page) items.push(item);
  return items;
}

export async function findIn<T>(
  pages: AsyncIterable<readonly T[]>,
  passes: (item: T) => boolean = () => true,
): Promise<T | undefined> {
  for await (const page of pages) for (const item of page) if (passes(item)) return item;
  return undefined;
}

export async function* mapPages<T, R>(
  pages: AsyncIterable<readonly T[]>,
  convert: (page: readonly T[]) => R[],
): AsyncGenerator<R[]> {
  for await (const page of pages) yield convert(page);
}
