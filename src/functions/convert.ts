import { NANOS_PER_DAY, NANOS_PER_MICRO, parseDate, parseTimestamp } from '../core/datetime.js';
import { fitDecimal, formatDecimal, parseDecimal, powerOfTen, type Decimal } from '../core/decimals.js';
import { isInteger, isText, sameType, type HiveType } from '../core/types.js';
import { integerValue, toBigInt, type Value } from '../core/values.js';
import { literal, type Expr, type Literal } from '../spi/expr.js';

/**
 * `expr` as `type`. Plain conversions of literals are done here, so that functions and handlers see constants;
 * the engine's cast defines all the others.
 */
export function convert(expr: Expr, type: HiveType): Expr {
  if (sameType(expr.type, type)) return expr;
  const value = expr.kind === 'literal' ? convertLiteral(expr, type) : undefined;
  return value === undefined ? { kind: 'cast', operand: expr, type } : literal(value, type);
}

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
    const nanos = typeof value === 'string' ? parseTimestamp(value) : from.kind === 'timestamp' ? value : undefined;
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
