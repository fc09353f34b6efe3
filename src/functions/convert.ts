import { NANOS_PER_DAY, NANOS_PER_MICRO, parseDate, parseTimestamp } from '../core/data/datetime.js';
import { fitDecimal, formatDecimal, parseDecimal, powerOfTen, type Decimal } from '../core/data/decimals.js';
import { decimal, INTEGER_BITS, isInteger, isText, sameType, type HiveType } from '../core/data/types.js';
import { integerValue, toBigInt, type Value } from '../core/data/values.js';
import { literal, type Expr, type Literal } from '../spi/expr.js';
import { asDecimalType } from './coercion.js';

/**
 * `expr` as `type`. Plain conversions of literals are done here, so that functions and handlers see constants;
 * the engine's cast defines all the others.
 */
export function convert(given: Expr, type: HiveType): Expr {
  const expr = foldIntegers(given);
  if (sameType(expr.type, type)) return expr;
  const value = expr.kind === 'literal' ? convertLiteral(expr, type) : undefined;
  return value === undefined ? { kind: 'cast', operand: expr, type } : literal(value, type);
}

/** An integer as a decimal; a literal counts only the digits that it has. */
export function asDecimal(integer: Expr): Expr {
  const digits = integer.kind === 'literal' && integer.value !== null && String(integer.value).replace('-', '').length;
  return convert(integer, digits ? decimal(digits, 0) : asDecimalType(integer.type));
}

const INTEGER_OPERATORS: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  negative: (a) => -a,
  positive: (a) => a,
};

/** Hive computes `1 + 1` before it works out types, so it counts as a constant wherever one is needed. */
export function foldIntegers(expr: Expr): Expr {
  const { type } = expr;
  if (expr.kind !== 'call' || !isInteger(type)) return expr;
  const apply = Object.hasOwn(INTEGER_OPERATORS, expr.name) ? INTEGER_OPERATORS[expr.name] : undefined;
  if (!apply) return expr;
  const values = expr.args.map((each) => (each.kind === 'literal' ? each.value : null));
  if (!values.every((value) => value !== null)) return expr;
  const [a = 0n, b = 0n] = values.map(toBigInt);
  const wrapped = BigInt.asIntN(INTEGER_BITS[type.kind], apply(a, b));
  return literal(type.kind === 'bigint' ? wrapped : Number(wrapped), type);
}

// Of the other spellings, a cast reads some as midnight.
const PLAIN_TIMESTAMP = /^[\d-]+( \d+:\d+:[\d.]+)?$/;

/** The exact number that an integer, a decimal or plain numeric text stands for. */
export function exactNumber({ value, type }: Literal): Decimal | undefined {
  if (value === null) return undefined;
  if (type.kind === 'decimal') return { unscaled: toBigInt(value), scale: type.scale };
  if (isInteger(type)) return { unscaled: toBigInt(value), scale: 0 };
  return typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value) ? parseDecimal(value) : undefined;
}

function convertLiteral(source: Literal, to: HiveType): Value | undefined {
  const { value, type: from } = source;
  if (value === null) return null;
  if (to.kind === 'string' && (isText(from) || isInteger(from))) return String(value);
  if (to.kind === 'date') return typeof value === 'string' ? parseDate(value) : undefined;
  if (to.kind === 'timestamp') {
    if (from.kind === 'date') return toBigInt(value) * NANOS_PER_DAY;
    const isPlain = typeof value === 'string' && PLAIN_TIMESTAMP.test(value);
    const nanos = isPlain ? parseTimestamp(value) : from.kind === 'timestamp' ? value : undefined;
    return typeof nanos === 'bigint' && (to.precision === 'nanos' || nanos % NANOS_PER_MICRO === 0n)
      ? nanos
      : undefined;
  }
  const number = exactNumber(source);
  if (!number) return undefined;
  if (to.kind === 'decimal') return fitDecimal(number, to);
  if (isInteger(to)) return integerValue(number.unscaled / powerOfTen(number.scale), to.kind);
  const double = Number(typeof value === 'string' ? value : formatDecimal(number));
  return to.kind === 'double' ? double : to.kind === 'float' ? Math.fround(double) : undefined;
}
