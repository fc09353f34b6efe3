// Java's DecimalFormat, with the symbols of the United States.
import { divideHalfEven, divideHalfUp, type Decimal } from '../../../../core/data/decimals.js';
import { decimalOf, digitsOf, exponentOf, grouped, rounded, shifted, type Rounding } from './digits.js';

type Affixes = readonly [prefix: string, suffix: string];

export interface NumberFormat {
  readonly positive: Affixes;
  readonly negative: Affixes;
  /** The power of ten that a percent or per mille sign multiplies by. */
  readonly magnification: number;
  readonly minWhole: number;
  readonly maxWhole: number;
  readonly minFraction: number;
  readonly maxFraction: number;
  readonly groupSize: number;
  readonly alwaysShowsPoint: boolean;
  /** 0 when the format has no exponent. */
  readonly exponentDigits: number;
}

// Java prints no more of a double's fraction than this.
const MAX_DOUBLE_FRACTION = 340;
const AFFIX = "((?:'[^']*'|[^'#0,.;])*)(?=[#0,.;]|$)";
const SUBPATTERN = `${AFFIX}([#0,]*)(?:(\\.)(0*)(#*))?(?:E(0+))?${AFFIX}`;
const PATTERN = new RegExp(`^${SUBPATTERN}(?:;${AFFIX}(?:[#0,.]+(?:E0+)?${AFFIX})?)?$`);

function affixText(affix: string): string {
  let isQuoted = false;
  return affix.replace(/''?|\u00A4{1,2}/g, (piece) => {
    if (piece === "'") isQuoted = !isQuoted;
    if (piece.startsWith("'")) return piece.slice(1);
    return isQuoted ? piece : piece === '¤' ? '$' : 'USD';
  });
}

/** Undefined when the pattern is malformed. */
export function parseNumberFormat(pattern: string): NumberFormat | undefined {
  const match = PATTERN.exec(pattern);
  if (!match) return undefined;
  const [, prefix = '', whole = '', point, zeros = '', optional = '', exponent = '', suffix = ''] = match;
  const [negativePrefix = '', negativeSuffix = ''] = match.slice(8);
  const wholeDigits = whole.replaceAll(',', '');
  if (!/^#*0*$/.test(wholeDigits) || whole.endsWith(',')) return undefined;
  const unquoted = (prefix + suffix).replace(/'[^']*'/g, '');
  // With a point and no zero at all, Java makes the digit nearest to the point a zero.
  const impliesZero = point !== undefined && !(wholeDigits + zeros).includes('0');
  const hasNegative =
    negativePrefix + negativeSuffix !== '' && (negativePrefix !== prefix || negativeSuffix !== suffix);
  const positive: Affixes = [affixText(prefix), affixText(suffix)];
  return {
    positive,
    negative: hasNegative ? [affixText(negativePrefix), affixText(negativeSuffix)] : [`-${positive[0]}`, positive[1]],
    magnification: unquoted.includes('%') ? 2 : unquoted.includes('‰') ? 3 : 0,
    minWhole: impliesZero ? Math.min(wholeDigits.length, 1) : wholeDigits.replaceAll('#', '').length,
    maxWhole: wholeDigits.length,
    minFraction: impliesZero && wholeDigits === '' ? Math.min(optional.length, 1) : zeros.length,
    maxFraction: zeros.length + optional.length,
    groupSize: whole.includes(',') ? whole.length - 1 - whole.lastIndexOf(',') : 0,
    alwaysShowsPoint: point !== undefined && (wholeDigits === '' || zeros + optional === ''),
    exponentDigits: exponent.length,
  };
}

export const withPlaces = (places: number): NumberFormat => ({
  positive: ['', ''],
  negative: ['-', ''],
  magnification: 0,
  minWhole: 1,
  maxWhole: Infinity,
  minFraction: places,
  maxFraction: places,
  groupSize: 3,
  alwaysShowsPoint: false,
  exponentDigits: 0,
});

function joinDigits(value: Decimal, minWhole: number, minFraction: number, format: NumberFormat): string {
  const digits = digitsOf(value);
  const whole = digits.whole.replace(/^0/, '').padStart(minWhole, '0');
  const fraction = digits.fraction.padEnd(minFraction, '0');
  const start = grouped(whole + fraction === '' ? '0' : whole, format.exponentDigits > 0 ? 0 : format.groupSize);
  return fraction !== '' || format.alwaysShowsPoint ? `${start}.${fraction}` : start;
}

function scientific(value: Decimal, format: NumberFormat, round: Rounding): string {
  const { minWhole, maxWhole, minFraction, maxFraction } = format;
  const significant = rounded(value, maxWhole + maxFraction - 1 - exponentOf(value), round);
  const first = exponentOf(significant);
  // With optional digits before the point, the exponent is a multiple of their number.
  const isStepped = maxWhole > 1 && maxWhole > minWhole;
  const stepped = isStepped ? Math.floor(first / maxWhole) * maxWhole : first + 1 - minWhole;
  const exponent = significant.unscaled === 0n ? 0 : stepped;
  const wholeCount = isStepped ? first + 1 - exponent : minWhole;
  const places = Math.max(0, minWhole + minFraction - wholeCount);
  const mantissa = joinDigits(shifted(significant, exponent), wholeCount, places, format);
  return `${mantissa}E${exponent < 0 ? '-' : ''}${String(Math.abs(exponent)).padStart(format.exponentDigits, '0')}`;
}

function formatMagnitude(value: Decimal, format: NumberFormat, round: Rounding): string {
  if (format.exponentDigits > 0) return scientific(value, format, round);
  return joinDigits(rounded(value, format.maxFraction, round), format.minWhole, format.minFraction, format);
}

/** For an integer or a decimal, given as its text. */
export function formatExact(text: string, format: NumberFormat): string {
  const [prefix, suffix] = text.startsWith('-') ? format.negative : format.positive;
  const magnitude = shifted(decimalOf(text.replace('-', '')), -format.magnification);
  return prefix + formatMagnitude(magnitude, format, divideHalfEven) + suffix;
}

/** Rounds the shortest digits of `value`; what looks like a half goes the way that the exact binary value lies. */
const roundingOf =
  (value: number): Rounding =>
  (dividend, divisor) => {
    if (2n * (dividend % divisor) !== divisor) return divideHalfUp(dividend, divisor);
    // Java spells 0.0005 as 5.0E-4, and takes the zero after the five to mean an exact half.
    if (value < 1e-3 && dividend < divisor) return 0n;
    const digits = (text: string) => text.replace(/\.|e.*/g, '').padEnd(101, '0');
    const [exact, shortest] = [digits(value.toExponential(100)), digits(value.toExponential())];
    return exact === shortest ? divideHalfEven(dividend, divisor) : dividend / divisor + BigInt(exact > shortest);
  };

export function formatFloating(value: number, format: NumberFormat): string {
  if (Number.isNaN(value)) return '\ufffd';
  const [prefix, suffix] = value < 0 || Object.is(value, -0) ? format.negative : format.positive;
  const magnitude = Math.abs(value) * 10 ** format.magnification;
  if (magnitude === Infinity) return `${prefix}∞${suffix}`;
  const limited = { ...format, minFraction: Math.min(format.minFraction, MAX_DOUBLE_FRACTION) };
  return prefix + formatMagnitude(decimalOf(String(magnitude)), limited, roundingOf(magnitude)) + suffix;
}
