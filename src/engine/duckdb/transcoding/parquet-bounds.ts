// The least and greatest whole number of a column chunk, by which the engine skips row groups.
import { at } from '../../../core/lists.js';
import { STATISTICS } from '../../../formats/parquet/ids.js';
import type { ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { bytesOf, int32Range } from '../../../formats/vectors.js';

type Integers = Int32Array | BigInt64Array;

/** The extremes stay in a typed array, so that V8 need not make a BigInt of each value. */
function widenToFit(values: BigInt64Array, range: BigInt64Array): void {
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0n;
    if (value < (range[0] ?? 0n)) range[0] = value;
    if (value > (range[1] ?? 0n)) range[1] = value;
  }
}

/** Undefined when there are no values. */
export function boundsOf(pages: readonly Integers[]): ThriftStruct | undefined {
  const filled = pages.filter(({ length }) => length > 0);
  if (filled.length === 0) return undefined;
  const range = BigInt64Array.of(2n ** 63n - 1n, -(2n ** 63n));
  for (const page of filled)
    widenToFit(page instanceof Int32Array ? BigInt64Array.from(int32Range(page), BigInt) : page, range);
  // The low bytes come first, so the first four are the same number in 32 bits.
  const stored = (place: number) => bytesOf(range).subarray(8 * place, 8 * place + at(filled, 0).BYTES_PER_ELEMENT);
  return { [STATISTICS.max]: stored(1), [STATISTICS.min]: stored(0) };
}
