// The least and greatest whole number of a column chunk, by which the engine skips row groups.
import { at } from '../../../core/lists.js';
import { STATISTICS } from '../../../formats/parquet/ids.js';
import type { ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { bytesOf, int32Range, wordsOf } from '../../../formats/vectors.js';

type Integers = Int32Array | BigInt64Array;

/** The number of the least 64-bit value once these bits of each word are flipped. Flipping all reverses their order. */
function leastAt(words: Int32Array, flip: number): number {
  let least = 0;
  let leastHigh = 2 ** 31 - 1;
  let leastLow = 2 ** 31 - 1;
  for (let i = 0; 2 * i < words.length; i++) {
    const high = (words[2 * i + 1] ?? 0) ^ flip;
    // The low word has no sign.
    const low = (words[2 * i] ?? 0) ^ flip ^ (1 << 31);
    if (high > leastHigh || (low >= leastLow && high === leastHigh)) continue;
    least = i;
    leastHigh = high;
    leastLow = low;
  }
  return least;
}

const rangeOf = (page: Integers): bigint[] =>
  page instanceof Int32Array
    ? int32Range(page).map(BigInt)
    : [0, -1].map((flip) => page[leastAt(wordsOf(page), flip)] ?? 0n);

/** Undefined when there are no values. */
export function boundsOf(pages: readonly Integers[]): ThriftStruct | undefined {
  const filled = pages.filter(({ length }) => length > 0);
  if (filled.length === 0) return undefined;
  const sorted = bytesOf(BigInt64Array.from(filled.flatMap(rangeOf)).sort());
  // The low bytes come first, so the first four are the same number in 32 bits.
  const stored = (place: number) => sorted.subarray(place, place + at(filled, 0).BYTES_PER_ELEMENT);
  return { [STATISTICS.max]: stored(sorted.length - 8), [STATISTICS.min]: stored(0) };
}
