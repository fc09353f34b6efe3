// The 32-bit Murmur3 of Hive and of Iceberg, on words.
import { HIVE_MURMUR_SEED, MURMUR } from '../../../../core/data/murmur3.js';
import { bind, sql, type Sql } from '../../../sql.js';
import { highWordOf, reverseBytes, rotateLeft, shiftRight, times, word, wordOf, wrap } from './words.js';

const SEED = word(HIVE_MURMUR_SEED);

const scramble = (block: Sql) => times(rotateLeft(times(block, MURMUR.c1), 15), MURMUR.c2);

const mix = (hash: Sql, scrambled: Sql) =>
  wrap(sql`${rotateLeft(sql`xor(${hash}, ${scrambled})`, 13)} * ${word(5)} + ${word(MURMUR.step)}`);

const xorShift = (value: Sql, bits: number) => bind(value, (hash) => sql`xor(${hash}, ${shiftRight(hash, bits)})`);

const finish = (hash: Sql, length: Sql) =>
  xorShift(times(xorShift(times(xorShift(sql`xor(${hash}, ${length})`, 16), MURMUR.mix1), 13), MURMUR.mix2), 16);

const hashBlocks = (blocks: readonly Sql[], seed: Sql) =>
  finish(
    blocks.reduce((hash, next) => mix(hash, scramble(sql`(${next})`)), seed),
    word(4 * blocks.length),
  );

/** Hive's hash of the words, each written with its high byte first. */
export const murmurOfWords = (words: readonly Sql[]): Sql => hashBlocks(words.map(reverseBytes), SEED);

/** Iceberg's hash of an integer, as eight bytes with the low one first. */
export const icebergHashOfLong = (value: Sql): Sql =>
  bind(value, (long) => hashBlocks([wordOf(long), highWordOf(long)], word(0)));

/** Hive extends the sign of both bytes. */
export function murmurOfShort(short: Sql): Sql {
  const tail = sql`xor(CAST(${short} >> 8 AS BIGINT), CAST(xor(${short} & 255, 128) - 128 AS BIGINT) * 256)`;
  return finish(sql`xor(${SEED}, ${scramble(wordOf(tail))})`, word(2));
}
