import { formatDate, formatTimestamp } from './datetime.js';
import { formatDecimal } from './decimals.js';
import type { HiveType } from './types.js';
import { toBigInt, toBytes, type PresentValue } from './values.js';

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
  const plain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const [digits = '', exponent] = (plain ? String(value) : value.toExponential()).split('e');
  return (digits.includes('.') ? digits : `${digits}.0`) + (exponent === undefined ? '' : `E${Number(exponent)}`);
}

/** A value as text, for partition names, plans and messages. */
export function formatValue(value: PresentValue, type: HiveType): string {
  switch (type.kind) {
    case 'float':
      return formatDouble(value === 0 ? value : shortestFloat(Number(value)));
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
