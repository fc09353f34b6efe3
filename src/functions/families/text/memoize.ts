const MAX_ENTRIES = 256;

/** Remembers recent results, so that a host function parses a pattern once and not for each row. */
export function memoize<T>(compute: (key: string) => T): (key: string) => T {
  const results = new Map<string, { readonly value: T }>();
  return (key) => {
    const known = results.get(key);
    if (known) return known.value;
    if (results.size >= MAX_ENTRIES) results.clear();
    const value = compute(key);
    results.set(key, { value });
    return value;
  };
}
