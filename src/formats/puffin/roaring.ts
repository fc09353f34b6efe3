// Sets of row positions as 64-bit Roaring bitmaps, in the portable form.
import { groupBy } from '../../core/lists.js';

const PLAIN_COOKIE = 12346;
const RUNS_COOKIE = 12347;
const MAX_ARRAY_SIZE = 4096;
const BITSET_BYTES = 8192;
const CONTAINER_SPAN = 2 ** 16;
const BITMAP_SPAN = 2 ** 32;

/** The positions in ascending order, at most 65,536 at a time. */
export function* decodeRoaring(bytes: Buffer): Generator<number[]> {
  let offset = 8;
  const take = (size: 2 | 4) => bytes.readUIntLE((offset += size) - size, size);
  const bitAt = (start: number, bit: number) => ((bytes.readUInt8(start + (bit >> 3)) >> (bit & 7)) & 1) === 1;
  for (let bitmaps = Number(bytes.readBigUInt64LE()); bitmaps > 0; bitmaps--) {
    const [high, cookie] = [take(4), take(4)];
    const hasRuns = (cookie & 0xffff) === RUNS_COOKIE;
    if (!hasRuns && cookie !== PLAIN_COOKIE) throw new Error('it is not a Roaring bitmap');
    const count = hasRuns ? (cookie >>> 16) + 1 : take(4);
    const runFlags = offset;
    if (hasRuns) offset += Math.ceil(count / 8);
    const containers = Array.from({ length: count }, () => ({ key: take(2), size: take(2) + 1 }));
    if (!hasRuns || count >= 4) offset += count * 4;
    for (const [index, { key, size }] of containers.entries()) {
      const base = high * BITMAP_SPAN + key * CONTAINER_SPAN;
      const positions: number[] = [];
      if (hasRuns && bitAt(runFlags, index)) {
        for (let runs = take(2); runs > 0; runs--) {
          const [start, further] = [take(2), take(2)];
          for (let i = 0; i <= further; i++) positions.push(base + start + i);
        }
      } else if (size <= MAX_ARRAY_SIZE) {
        for (let i = 0; i < size; i++) positions.push(base + take(2));
      } else {
        for (let bit = 0; bit < CONTAINER_SPAN; bit++) if (bitAt(offset, bit)) positions.push(base + bit);
        offset += BITSET_BYTES;
      }
      yield positions;
    }
  }
}

const words32 = (...words: number[]) => Buffer.from(Uint32Array.from(words).buffer);

function encodeContainer(positions: readonly number[]): Buffer {
  // A typed array keeps the low 16 bits.
  const lows = Uint16Array.from(positions);
  if (lows.length <= MAX_ARRAY_SIZE) return Buffer.from(lows.buffer);
  const bitset = Buffer.alloc(BITSET_BYTES);
  for (const low of lows) bitset[low >> 3] = bitset.readUInt8(low >> 3) | (1 << (low & 7));
  return bitset;
}

function encodeBitmap(positions: readonly number[]): Buffer {
  const containers = [...groupBy(positions, (position) => position >>> 16)];
  const bodies = containers.map(([, members]) => encodeContainer(members));
  const headers = Uint16Array.from(containers.flatMap(([key, members]) => [key, members.length - 1]));
  let end = 8 + containers.length * 8;
  const offsets = Uint32Array.from(bodies, ({ length }) => (end += length) - length);
  const tables = [headers, offsets].map(({ buffer }) => Buffer.from(buffer));
  return Buffer.concat([words32(PLAIN_COOKIE, containers.length), ...tables, ...bodies]);
}

/** `positions` ascend, and none is repeated. */
export function encodeRoaring(positions: Iterable<number>): Buffer {
  const bitmaps = [...groupBy(positions, (position) => Math.floor(position / BITMAP_SPAN))];
  const parts = bitmaps.flatMap(([high, members]) => [words32(high), encodeBitmap(members)]);
  return Buffer.concat([words32(bitmaps.length, 0), ...parts]);
}
