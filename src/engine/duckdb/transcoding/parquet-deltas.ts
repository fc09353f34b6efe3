// Parquet's DELTA_BINARY_PACKED, as one block whose values take whole bytes, since that needs no packing of bits.
import { ByteSink } from '../../../formats/byte-sink.js';
import { bytesOf, numberAt, wordsOf } from '../../../formats/vectors.js';

const BLOCK_MULTIPLE = 128;
/** Up to this high word, a double holds a 64-bit value and the difference of two. */
const MAX_HIGH_WORD = 1 << 19;
const MAX_STEP = 2 ** 30;

interface Steps {
  readonly first: number;
  readonly count: number;
  /** From each value to the next, and then zeros up to a whole block. */
  readonly steps: Int32Array;
  readonly least: number;
  readonly most: number;
}

const roomForSteps = (count: number) =>
  new Int32Array(Math.ceil(Math.max(count - 1, 1) / BLOCK_MULTIPLE) * BLOCK_MULTIPLE);

function pack({ first, count, steps, least, most }: Steps): Uint8Array[] {
  const header = new ByteSink();
  for (const number of [steps.length, 1, count]) header.varint(number);
  header.zigzag(first);
  if (count < 2) return [header.contents()];
  const spread = most - least;
  header.zigzag(least);
  header.byte(spread === 0 ? 0 : spread < 2 ** 8 ? 8 : spread < 2 ** 16 ? 16 : 32);
  if (spread === 0) return [header.contents()];
  for (let i = 0; i < count - 1; i++) steps[i] = (steps[i] ?? 0) - least;
  const packed = spread < 2 ** 8 ? new Uint8Array(steps) : spread < 2 ** 16 ? new Uint16Array(steps) : steps;
  return [header.contents(), bytesOf(packed)];
}

/** The lengths of strings, which DELTA_LENGTH_BYTE_ARRAY has before their bytes. */
export function packedLengths(offsets: Uint32Array): Uint8Array[] {
  const count = offsets.length - 1;
  const steps = roomForSteps(count);
  const first = count > 0 ? (offsets[1] ?? 0) - (offsets[0] ?? 0) : 0;
  let least = 0;
  let most = 0;
  for (let i = 1, last = first; i < count; i++) {
    const length = (offsets[i + 1] ?? 0) - (offsets[i] ?? 0);
    const step = (steps[i - 1] = length - last);
    if (step < least) least = step;
    if (step > most) most = step;
    last = length;
  }
  return pack({ first, count, steps, least, most });
}

/** Undefined unless that takes at most a quarter of the room, which it does for counters, clocks and small codes. */
export function packedIntegers(values: Int32Array | BigInt64Array): Uint8Array[] | undefined {
  const count = values.length;
  if (count < BLOCK_MULTIPLE) return undefined;
  const isWide = values instanceof BigInt64Array;
  const words = isWide ? wordsOf(values) : values;
  const maxSpread = isWide ? 2 ** 16 : 2 ** 8;
  const steps = roomForSteps(count);
  const first = isWide ? numberAt(words, 0) : (words[0] ?? 0);
  let least = MAX_STEP;
  let most = -MAX_STEP;
  for (let i = 1, last = first; i < count; i++) {
    if (isWide && Math.abs(words[2 * i + 1] ?? 0) > MAX_HIGH_WORD) return undefined;
    const value = isWide ? numberAt(words, i) : (words[i] ?? 0);
    const step = value - last;
    if (step < least) least = step;
    if (step > most) most = step;
    if (most - least >= maxSpread || Math.abs(step) > MAX_STEP) return undefined;
    steps[i - 1] = step;
    last = value;
  }
  return pack({ first, count, steps, least, most });
}
