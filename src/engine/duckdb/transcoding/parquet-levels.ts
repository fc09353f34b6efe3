// Parquet's account of where a nested value lies: a definition and a repetition level for each slot of a leaf column.
import { viewOf } from '../../../core/data/column-batch.js';
import { ByteSink } from '../../../formats/byte-sink.js';
import { sumRange, wordsOf } from '../../../formats/vectors.js';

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

const filled = (count: number, level: number) => new Uint8Array(count).fill(level);

function raisePresent(definitions: Uint8Array, max: number, present: Uint8Array): void {
  for (let i = 0, next = 0; i < definitions.length; i++)
    if (definitions[i] === max) definitions[i] = max + (present[next++] ?? 0);
}

/** Enters a layer that may be NULL. `present` has a byte for each slot that goes on. */
export function enterOptional(levels: Levels, present: Uint8Array | undefined): Levels {
  const { count, maxDefinition: max, definitions: outer } = levels;
  if (max === 0 || (!outer && !present)) return { ...levels, maxDefinition: max + 1, definitions: present };
  const definitions = outer ? new Uint8Array(outer) : filled(count, max);
  raisePresent(definitions, max, present ?? filled(count, 1));
  return { ...levels, maxDefinition: max + 1, definitions };
}

/** Sets the levels of the first slot that each outer slot becomes, and gives the number of all. */
function startLists(
  outerDefinitions: Uint8Array,
  outerRepetitions: Uint8Array,
  max: number,
  lengths: Int32Array,
  definitions: Uint8Array,
  repetitions: Uint8Array,
): number {
  let slot = 0;
  for (let i = 0, next = 0; i < outerDefinitions.length; i++) {
    const level = outerDefinitions[i] ?? 0;
    const length = level === max ? (lengths[next++] ?? 0) : 0;
    repetitions[slot] = outerRepetitions[i] ?? 0;
    if (length === 0) definitions[slot] = level;
    slot += length || 1;
  }
  return slot;
}

/** Enters the elements of lists. `lengths` has one for each slot that goes on. */
export function enterRepeated(outer: Levels, lengths: Int32Array): Levels {
  const { maxDefinition: max, maxRepetition } = outer;
  const room = outer.count + sumRange(lengths);
  const [definitions, repetitions] = [filled(room, max + 1), filled(room, maxRepetition + 1)];
  const outerDefinitions = outer.definitions ?? filled(outer.count, max);
  const outerRepetitions = outer.repetitions ?? filled(outer.count, 0);
  const count = startLists(outerDefinitions, outerRepetitions, max, lengths, definitions, repetitions);
  return {
    count,
    maxDefinition: max + 1,
    definitions: definitions.subarray(0, count),
    maxRepetition: maxRepetition + 1,
    repetitions: repetitions.subarray(0, count),
  };
}

/** Eight values take `width` bytes. What is stored past those is overwritten by the next eight. */
function packWords(words: Int32Array, width: number, packed: DataView): void {
  for (let i = 0, place = 0; i < words.length; i += 2, place += width) {
    const low = joinBytes(words[i] ?? 0, width);
    const high = joinBytes(words[i + 1] ?? 0, width);
    packed.setInt32(place, width < 8 ? low | (high << (4 * width)) : low, true);
    packed.setInt32(place + 4, high >>> (32 - 4 * width), true);
  }
}

/** The low `width` bits of four bytes, side by side. */
function joinBytes(word: number, width: number): number {
  const halves = (word & 0x00ff00ff) | ((word & 0xff00ff00) >>> (8 - width));
  return (halves & 0xffff) | ((halves >>> 16) << (2 * width));
}

/** Packs values of at most 8 bits, lowest bit first, and fills up to a multiple of 8 values. */
export function packBits(values: Uint8Array | Int32Array, width: number): Uint8Array {
  const groups = Math.ceil(values.length / 8);
  const [padded, packed] = [new Uint8Array(8 * groups), new Uint8Array(width * groups + 8)];
  padded.set(values);
  packWords(wordsOf(padded), width, viewOf(packed));
  return packed.subarray(0, width * groups);
}

/** Once a read has ended within a run, the engine takes the rest of it several times as slowly. */
const GROUPS_PER_RUN = 32;

/** Appends packed values, of which each group of eight takes `width` bytes. */
export function writePackedRuns(sink: ByteSink, packed: Uint8Array, width: number): void {
  sink.reserve(packed.length + Math.ceil(packed.length / GROUPS_PER_RUN));
  for (let from = 0; from < packed.length; from += GROUPS_PER_RUN * width) {
    const run = packed.subarray(from, from + GROUPS_PER_RUN * width);
    sink.byte((run.length / width) * 2 + 1);
    sink.bytes(run);
  }
}

/** The levels as they open a data page: each kind has its size in front. */
export function encodeLevels({ count, maxDefinition, definitions, maxRepetition, repetitions }: Levels): Buffer {
  const sink = new ByteSink();
  const append = (levels: Uint8Array | undefined, max: number) => {
    const start = sink.length;
    sink.bytes(new Uint8Array(4));
    const width = 32 - Math.clz32(max);
    if (levels) writePackedRuns(sink, packBits(levels, width), width);
    else {
      sink.varint(count * 2);
      sink.byte(max);
    }
    sink.buffer.writeUInt32LE(sink.length - start - 4, start);
  };
  if (maxRepetition > 0) append(repetitions, maxRepetition);
  append(definitions, maxDefinition);
  return sink.contents();
}
