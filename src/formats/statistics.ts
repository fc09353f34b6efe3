// The statistics that a writer keeps for a column: of a batch, a row group, a stripe or a file.
import type { ColumnStatistics } from '../core/data/column-statistics.js';
import { viewOf } from '../core/data/column-batch.js';
import { NANOS_PER_SECOND } from '../core/data/datetime.js';
import { isFloating, isText, type HiveType } from '../core/data/types.js';
import { compareValues, toBytes, type PresentValue } from '../core/data/values.js';
import { allBytes, compareEntries, entryAt } from './byte-strings.js';
import { int32Range, integerAt, valueCount, wordsOf, type ByteStrings, type Vector, type VectorOf } from './vectors.js';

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
  least: number;
  greatest: number;
}

export function int32Extremes(values: Int32Array): Extremes {
  const [lower, upper] = int32Range(values);
  return { least: values.indexOf(lower), greatest: values.indexOf(upper) };
}

/** Of every `stride` words from `first` on. */
function sumOfWords(words: Int32Array, first: number, stride: number, isSigned: boolean): number {
  let sum = 0;
  for (let i = first; i < words.length; i += stride) sum += isSigned ? (words[i] ?? 0) : (words[i] ?? 0) >>> 0;
  return sum;
}

function int32Facts(values: Int32Array): Facts {
  const [lower, upper] = int32Range(values);
  return { lower, upper, sum: BigInt(sumOfWords(values, 0, 1, true)) };
}

function floatingFacts(values: Float32Array | Float64Array): Facts {
  const facts = { lower: Infinity, upper: -Infinity, floatingSum: 0, nans: 0 };
  addFloating(values, facts);
  return facts.nans < values.length ? facts : { floatingSum: facts.floatingSum, nans: facts.nans };
}

function addFloating(
  values: Float32Array | Float64Array,
  facts: Record<'lower' | 'upper' | 'floatingSum' | 'nans', number>,
) {
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    facts.floatingSum += value;
    if (value > facts.lower && value < facts.upper) continue;
    if (Number.isNaN(value)) facts.nans++;
    else {
      facts.lower = Math.min(facts.lower, value);
      facts.upper = Math.max(facts.upper, value);
    }
  }
}

/** Orders the integers at the words `i` and `j`, which have `width` words each. */
function compareWide(words: Int32Array, width: number, i: number, j: number): number {
  let result = (words[i + width - 1] ?? 0) - (words[j + width - 1] ?? 0);
  for (let k = width - 2; result === 0 && k >= 0; k--)
    result = ((words[i + k] ?? 0) >>> 0) - ((words[j + k] ?? 0) >>> 0);
  return result;
}

function findWide(words: Int32Array, width: number, found: Extremes): void {
  for (let i = 1; i * width < words.length; i++) {
    if (compareWide(words, width, i * width, found.greatest * width) > 0) found.greatest = i;
    else if (compareWide(words, width, i * width, found.least * width) < 0) found.least = i;
  }
}

function wideFacts(words: Int32Array, width: number): Facts {
  const found = { least: 0, greatest: 0 };
  findWide(words, width, found);
  let sum = 0n;
  for (let k = width - 1; k >= 0; k--) sum = (sum << 32n) + BigInt(sumOfWords(words, k, width, k === width - 1));
  const valueAt = (i: number) => BigInt(integerAt(words, width, i));
  return { lower: valueAt(found.least), upper: valueAt(found.greatest), sum };
}

const compareTimes = (seconds: Float64Array, nanos: Int32Array, i: number, j: number) =>
  (seconds[i] ?? 0) - (seconds[j] ?? 0) || (nanos[i] ?? 0) - (nanos[j] ?? 0);

function findTimes(seconds: Float64Array, nanos: Int32Array, found: Extremes): void {
  for (let i = 1; i < seconds.length; i++) {
    if (compareTimes(seconds, nanos, i, found.greatest) > 0) found.greatest = i;
    else if (compareTimes(seconds, nanos, i, found.least) < 0) found.least = i;
  }
}

function timeFacts({ seconds, nanos }: VectorOf<'times'>): Facts {
  const found = { least: 0, greatest: 0 };
  findTimes(seconds, nanos, found);
  const valueAt = (i: number) => BigInt(seconds[i] ?? 0) * NANOS_PER_SECOND + BigInt(nanos[i] ?? 0);
  return { lower: valueAt(found.least), upper: valueAt(found.greatest) };
}

function findTexts(text: DataView, offsets: Uint32Array, found: Extremes): void {
  for (let i = 1; i < offsets.length - 1; i++) {
    if (compareEntries(text, offsets, i, found.greatest) > 0) found.greatest = i;
    else if (compareEntries(text, offsets, i, found.least) < 0) found.least = i;
  }
}

function textExtremes({ bytes, offsets }: ByteStrings): Extremes {
  const found = { least: 0, greatest: 0 };
  findTexts(viewOf(bytes), offsets, found);
  return found;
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
