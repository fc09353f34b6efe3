const CAPACITY = 2000;
const LONGEST_KEY = 1000;

/** Caches `compute`. The keys come from users' data, so the cache starts over when it is full. */
export function remembered<Key extends string | number, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, { readonly result: Result }>();
  return (key) => {
    const known = results.get(key);
    if (known) return known.result;
    if (results.size >= CAPACITY) results.clear();
    const result = compute(key);
    if (String(key).length <= LONGEST_KEY) results.set(key, { result });
    return result;
  };
}
