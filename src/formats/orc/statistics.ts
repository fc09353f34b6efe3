// The statistics that the writer keeps for a column: of a row group, a stripe or the file.
import { NANOS_PER_MILLI, NANOS_PER_SECOND } from '../../core/data/datetime.js';
import { absolute, formatDecimal, powerOfTen, withoutTrailingZeros } from '../../core/data/decimals.js';
import { MAX_DECIMAL_PRECISION, type HiveType } from '../../core/data/types.js';
import { compareValues, floorDivide, toBigInt, toBytes, type PresentValue } from '../../core/data/values.js';
import { allBytes, compareEntries, entryAt } from '../byte-strings.js';
import { int128At, valueCount, wordsOf, type Vector, type VectorOf } from '../vectors.js';
import { MessageWriter } from '../protobuf.js';

export interface Statistics {
  /** Without NULLs. */
  readonly count: number;
  readonly nulls: number;
  readonly nans?: number;
  /** Without NaN. Text is bytes. */
  readonly lower?: PresentValue | undefined;
  readonly upper?: PresentValue | undefined;
  /** Of whole numbers, of unscaled decimals, or of the lengths of text. */
  readonly sum?: bigint;
  readonly floatingSum?: number;
}

export const NO_STATISTICS: Statistics = { count: 0, nulls: 0 };

const MAX_BOUND_BYTES = 1024;

type Facts = Omit<Statistics, 'count' | 'nulls'>;

function numberFacts(values: Int32Array | Float32Array | Float64Array): Facts {
  let [lower, upper, sum, nans] = [Infinity, -Infinity, 0, 0];
  for (let i = 0; i < values.length; i++) {
    const value = values[i] ?? 0;
    sum += value;
    if (Number.isNaN(value)) nans++;
    else {
      lower = Math.min(lower, value);
      upper = Math.max(upper, value);
    }
  }
  const bounds = nans < values.length ? { lower, upper } : {};
  return values instanceof Int32Array ? { ...bounds, sum: BigInt(sum) } : { ...bounds, floatingSum: sum, nans };
}

function int64Facts(values: BigInt64Array): Facts {
  const words = wordsOf(values);
  const difference = (i: number, j: number) =>
    (words[2 * i + 1] ?? 0) - (words[2 * j + 1] ?? 0) || ((words[2 * i] ?? 0) >>> 0) - ((words[2 * j] ?? 0) >>> 0);
  let [least, greatest, low, high] = [0, 0, 0, 0];
  for (let i = 0; i < values.length; i++) {
    if (difference(i, least) < 0) least = i;
    else if (difference(i, greatest) > 0) greatest = i;
    low += (words[2 * i] ?? 0) >>> 0;
    high += words[2 * i + 1] ?? 0;
  }
  return { lower: values[least], upper: values[greatest], sum: (BigInt(high) << 32n) + BigInt(low) };
}

function int128Facts(values: BigInt64Array): Facts {
  let [lower, upper, sum] = [int128At(values, 0), int128At(values, 0), 0n];
  for (let i = 0; i < values.length / 2; i++) {
    const value = int128At(values, i);
    if (value < lower) lower = value;
    if (value > upper) upper = value;
    sum += value;
  }
  return { lower, upper, sum };
}

function extremes(
  count: number,
  compare: (i: number, j: number) => number,
  valueAt: (i: number) => PresentValue,
): Facts {
  let [least, greatest] = [0, 0];
  for (let i = 1; i < count; i++) {
    if (compare(i, least) < 0) least = i;
    else if (compare(i, greatest) > 0) greatest = i;
  }
  return { lower: valueAt(least), upper: valueAt(greatest) };
}

const timeFacts = ({ seconds, nanos }: VectorOf<'times'>): Facts =>
  extremes(
    seconds.length,
    (i, j) => (seconds[i] ?? 0) - (seconds[j] ?? 0) || (nanos[i] ?? 0) - (nanos[j] ?? 0),
    (i) => BigInt(seconds[i] ?? 0) * NANOS_PER_SECOND + BigInt(nanos[i] ?? 0),
  );

