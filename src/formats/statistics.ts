// The statistics that a writer keeps for a column: of a batch, a row group, a stripe or a file.
import type { ColumnStatistics } from '../core/data/column-statistics.js';
import { viewOf } from '../core/data/column-batch.js';
import { NANOS_PER_SECOND } from '../core/data/datetime.js';
import { isFloating, isText, type HiveType } from '../core/data/types.js';
import { compareValues, toBytes, type PresentValue } from '../core/data/values.js';
import { allBytes, compareEntries, entryAt } from './byte-strings.js';
import { integerAt, valueCount, wordsOf, type ByteStrings, type Vector, type VectorOf } from './vectors.js';

export interface Statistics {
  /** Without NULLs. */
  readonly count: number;
  readonly nulls: number;
  readonly nans?: number;
  /** Without NaN. Text is bytes, and if there are over `MAX_BOUND_BYTES`, only the first of them. */
  readonly lower?: PresentValue | undefined;
  readonly upper?: PresentValue | undefined;
  /** Of whole numbers, of unscaled decimals, or of the lengths of text. */
  readonly sum?: bigint;
  readonly floatingSum?: number;
}

export const NO_STATISTICS: Statistics = { count: 0, nulls: 0 };

export const MAX_BOUND_BYTES = 1024;

type Facts = Omit<Statistics, 'count' | 'nulls'>;

/** `least` and `greatest` are the positions of those values. */
export interface Extremes {
  readonly least: number;
  readonly greatest: number;
}

export function int32Extremes(values: Int32Array): Extremes {
  let [least, greatest, lower, upper] = [0, 0, values[0] ?? 0, values[0] ?? 0];
  for (let i = 1; i < values.length; i++) {
    const value = values[i] ?? 0;
    if (value < lower) lower = values[(least = i)] ?? 0;
    else if (value > upper) upper = values[(greatest = i)] ?? 0;
  }
  return { least, greatest };
}

function int32Facts(values: Int32Array): Facts {
  const { least, greatest } = int32Extremes(values);
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] ?? 0;
  return { lower: values[least], upper: values[greatest], sum: BigInt(sum) };
}

function floatingFacts(values: Float32Array | Float64Array): Facts {
  let [lower, upper, floatingSum, nans] = [Infinity, -Infinity, 0, 0];
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    floatingSum += value;
    if (value > lower && value < upper) continue;
    if (Number.isNaN(value)) nans++;
    else {
      lower = Math.min(lower, value);
      upper = Math.max(upper, value);
    }
  }
  return { ...(nans < values.length && { lower, upper }), floatingSum, nans };
}

/** For integers of `width` words each. */
function wideFacts(words: Int32Array, width: number): Facts {
  const top = width - 1;
  const difference = (i: number, j: number) => {
    let result = (words[i + top] ?? 0) - (words[j + top] ?? 0);
    for (let k = top - 1; result === 0 && k >= 0; k--)
      result = ((words[i + k] ?? 0) >>> 0) - ((words[j + k] ?? 0) >>> 0);
    return result;
  };
  let [least, greatest, sum] = [0, 0, 0n];
  for (let i = width; i < words.length; i += width) {
    if (difference(i, greatest) > 0) greatest = i;
    else if (difference(i, least) < 0) least = i;
  }
  for (let k = top; k >= 0; k--) {
    let wordSum = 0;
    for (let i = k; i < words.length; i += width) wordSum += k === top ? (words[i] ?? 0) : (words[i] ?? 0) >>> 0;
    sum = (sum << 32n) + BigInt(wordSum);
  }
  const valueAt = (word: number) => BigInt(integerAt(words, width, word / width));
  return { lower: valueAt(least), upper: valueAt(greatest), sum };
}

function timeFacts({ seconds, nanos }: VectorOf<'times'>): Facts {
  const difference = (i: number, j: number) =>
    (seconds[i] ?? 0) - (seconds[j] ?? 0) || (nanos[i] ?? 0) - (nanos[j] ?? 0);
  let [least, greatest] = [0, 0];
  for (let i = 1; i < seconds.length; i++) {
    if (difference(i, greatest) > 0) greatest = i;
    else if (difference(i, least) < 0) least = i;
  }
  const valueAt = (i: number) => BigInt(seconds[i] ?? 0) * NANOS_PER_SECOND + BigInt(nanos[i] ?? 0);
  return { lower: valueAt(least), upper: valueAt(greatest) };
}

function textExtremes({ bytes, offsets }: ByteStrings): Extremes {
  const view = viewOf(bytes);
  let [least, greatest] = [0, 0];
  for (let i = 1; i < offsets.length - 1; i++) {
    if (compareEntries(view, offsets, i, greatest) > 0) greatest = i;
    else if (compareEntries(view, offsets, i, least) < 0) least = i;
  }
  return { least, greatest };
}

function textFacts(strings: ByteStrings, { least, greatest } = textExtremes(strings)): Facts {
  const boundAt = (i: number) => new Uint8Array(entryAt(strings, i).subarray(0, MAX_BOUND_BYTES + 1));
  return { lower: boundAt(least), upper: boundAt(greatest), sum: BigInt(allBytes(strings).length) };
}

function factsOf(vector: Vector, extremes: Extremes | undefined): Facts {
  switch (vector.kind) {
    case 'int32':
      return int32Facts(vector.values);
    case 'float':
    case 'double':
      return floatingFacts(vector.values);
    case 'int64':
      return wideFacts(wordsOf(vector.values), 2);
    case 'int128':
      return wideFacts(wordsOf(vector.values), 4);
    case 'times':
      return timeFacts(vector);
    case 'bytes':
      return textFacts(vector, extremes);
    case 'list':
    case 'struct':
      return {};
  }
}

/** The sums are exact for up to 2^21 values. `extremes` are those of text, if the caller knows them. */
export function statisticsOf(vector: Vector, extremes?: Extremes): Statistics {
  const count = valueCount(vector);
  return { count, nulls: vector.length - count, ...(count > 0 ? factsOf(vector, extremes) : {}) };
}

export function mergeStatistics(a: Statistics, b: Statistics): Statistics {
  const pick = (x: PresentValue | undefined, y: PresentValue | undefined, direction: number) =>
    x === undefined || (y !== undefined && direction * compareValues(y, x) > 0) ? y : x;
  return {
    count: a.count + b.count,
    nulls: a.nulls + b.nulls,
    nans: (a.nans ?? 0) + (b.nans ?? 0),
    lower: pick(a.lower, b.lower, -1),
    upper: pick(a.upper, b.upper, 1),
    sum: (a.sum ?? 0n) + (b.sum ?? 0n),
    floatingSum: (a.floatingSum ?? 0) + (b.floatingSum ?? 0),
  };
}

/** What a table's metadata may say of a primitive column in a file of `rows` rows. */
export function reported(statistics: Statistics, type: HiveType, rows: number): Omit<ColumnStatistics, 'path'> {
  const toValue = (bound: PresentValue | undefined) => {
    if (bound === undefined || type.kind === 'char') return undefined;
    if (bound instanceof Uint8Array && bound.length > MAX_BOUND_BYTES) return undefined;
    if (type.kind === 'boolean') return bound === 1;
    return isText(type) ? toBytes(bound).toString() : bound;
  };
  return {
    values: rows,
    // A field is NULL too where the struct around it is.
    nulls: rows - statistics.count,
    nans: isFloating(type) ? statistics.nans : undefined,
    lower: toValue(statistics.lower),
    upper: toValue(statistics.upper),
  };
}
