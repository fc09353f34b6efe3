import { formatDate, formatTimestamp } from './datetime.js';
import { formatDecimal } from './decimals.js';
import type { HiveType } from './types.js';
import { toBigInt, toBytes, type PresentValue } from './values.js';

const SIGNIFICANT_BITS = { float: 24, double: 53 };

/**
 * Java up to 18 prints a whole number that fits a long exactly, less the digits below a quarter of the distance to its
 * neighbour. Undefined for any other number, and for one whose fewest digits are the exact ones.
 */
function wholeNumberDigits(value: number, kind: 'float' | 'double'): string | undefined {
  const [size, bits] = [Math.abs(value), SIGNIFICANT_BITS[kind]];
  if (!(size >= 2 ** bits && size < 2 ** 63)) return undefined;
  const whole = BigInt(size);
  const spareBits = Math.max(whole.toString(2).length - bits - 2, 0);
  const unit = 10n ** BigInt(Math.floor(spareBits * Math.log10(2)));
  return String(((whole + unit / 2n) / unit) * unit);
}

function formatWholeNumber(value: number, kind: 'float' | 'double'): string | undefined {
  const digits = wholeNumberDigits(value, kind);
  if (digits === undefined) return undefined;
  const fraction = digits.slice(1).replace(/0+$/, '') || '0';
  return `${value < 0 ? '-' : ''}${digits.charAt(0)}.${fraction}E${digits.length - 1}`;
}

/** The fewest digits that read back as the same 32-bit float. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
  return Number(value.toPrecision(9));
}

/** Java's `Double.toString`. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const whole = formatWholeNumber(value, 'double');
  if (whole !== undefined) return whole;
  const plain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const [digits = '', exponent] = (plain ? String(value) : value.toExponential()).split('e');
  return (digits.includes('.') ? digits : `${digits}.0`) + (exponent === undefined ? '' : `E${Number(exponent)}`);
}

/** A value as text, for partition names, plans and messages. */
export function formatValue(value: PresentValue, type: HiveType): string {
  switch (type.kind) {
    case 'float':
      return (
        formatWholeNumber(Number(value), 'float') ?? formatDouble(value === 0 ? value : shortestFloat(Number(value)))
      );
    case 'double':
      return formatDouble(Number(value));
    case 'decimal':
      return formatDecimal({ unscaled: toBigInt(value), scale: type.scale });
    case 'date':
      return formatDate(Number(value));
    case 'timestamp':
      return formatTimestamp(toBigInt(value));
    case 'timestamptz':
      return `${formatTimestamp(toBigInt(value))} UTC`;
    case 'binary':
      return toBytes(value).toString();
    default:
      return String(value);
  }
}
