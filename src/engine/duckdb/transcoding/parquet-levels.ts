// Parquet's account of where a nested value lies: a definition and a repetition level for each slot of a leaf column.
import { viewOf } from '../../../core/data/column-batch.js';
import { ByteSink } from '../../../formats/byte-sink.js';

export interface Levels {
  readonly count: number;
  /** A slot at this level goes on to the next layer. One below it ended in a NULL or an empty list. */
  readonly maxDefinition: number;
  /** Undefined when every slot is at `maxDefinition`. */
  readonly definitions: Uint8Array | undefined;
  readonly maxRepetition: number;
  readonly repetitions: Uint8Array | undefined;
}

export const rowLevels = (count: number): Levels => ({
  count,
  maxDefinition: 0,
  definitions: undefined,
  maxRepetition: 0,
  repetitions: undefined,
});

/** Enters a layer that may be NULL. `present` has a byte for each slot that goes on. */
export function enterOptional(levels: Levels, present: Uint8Array | undefined): Levels {
  const { count, maxDefinition: max, definitions: outer } = levels;
  if (max === 0 || (!outer && !present)) return { ...levels, maxDefinition: max + 1, definitions: present };
  const definitions = new Uint8Array(count);
  for (let i = 0, next = 0; i < count; i++) {
    const level = outer?.[i] ?? max;
    definitions[i] = level === max ? max + (present?.[next++] ?? 1) : level;
  }
  return { ...levels, maxDefinition: max + 1, definitions };
}

/** Enters the elements of lists. `lengths` has one for each slot that goes on. */
export function enterRepeated(levels: Levels, lengths: Int32Array): Levels {
  const { maxDefinition: max, maxRepetition } = levels;
  let { count } = levels;
  for (let i = 0; i < lengths.length; i++) count += Math.max((lengths[i] ?? 0) - 1, 0);
  const definitions = new Uint8Array(count).fill(max + 1);
  const repetitions = new Uint8Array(count).fill(maxRepetition + 1);
  for (let i = 0, next = 0, slot = 0; i < levels.count; i++) {
    const level = levels.definitions?.[i] ?? max;
    const length = level === max ? (lengths[next++] ?? 0) : 0;
    repetitions[slot] = levels.repetitions?.[i] ?? 0;
    if (length === 0) definitions[slot] = level;
    slot += length || 1;
  }
  return { count, maxDefinition: max + 1, definitions, maxRepetition: maxRepetition + 1, repetitions };
}

/** Packs values of at most 8 bits, lowest bit first, and fills up to a multiple of 8 values. */
export function packBits(values: Uint8Array | Int32Array, width: number): Uint8Array {
  const packed = new Uint8Array(Math.ceil(values.length / 8) * width);
  let [held, bits, next] = [0, 0, 0];
  if (width === 1 && values instanceof Uint8Array) {
    const view = viewOf(values);
    // The product has the low bits of four bytes side by side in its top four bits.
    const four = (place: number) => Math.imul(view.getInt32(place, true), 0x10204080) >>> 28;
    for (const end = values.length >> 3; next < end; next++) packed[next] = four(8 * next) | (four(8 * next + 4) << 4);
  }
  for (let i = 8 * next; i < values.length; i++) {
    held |= (values[i] ?? 0) << bits;
    if ((bits += width) >= 8) {
      packed[next++] = held;
      held >>= 8;
      bits -= 8;
    }
  }
  if (bits > 0) packed[next] = held;
  return packed;
}

export const bitPackedHeader = (count: number): number => Math.ceil(count / 8) * 2 + 1;

/** The levels as they open a data page: each kind is one run, with its size in front. */
export function encodeLevels({ count, maxDefinition, definitions, maxRepetition, repetitions }: Levels): Buffer {
  const sink = new ByteSink();
  const append = (levels: Uint8Array | undefined, max: number) => {
    const start = sink.length;
    sink.bytes(new Uint8Array(4));
    sink.varint(levels ? bitPackedHeader(count) : count * 2);
    sink.bytes(levels ? packBits(levels, 32 - Math.clz32(max)) : Uint8Array.of(max));
    sink.buffer.writeUInt32LE(sink.length - start - 4, start);
  };
  if (maxRepetition > 0) append(repetitions, maxRepetition);
  append(definitions, maxDefinition);
  return sink.contents();
}
