const MAX_KEY_CHARACTERS = 1 << 20;

interface Entry<Key, Result> {
  readonly key: Key;
  readonly result: Result;
}

/**
 * Caches `compute`, so that a host function parses a pattern once and not for each row. The keys come from users' data,
 * so the cache starts over when it has too many, or when they are too long together.
 */
export function memoize<Result, Key extends string | number = string>(
  compute: (key: Key) => Result,
  capacity = 2000,
): (key: Key) => Result {
  const results = new Map<Key, Entry<Key, Result>>();
  let characters = 0;
  let last: Entry<Key, Result> | undefined;
  return (key) => {
    const known = last?.key === key ? last : results.get(key);
    if (known) return (last = known).result;
    if (results.size >= capacity || characters > MAX_KEY_CHARACTERS) {
      results.clear();
      characters = 0;
    }
    const result = compute(key);
    results.set(key, { key, result });
    characters += String(key).length;
    return result;
  };
}
