import { copyBytes } from '../../core/data/column-batch.js';
import { ByteSink } from '../byte-sink.js';
import { compareEntries } from '../byte-strings.js';
import type { ByteStrings } from '../vectors.js';

// As in Java's writer, this many values decide whether a dictionary is worth going on with.
const TRIAL_VALUES = 10_000;

function hashOf({ bytes, offsets }: ByteStrings, index: number): number {
  let hash = 0x811c9dc5;
  for (let i = offsets[index] ?? 0, end = offsets[index + 1] ?? 0; i < end; i++) {
    hash = Math.imul(hash ^ (bytes[i] ?? 0), 0x01000193);
  }
  return hash ^ (hash >>> 15);
}

/** A hash set of byte strings, which numbers them in order of arrival. */
class DistinctStrings {
  size = 0;
  entries: ByteStrings = { bytes: Buffer.alloc(0), offsets: new Uint32Array(9) };
  private readonly sink = new ByteSink();
  /** The number of an entry, plus one. */
  private slots = new Int32Array(16);

  add(strings: ByteStrings, index: number): number {
    const slot = this.slotOf(strings, index);
    const found = this.slots[slot] ?? 0;
    if (found > 0) return found - 1;
    const from = strings.offsets[index] ?? 0;
    const length = (strings.offsets[index + 1] ?? 0) - from;
    const bytes = this.sink.reserve(length);
    copyBytes(strings.bytes, from, bytes, this.sink.length, length);
    if (bytes !== this.entries.bytes) this.entries = { bytes, offsets: this.entries.offsets };
    this.entries.offsets[++this.size] = this.sink.length += length;
    this.slots[slot] = this.size;
    if (2 * this.size === this.slots.length) this.grow();
    return this.size - 1;
  }

  private slotOf(strings: ByteStrings, index: number): number {
    const mask = this.slots.length - 1;
    for (let slot = hashOf(strings, index) & mask; ; slot = (slot + 1) & mask) {
      const found = this.slots[slot] ?? 0;
      if (found === 0 || compareEntries(this.entries, found - 1, strings, index) === 0) return slot;
    }
  }

  private grow(): void {
    const offsets = new Uint32Array(2 * this.size + 1);
    offsets.set(this.entries.offsets);
    this.entries = { bytes: this.entries.bytes, offsets };
    this.slots = new Int32Array(4 * this.size);
    for (let i = 0; i < this.size; i++) this.slots[this.slotOf(this.entries, i)] = i + 1;
  }
}

export interface Dictionary {
  readonly entries: ByteStrings;
  /** The numbers of the entries, ordered by their bytes. */
  readonly order: Int32Array;
  /** For each part, the places of its values in `order`. */
  readonly indexes: readonly Int32Array[];
}

/** Undefined when more than `threshold` of the values are distinct. */
export function buildDictionary(parts: readonly ByteStrings[], threshold: number): Dictionary | undefined {
  const distinct = new DistinctStrings();
  const indexes: Int32Array[] = [];
  let count = 0;
  for (const part of parts) {
    const numbers = new Int32Array(part.offsets.length - 1);
    for (let i = 0; i < numbers.length; i++) numbers[i] = distinct.add(part, i);
    indexes.push(numbers);
    count += numbers.length;
    if (count >= TRIAL_VALUES && distinct.size > threshold * count) return undefined;
  }
  if (count === 0 || distinct.size > threshold * count) return undefined;
  const { entries } = distinct;
  const order = Int32Array.from({ length: distinct.size }, (_, i) => i).sort((a, b) =>
    compareEntries(entries, a, entries, b),
  );
  const places = new Int32Array(order.length);
  order.forEach((entry, place) => (places[entry] = place));
  for (const numbers of indexes) for (let i = 0; i < numbers.length; i++) numbers[i] = places[numbers[i] ?? 0] ?? 0;
  return { entries, order, indexes };
}
