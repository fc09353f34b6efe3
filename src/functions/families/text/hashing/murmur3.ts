// The 32-bit Murmur3 of Hive and of Iceberg, on words.
import { MURMUR } from '../../../../core/data/murmur3.js';
import { BIGINT } from '../../../../core/data/types.js';
import { bind, mapList, sql, type Sql } from '../../../sql.js';
import {
  foldWords,
  highWordOf,
  readBytes,
  reverseBytes,
  rotateLeft,
  shiftRight,
  times,
  word,
  wordOf,
  wrap,
} from './words.js';

const SEED = word(104729);

const scramble = (block: Sql) => times(rotateLeft(times(block, MURMUR.c1), 15), MURMUR.c2);

const mix = (hash: Sql, scrambled: Sql) =>
  wrap(sql`${rotateLeft(sql`xor(${hash}, ${scrambled})`, 13)} * ${word(5)} + ${word(MURMUR.step)}`);

const xorShift = (value: Sql, bits: number) => bind(value, (hash) => sql`xor(${hash}, ${shiftRight(hash, bits)})`);

const finish = (hash: Sql, length: Sql) =>
  xorShift(times(xorShift(times(xorShift(sql`xor(${hash}, ${length})`, 16), MURMUR.mix1), 13), MURMUR.mix2), 16);

/** Unlike the published algorithm, Hive extends the sign of the bytes after the last whole block. */
const mixTail = (hash: Sql, signedBytes: readonly Sql[]) => {
  const shifted = signedBytes.map((byte, i) => sql`CAST(${byte} AS BIGINT) * ${256 ** i}`);
  return sql`xor(${hash}, ${scramble(wordOf(shifted.reduce((a, b) => sql`xor(${a}, ${b})`)))})`;
};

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

export const murmurOfShort = (short: Sql): Sql =>
  finish(mixTail(SEED, [sql`(${short} >> 8)`, sql`(xor(${short} & 255, 128) - 128)`]), word(2));

export const murmurOfBytes = (value: Sql): Sql =>
  bind(value, (bytes) => {
    const length = sql`octet_length(${bytes})`;
    const blocks = mapList(sql`range(1, ${length} - 2, 4)`, BIGINT, (start) =>
      scramble(sql`(${reverseBytes(readBytes(bytes, start, 4, sql`UBIGINT`))})`),
    );
    const tail = [1, 2, 3].map((nth) => {
      const byte = readBytes(bytes, sql`${length} // 4 * 4 + ${nth}`, 1, sql`TINYINT`);
      return sql`CASE WHEN ${length} % 4 >= ${nth} THEN ${byte} ELSE 0 END`;
    });
    return finish(mixTail(foldWords(blocks, SEED, mix), tail), wordOf(length));
  });
