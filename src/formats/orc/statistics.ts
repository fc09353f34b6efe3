// A column's statistics as the file stores them.
import { NANOS_PER_MILLI } from '../../core/data/datetime.js';
import { absolute, formatDecimal, powerOfTen, withoutTrailingZeros } from '../../core/data/decimals.js';
import { MAX_DECIMAL_PRECISION, type HiveType } from '../../core/data/types.js';
import { floorDivide, toBigInt, toBytes, type PresentValue } from '../../core/data/values.js';
import { MessageWriter } from '../protobuf.js';
import { MAX_BOUND_BYTES, type Statistics } from '../statistics.js';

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
