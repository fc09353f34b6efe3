// The hash of Iceberg's bucket transform: 32-bit Murmur3 for x86, with seed 0.

export const MURMUR = { c1: 0xcc9e2d51, c2: 0x1b873593, step: 0xe6546b64, mix1: 0x85ebca6b, mix2: 0xc2b2ae35 };

export const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));
const scramble = (word: number) => Math.imul(rotate(Math.imul(word, MURMUR.c1), 15), MURMUR.c2);

export function bucketOf(bytes: Uint8Array, buckets: number): number {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const whole = bytes.length & ~3;
  let hash = 0;
  for (let i = 0; i < whole; i += 4) {
    hash = (Math.imul(rotate(hash ^ scramble(view.getInt32(i, true)), 13), 5) + MURMUR.step) | 0;
  }
  let tail = 0;
  for (let i = bytes.length - 1; i >= whole; i--) tail = (tail << 8) | view.getUint8(i);
  hash ^= scramble(tail) ^ bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), MURMUR.mix1);
  hash = Math.imul(hash ^ (hash >>> 13), MURMUR.mix2);
  return ((hash ^ (hash >>> 16)) & 0x7fffffff) % buckets;
}
