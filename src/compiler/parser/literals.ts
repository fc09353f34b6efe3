import { NANOS_PER_MICRO, parseDate, parseTimestamp } from '../../core/data/datetime.js';
import { absolute, parseDecimal, precisionOf, rescale, withoutTrailingZeros } from '../../core/data/decimals.js';
import { invalid, type Position } from '../../core/errors.js';
import * as types from '../../core/data/types.js';
import type { HiveType, IntegerKind } from '../../core/data/types.js';
import { integerValue, type Value } from '../../core/data/values.js';
import type { Expression } from '../syntax/query.js';
import type { TokenStream } from './token-stream.js';

export const literalAt = (at: Position, value: Value, type: HiveType): Expression => ({
  kind: 'literal',
  at,
  value,
  type,
});

const INTEGER_SUFFIXES: Readonly<Record<string, readonly { readonly kind: IntegerKind }[]>> = {
  '': [{ kind: 'int' }, { kind: 'bigint' }],
  Y: [{ kind: 'tinyint' }],
  S: [{ kind: 'smallint' }],
  L: [{ kind: 'bigint' }],
};

const INT_DIGITS = /^-?\d{1,9}$/;
const decimalTypes = new Map<number, HiveType>();

/** One object for each, so that the cells of a long list can be told to have the same type at a glance. */
function decimalType(precision: number, scale: number): HiveType {
  const key = precision * 100 + scale;
  const type = decimalTypes.get(key) ?? types.decimal(precision, scale);
  decimalTypes.set(key, type);
  return type;
}

/** `spelled` is a number token's value, perhaps with a minus sign before it. */
export function numberLiteral(spelled: string, at: Position): Expression {
  // Adding 0 makes -0 a plain 0.
  if (INT_DIGITS.test(spelled)) return literalAt(at, Number(spelled) + 0, types.INT);
  const [, digits = '', suffix = ''] = /^(.*?)(BD|[LSYDF])?$/.exec(spelled) ?? [];
  if (/^-?\d+$/.test(digits)) {
    for (const type of INTEGER_SUFFIXES[suffix] ?? []) {
      const { kind } = type;
      const value = integerValue(BigInt(digits), kind);
      // To Hive the minus is an operator, so -2147483648 is a bigint.
      const fits = suffix !== '' || integerValue(absolute(BigInt(digits)), kind) !== undefined;
      if (value !== undefined && fits) return literalAt(at, value, type);
    }
  }
  if (suffix === 'F') return literalAt(at, Math.fround(Number(digits)), types.FLOAT);
  const double = literalAt(at, Number(digits), types.DOUBLE);
  if (suffix === 'D' || (suffix === '' && digits.includes('E'))) return double;
  const parsed = suffix === '' || suffix === 'BD' ? parseDecimal(digits) : undefined;
  const excess = parsed ? Math.max(precisionOf(withoutTrailingZeros(parsed)) - types.MAX_DECIMAL_PRECISION, 0) : 0;
  const scale = parsed ? withoutTrailingZeros(parsed).scale - excess : -1;
  if (parsed && scale >= 0) {
    const number = withoutTrailingZeros({ unscaled: rescale(parsed, scale), scale });
    const precision = precisionOf(number);
    if (precision <= types.MAX_DECIMAL_PRECISION)
      return literalAt(at, number.unscaled, decimalType(precision, number.scale));
  }
  if (suffix === '') return double;
  throw invalid(`Invalid numerical constant '${spelled}'`, at);
}

/** NULL, a boolean, a number, a string, or a date or timestamp literal; undefined when none comes next. */
export function parseLiteral(tokens: TokenStream): Expression | undefined {
  const { kind, at } = tokens.peek();
  if (kind === 'number') return numberLiteral(tokens.next().value, at);
  if (kind === 'string') return literalAt(at, tokens.string(), types.STRING);
  if (tokens.accept('NULL')) return literalAt(at, null, types.VOID);
  if (tokens.sees('TRUE') || tokens.sees('FALSE')) return literalAt(at, tokens.next().value === 'TRUE', types.BOOLEAN);
  if (tokens.peek(1).kind !== 'string') return undefined;
  const word = tokens.acceptOneOf('DATE', 'TIMESTAMP', 'TIMESTAMPLOCALTZ');
  if (!word) return undefined;
  const text = tokens.string().trim();
  const zoned: Expression = { kind: 'cast', at, operand: literalAt(at, text, types.STRING), type: types.TIMESTAMPTZ };
  if (word === 'TIMESTAMPLOCALTZ') return zoned;
  const value = word === 'DATE' ? parseDate(text) : parseTimestamp(text);
  if (typeof value === 'number') return literalAt(at, value, types.DATE);
  if (value !== undefined)
    return literalAt(at, value, value % NANOS_PER_MICRO ? types.TIMESTAMP : types.TIMESTAMP_MICROS);
  const clock = /^(.*:[\d.]+) ?[A-Za-z+-][\w/:+-]*$/.exec(text)?.[1];
  if (word === 'TIMESTAMP' && clock !== undefined && parseTimestamp(clock) !== undefined) return zoned;
  throw invalid(`Unable to convert ${word.toLowerCase()} literal '${text}' to a ${word.toLowerCase()} value`, at);
}
