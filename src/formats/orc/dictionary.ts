import { viewOf } from '../../core/data/column-batch.js';
import { ByteSink } from '../byte-sink.js';
import { compareEntries } from '../byte-strings.js';
import type { ByteStrings } from '../vectors.js';

// As in Java's writer, this many values decide whether a dictionary is worth going on with.
const TRIAL_VALUES = 10_000;
/** A power of two. */
const FIRST_CAPACITY = 512;

/** Every bit of the text must reach the low bits, which pick the slot. */
function hashOf(text: DataView, from: number, length: number): number {
  let hash = length;
  if (length < 4) for (let i = 0; i < length; i++) hash = (hash << 8) | text.getUint8(from + i);
  else {
    const last = from + length - 4;
    for (let i = from; i < last; i += 4) {
      hash = Math.imul(hash ^ text.getInt32(i, true), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    hash ^= text.getInt32(last, true);
  }
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 15);
}

function areEqual(a: DataView, p: number, b: DataView, q: number, length: number): boolean {
  if (length < 4) {
    for (let i = 0; i < length; i++) if (a.getUint8(p + i) !== b.getUint8(q + i)) return false;
    return true;
  }
  const last = length - 4;
  for (let i = 0; i < last; i += 4) if (a.getInt32(p + i, true) !== b.getInt32(q + i, true)) return false;
  return a.getInt32(p + last, true) === b.getInt32(q + last, true);
}

/** A hash set of byte strings, which numbers them in order of arrival. */
class DistinctStrings {
  size = 0;
  readonly text = new ByteSink(4 * FIRST_CAPACITY);
  offsets = new Uint32Array(FIRST_CAPACITY + 1);
  /** Two words for each slot: the number of its entry plus one, and the entry's hash. */
  private slots = new Int32Array(4 * FIRST_CAPACITY);

  /** Gives the number of each string. */
  addAll({ bytes, offsets }: ByteStrings): Int32Array {
    const numbers = new Int32Array(offsets.length - 1);
    this.number(viewOf(bytes), offsets, numbers);
    return numbers;
  }

  private number(source: DataView, offsets: Uint32Array, numbers: Int32Array): void {
    for (let i = 0; i < numbers.length; i++) {
      const from = (offsets[i] ?? 0) | 0;
      numbers[i] = this.add(source, from, ((offsets[i + 1] ?? 0) - from) | 0);
    }
  }

  private add(source: DataView, from: number, length: number): number {
    const { slots, offsets, text } = this;
    const hash = hashOf(source, from, length);
    const mask = slots.length - 1;
    let slot = (hash << 1) & mask;
    for (let found = slots[slot] ?? 0; found > 0; found = slots[(slot = (slot + 2) & mask)] ?? 0) {
      if (slots[slot + 1] !== hash) continue;
      const start = (offsets[found - 1] ?? 0) | 0;
      if (offsets[found] === start + length && areEqual(text.view, start, source, from, length)) return found - 1;
    }
    text.copy(source, from, length);
    offsets[++this.size] = text.length;
    slots[slot] = this.size;
    slots[slot + 1] = hash;
    if (4 * this.size === slots.length) this.grow();
    return this.size - 1;
  }

  private grow(): void {
    const [offsets, slots] = [new Uint32Array(2 * this.size + 1), new Int32Array(8 * this.size)];
    offsets.set(this.offsets);
    for (let old = 0; old < this.slots.length; old += 2) {
      if (this.slots[old] === 0) continue;
      const hash = this.slots[old + 1] ?? 0;
      let slot = (hash << 1) & (slots.length - 1);
      while (slots[slot] !== 0) slot = (slot + 2) & (slots.length - 1);
      slots[slot] = this.slots[old] ?? 0;
      slots[slot + 1] = hash;
    }
    [this.offsets, this.slots] = [offsets, slots];
  }
}

export interface Dictionary {
  /** The entries, ordered by their bytes, and their lengths. */
  readonly text: ByteSink;
  readonly lengths: Int32Array;
  /** For each part, the entries that its values are. */
  readonly indexes: readonly Int32Array[];
}

/** Sorts numbers of entries by the entries' bytes. `spare` starts as a copy. The built-in sort's callback costs more. */
function mergeSort(
  order: Int32Array,
  spare: Int32Array,
  text: DataView,
  offsets: Uint32Array,
  from: number,
  to: number,
  checkpoint: () => void,
): void {
  if (to - from < 2) return;
  if (to - from > TRIAL_VALUES) checkpoint();
  const middle = (from + to) >> 1;
  mergeSort(spare, order, text, offsets, from, middle, checkpoint);
  mergeSort(spare, order, text, offsets, middle, to, checkpoint);
  for (let i = from, left = from, right = middle; i < to; i++) {
    const takesLeft =
      right === to || (left < middle && compareEntries(text, offsets, spare[left] ?? 0, spare[right] ?? 0) < 0);
    order[i] = spare[takesLeft ? left++ : right++] ?? 0;
  }
}

/** The entries in the order of their bytes, and the place of each among those. */
function inOrder({ view, length }: ByteSink, offsets: Uint32Array, size: number, checkpoint: () => void) {
  const [text, order, lengths] = [new ByteSink(length), new Int32Array(size), new Int32Array(size)];
  for (let i = 0; i < size; i++) order[i] = i;
  const places = order.slice();
  mergeSort(order, places, view, offsets, 0, size, checkpoint);
  for (let place = 0; place < size; place++) {
    const entry = order[place] ?? 0;
    const from = offsets[entry] ?? 0;
    text.copy(view, from, (lengths[place] = (offsets[entry + 1] ?? 0) - from));
    places[entry] = place;
  }
  return { text, lengths, places };
}

function renumber(numbers: Int32Array, places: Int32Array): void {
  for (let i = 0; i < numbers.length; i++) numbers[i] = places[numbers[i] ?? 0] ?? 0;
}

/** Undefined when more than `threshold` of the values are distinct. */
export function buildDictionary(
  parts: readonly ByteStrings[],
  threshold: number,
  checkpoint: () => void,
): Dictionary | undefined {
  const distinct = new DistinctStrings();
  const indexes: Int32Array[] = [];
  let count = 0;
  for (const part of parts) {
    checkpoint();
    indexes.push(distinct.addAll(part));
    count += part.offsets.length - 1;
    if (count >= TRIAL_VALUES && distinct.size > threshold * count) return undefined;
  }
  if (count === 0 || distinct.size > threshold * count) return undefined;

  const { text, lengths, places } = inOrder(distinct.text, distinct.offsets, distinct.size, checkpoint);
  for (const numbers of indexes) renumber(numbers, places);
  return { text, lengths, indexes };
}