function factsOf(vector: Vector, count: number): Facts {
  switch (vector.kind) {
    case 'int32':
    case 'float':
    case 'double':
      return numberFacts(vector.values);
    case 'int64':
      return int64Facts(vector.values);
    case 'int128':
      return int128Facts(vector.values);
    case 'times':
      return timeFacts(vector);
    case 'bytes': {
      const compare = (i: number, j: number) => compareEntries(vector, i, vector, j);
      return {
        ...extremes(count, compare, (i) => Uint8Array.from(entryAt(vector, i))),
        sum: BigInt(allBytes(vector).length),
      };
    }
    case 'list':
    case 'struct':
      return {};
  }
}

export function statisticsOf(vector: Vector): Statistics {
  const count = valueCount(vector);
  return { count, nulls: vector.length - count, ...(count > 0 ? factsOf(vector, count) : {}) };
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

/** The field of ColumnStatistics for the type, and its contents. */
function typedFacts(statistics: Statistics, type: HiveType): [field: number, facts: MessageWriter] | undefined {
  const { lower, upper, sum = 0n } = statistics;
  const facts = new MessageWriter();
  const bounds = lower === undefined || upper === undefined ? [] : [lower, upper];
  const signedBounds = () => bounds.reduce((message, bound, i) => message.signed(1 + i, toBigInt(bound)), facts);
  switch (type.kind) {
    case 'boolean':
      return [5, facts.packed(1, [Number(sum)])];
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return [2, signedBounds().signed(3, BigInt.asIntN(64, sum) === sum ? sum : undefined)];
    case 'date':
      return [7, signedBounds()];
    case 'float':
    case 'double':
      // Java takes absent bounds of a column with values for zeros.
      if (statistics.count > 0) facts.double(1, Number(lower ?? NaN)).double(2, Number(upper ?? NaN));
      return [3, facts.double(3, statistics.floatingSum ?? 0)];
    case 'string':
    case 'varchar':
    case 'char':
      if (bounds.some((bound) => toBytes(bound).length > MAX_BOUND_BYTES))
        return [4, shortenedBounds(bounds).signed(3, sum)];
      bounds.forEach((bound, i) => facts.bytes(1 + i, toBytes(bound)));
      return [4, facts.signed(3, sum)];
    case 'binary':
      return [8, facts.signed(1, sum)];
    case 'decimal': {
      const numbers = [...bounds.map(toBigInt), ...(absolute(sum) < powerOfTen(MAX_DECIMAL_PRECISION) ? [sum] : [])];
      const first = bounds.length > 0 ? 1 : 3;
      numbers.forEach((unscaled, i) =>
        facts.bytes(first + i, formatDecimal(withoutTrailingZeros({ unscaled, scale: type.scale }))),
      );
      return [6, facts];
    }
    case 'timestamp':
    case 'timestamptz':
      for (const [i, bound] of bounds.map(toBigInt).entries()) {
        const millis = floorDivide(bound, NANOS_PER_MILLI);
        facts.signed(3 + i, millis).number(5 + i, Number(bound - millis * NANOS_PER_MILLI) + 1);
      }
      return [9, facts];
    default:
      return undefined;
  }
}

/** Long text gets `lowerBound` and `upperBound`: a prefix, and a prefix with one character raised. */
function shortenedBounds(bounds: readonly PresentValue[]): MessageWriter {
  const facts = new MessageWriter();
  for (const [i, bytes] of bounds.map(toBytes).entries()) {
    if (bytes.length <= MAX_BOUND_BYTES) {
      facts.bytes(1 + i, bytes);
      continue;
    }
    // The cut may have split the last character.
    const points = Array.from(bytes.toString('utf8', 0, MAX_BOUND_BYTES), (each) => each.codePointAt(0) ?? 0).slice(
      0,
      -1,
    );
    // It may stand for bytes that are not UTF-8, which sort elsewhere.
    if (points.includes(0xfffd)) return new MessageWriter();
    if (i === 1) {
      points.length = points.findLastIndex((point) => point !== 0x10ffff && point !== 0xd7ff) + 1;
      points.push((points.pop() ?? 0x10fffe) + 1);
    }
    facts.bytes(4 + i, String.fromCodePoint(...points));
  }
  return facts;
}

export function statisticsMessage(statistics: Statistics, type: HiveType): MessageWriter {
  const message = new MessageWriter().number(1, statistics.count);
  const typed = typedFacts(statistics, type);
  return (typed ? message.bytes(...typed) : message).number(10, Number(statistics.nulls > 0));
}
