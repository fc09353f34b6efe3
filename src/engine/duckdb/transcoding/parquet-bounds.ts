// The least and greatest whole number of a column chunk, by which the engine skips row groups.
import { at } from '../../../core/lists.js';
import { STATISTICS } from '../../../formats/parquet/ids.js';
import type { ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { bytesOf } from '../../../formats/vectors.js';

type Integers = Int32Array | BigInt64Array;

function extremesOfNarrow(values: Int32Array): Int32Array {
  let least = values[0] ?? 0;
  let greatest = least;
  for (let i = 1; i < values.length; i++) {
    const value = values[i] ?? 0;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  return Int32Array.of(least, greatest);
}

/** The extremes stay in a typed array, so that V8 need not make a BigInt of each value. */
function extremesOfWide(values: BigInt64Array): BigInt64Array {
  const extremes = BigInt64Array.of(values[0] ?? 0n, values[0] ?? 0n);
  for (let i = 1; i < values.length; i++) {
    const value = values[i] ?? 0n;
    if (value < (extremes[0] ?? 0n)) extremes[0] = value;
    if (value > (extremes[1] ?? 0n)) extremes[1] = value;
  }
  return extremes;
}

/** Undefined when there are no values. */
export function boundsOf(pages: readonly Integers[]): ThriftStruct | undefined {
  const filled = pages.filter(({ length }) => length > 0);
  if (filled.length === 0) return undefined;
  const extremes = filled.flatMap((page) =>
    [...(page instanceof Int32Array ? extremesOfNarrow(page) : extremesOfWide(page))].map(BigInt),
  );
  const both = extremesOfWide(BigInt64Array.from(extremes));
  // The low bytes come first, so the first four are the same number in 32 bits.
  const stored = (place: number) => bytesOf(both).subarray(8 * place, 8 * place + at(filled, 0).BYTES_PER_ELEMENT);
  return { [STATISTICS.max]: stored(1), [STATISTICS.min]: stored(0) };
}
