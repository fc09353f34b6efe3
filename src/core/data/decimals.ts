import type { DecimalType } from './types.js';

/** An exact number: `unscaled / 10^scale`. */
export interface Decimal {
  readonly unscaled: bigint;
  readonly scale: number;
}

// Anything further out is zero or overflows in every Hive decimal type.
const MAX_EXPONENT = 400;

export const powerOfTen = (exponent: number): bigint => 10n ** BigInt(exponent);

export const absolute = (value: bigint): bigint => (value < 0n ? -value : value);

export function parseDecimal(text: string): Decimal | undefined {
  const [, sign = '', whole = '', fraction = '', exponent = '0'] =
    /^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/.exec(text) ?? [];
  if (whole + fraction === '' || Math.abs(Number(exponent)) > MAX_EXPONENT) return undefined;
  const unscaled = BigInt(sign + whole + fraction);
  const scale = fraction.length - Number(exponent);
  return scale < 0 ? { unscaled: unscaled * powerOfTen(-scale), scale: 0 } : { unscaled, scale };
}

export function withoutTrailingZeros({ unscaled, scale }: Decimal): Decimal {
  for (; scale > 0 && unscaled % 10n === 0n; scale--) unscaled /= 10n;
  return { unscaled, scale };
}

export const precisionOf = ({ unscaled, scale }: Decimal): number => Math.max(String(absolute(unscaled)).length, scale);

/** Divides, rounding halves away from zero. */
export function divideHalfUp(dividend: bigint, divisor: bigint): bigint {
  const quotient = (2n * absolute(dividend) + absolute(divisor)) / (2n * absolute(divisor));
  return dividend < 0n !== divisor < 0n ? -quotient : quotient;
}

/** Divides, rounding halves to the even neighbour. */
export function divideHalfEven(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const isHalf = 2n * absolute(dividend % divisor) === absolute(divisor);
  return isHalf && quotient % 2n === 0n ? quotient : divideHalfUp(dividend, divisor);
}

export const rescale = ({ unscaled, scale }: Decimal, to: number): bigint =>
  to >= scale ? unscaled * powerOfTen(to - scale) : divideHalfUp(unscaled, powerOfTen(scale - to));

/** The unscaled value in `type`, rounded; null when it overflows. */
export function fitDecimal(value: Decimal, type: DecimalType): bigint | null {
  const unscaled = rescale(value, type.scale);
  return absolute(unscaled) < powerOfTen(type.precision) ? unscaled : null;
}

export function formatDecimal({ unscaled, scale }: Decimal): string {
  const digits = String(absolute(unscaled)).padStart(scale + 1, '0');
  return (unscaled < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

/** The fewest bytes that hold every unscaled value of this precision, with its sign. */
export const decimalBytes = (precision: number): number => Math.ceil((precision * Math.log2(10) + 1) / 8);

/** Two's complement, big-endian, in `size` bytes or else in as few as possible. */
export function decimalToBytes(unscaled: bigint, size?: number): Buffer {
  let length = size ?? 1;
  while (BigInt.asIntN(length * 8, unscaled) !== unscaled) length++;
  const digits = BigInt.asUintN(length * 8, unscaled).toString(16);
  return Buffer.from(digits.padStart(length * 2, '0'), 'hex');
}

export const decimalFromBytes = (bytes: Buffer): bigint =>
  BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`));
