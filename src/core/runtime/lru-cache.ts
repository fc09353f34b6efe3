const KEPT_SHARE = 0.9;

/** Keeps the values that were used last, up to a total weight. */
export class LruCache<Value> {
  private readonly entries = new Map<string, { readonly value: Value; readonly weight: number }>();
  private total = 0;

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const entry = this.entries.get(key);
    if (entry && this.entries.delete(key)) this.entries.set(key, entry);
    return entry?.value;
  }

  set(key: string, value: Value, weight = 1): Value {
    if (weight > this.capacity) return value;
    this.delete(key);
    this.entries.set(key, { value, weight });
    this.total += weight;
    if (this.total <= this.capacity) return value;
    // Finding a Map's first key takes as long as the run of deleted ones before it, so several go at once.
    for (const oldest of this.entries.keys()) {
      if (this.total <= this.capacity * KEPT_SHARE || oldest === key) break;
      this.delete(oldest);
    }
    return value;
  }

  obtain(key: string, make: () => Value): Value {
    return this.get(key) ?? this.set(key, make());
  }

  private delete(key: string): void {
    this.total -= this.entries.get(key)?.weight ?? 0;
    this.entries.delete(key);
  }
}
