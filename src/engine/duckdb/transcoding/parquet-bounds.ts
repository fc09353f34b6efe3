// The least and greatest whole number of a column chunk, by which the engine skips row groups.
import { STATISTICS } from '../../../formats/parquet/ids.js';
import type { ThriftStruct } from '../../../formats/parquet/thrift-writer.js';
import { bytesOf, wordsOf } from '../../../formats/vectors.js';

type Integers = Int32Array | BigInt64Array;

/** The places of the least and the greatest value. */
function extremesOf(values: Integers): [number, number] {
  const isWide = values instanceof BigInt64Array;
  const words = isWide ? wordsOf(values) : values;
  let [least, greatest] = [0, 0];
  let [leastHigh, leastLow, greatestHigh, greatestLow] = [Infinity, 0, -Infinity, 0];
  for (let i = 0; i < values.length; i++) {
    const high = words[isWide ? 2 * i + 1 : i] ?? 0;
    const low = isWide ? (words[2 * i] ?? 0) >>> 0 : 0;
    if (high < leastHigh || (high === leastHigh && low < leastLow)) {
      least = i;
      leastHigh = high;
      leastLow = low;
    }
    if (high > greatestHigh || (high === greatestHigh && low > greatestLow)) {
      greatest = i;
      greatestHigh = high;
      greatestLow = low;
    }
  }
  return [least, greatest];
}

/** Undefined when there are no values. */
export function boundsOf(pages: readonly Integers[]): ThriftStruct | undefined {
  const extremes = pages.flatMap((values) =>
    values.length > 0 ? extremesOf(values).map((place) => values.subarray(place, place + 1)) : [],
  );
  extremes.sort((a, b) => Number(BigInt(a[0] ?? 0) - BigInt(b[0] ?? 0)));
  const [min, max] = [extremes[0], extremes.at(-1)];
  return min && max && { [STATISTICS.max]: bytesOf(max), [STATISTICS.min]: bytesOf(min) };
}
