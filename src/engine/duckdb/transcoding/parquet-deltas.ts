// Parquet's DELTA_BINARY_PACKED, as one block whose values take whole bytes, since that needs no packing of bits.
import { ByteSink } from '../../../formats/byte-sink.js';
import { bytesOf, int32Range, integerAt, lengthsOf, subtractNeighbours, wordsOf } from '../../../formats/vectors.js';

const BLOCK_MULTIPLE = 128;
const MAX_STEP = 2 ** 30;

/** Whether the step from each 64-bit value to the next fits in 32 bits, and so is the step of their low words. */
function haveShortSteps(words: Int32Array): boolean {
  for (let i = 2; i < words.length; i += 2) {
    const last = words[i - 2] ?? 0;
    const low = words[i] ?? 0;
    const carry = low >>> 0 < last >>> 0 ? 1 : 0;
    if ((words[i + 1] ?? 0) - (words[i - 1] ?? 0) !== ((low - last) >> 31) + carry) return false;
  }
  return true;
}

/** Undefined if two steps are `maxSpread` apart. A value has `width` words. */
function pack(words: Int32Array, width: number, maxSpread: number): Uint8Array[] | undefined {
  const count = words.length / width;
  const block = new Int32Array(Math.ceil(Math.max(count - 1, 1) / BLOCK_MULTIPLE) * BLOCK_MULTIPLE);
  const header = new ByteSink();
  for (const number of [block.length, 1, count]) header.varint(number);
  header.zigzag(integerAt(words, width, 0));
  if (count < 2) return [header.contents()];
  const steps = block.subarray(0, count - 1);
  subtractNeighbours(words, width, 0, steps);
  const [least, most] = int32Range(steps);
  const spread = most - least;
  if (spread >= maxSpread || Math.max(most, -least) > MAX_STEP) return undefined;
  header.zigzag(least);
  header.byte(spread === 0 ? 0 : spread < 2 ** 8 ? 8 : spread < 2 ** 16 ? 16 : 32);
  if (spread === 0) return [header.contents()];
  subtractNeighbours(words, width, least, steps);
  const packed = spread < 2 ** 8 ? new Uint8Array(block) : spread < 2 ** 16 ? new Uint16Array(block) : block;
  return [header.contents(), bytesOf(packed)];
}

/** The lengths of strings, which DELTA_LENGTH_BYTE_ARRAY has before their bytes. Undefined for huge ones. */
export const packedLengths = (offsets: Uint32Array): Uint8Array[] | undefined => pack(lengthsOf(offsets), 1, MAX_STEP);

/** Undefined unless that takes at most a quarter of the room, which it does for counters, clocks and small codes. */
export function packedIntegers(values: Int32Array | BigInt64Array): Uint8Array[] | undefined {
  if (values.length < BLOCK_MULTIPLE) return undefined;
  const [words, width] = [wordsOf(values), values instanceof BigInt64Array ? 2 : 1];
  const packFirst = (count: number) => pack(words.subarray(0, count * width), width, 2 ** (8 * width));
  // The first few values rule most columns out.
  return packFirst(BLOCK_MULTIPLE) && (width === 1 || haveShortSteps(words)) ? packFirst(values.length) : undefined;
}
