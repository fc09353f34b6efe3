// Exact decimal arithmetic on magnitudes, for the two formatters.
import { formatDecimal, parseDecimal, powerOfTen, type Decimal } from '../../../../core/data/decimals.js';

export type Rounding = (dividend: bigint, divisor: bigint) => bigint;

const ZERO: Decimal = { unscaled: 0n, scale: 0 };

/** From text without a sign. */
export const decimalOf = (digits: string): Decimal => parseDecimal(digits) ?? ZERO;

/** The power of ten of the first digit; 0 for zero. */
export const exponentOf = ({ unscaled, scale }: Decimal): number =>
  unscaled === 0n ? 0 : String(unscaled).length - 1 - scale;

/** Divides by a power of ten. */
export const shifted = ({ unscaled, scale }: Decimal, exponent: number): Decimal => ({
  unscaled,
  scale: scale + exponent,
});

/** A negative number of places rounds to tens, hundreds and so on. */
export const rounded = (value: Decimal, places: number, round: Rounding): Decimal =>
  places >= value.scale ? value : { unscaled: round(value.unscaled, powerOfTen(value.scale - places)), scale: places };

/** The digits before the point, at least one, and those after it, without zeros at the end. */
export function digitsOf({ unscaled, scale }: Decimal): { readonly whole: string; readonly fraction: string } {
  const plain = scale < 0 ? String(unscaled * powerOfTen(-scale)) : formatDecimal({ unscaled, scale });
  const [whole = '0', fraction = ''] = plain.split('.');
  return { whole, fraction: fraction.replace(/0+$/, '') };
}

export function grouped(whole: string, size: number): string {
  if (size === 0) return whole;
  const groups: string[] = [];
  for (let end = whole.length; end > 0; end -= size) groups.push(whole.slice(Math.max(0, end - size), end));
  return groups.reverse().join(',');
}
