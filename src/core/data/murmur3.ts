// 32-bit Murmur3 for x86, by which Iceberg and Hive put rows into buckets.
import { viewOf } from './column-batch.js';

export const MURMUR = { c1: 0xcc9e2d51, c2: 0x1b873593, step: 0xe6546b64, mix1: 0x85ebca6b, mix2: 0xc2b2ae35 };
export const HIVE_MURMUR_SEED = 104729;

const [C1, C2, STEP] = [MURMUR.c1 | 0, MURMUR.c2 | 0, MURMUR.step | 0];

export const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));
const scramble = (word: number) => Math.imul(rotate(Math.imul(word, C1), 15), C2);

/** Unlike the published algorithm, Hive extends the sign of the bytes after the last whole block. */
export function murmur3(view: DataView, start: number, end: number, variant: 'iceberg' | 'hive'): number {
  const isHive = variant === 'hive';
  let hash = isHive ? HIVE_MURMUR_SEED : 0;
  let i = start;
  for (const last = end - 4; i <= last; i += 4)
    hash = (Math.imul(rotate(hash ^ scramble(view.getInt32(i, true)), 13), 5) + STEP) | 0;
  let tail = 0;
  for (let shift = 0; i < end; i++, shift += 8) tail ^= (isHive ? view.getInt8(i) : view.getUint8(i)) << shift;
  hash ^= scramble(tail) ^ (end - start);
  hash = Math.imul(hash ^ (hash >>> 16), MURMUR.mix1);
  hash = Math.imul(hash ^ (hash >>> 13), MURMUR.mix2);
  return hash ^ (hash >>> 16);
}

export const murmurOf = (bytes: Uint8Array, variant: 'iceberg' | 'hive'): number =>
  murmur3(viewOf(bytes), 0, bytes.length, variant);

/** Iceberg's bucket transform. */
export const bucketOf = (bytes: Uint8Array, buckets: number): number =>
  (murmurOf(bytes, 'iceberg') & 0x7fffffff) % buckets;
