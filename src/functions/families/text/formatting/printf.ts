// Java's Formatter, with the symbols of the United States.
import { divideHalfEven, divideHalfUp, type Decimal } from '../../../../core/data/decimals.js';
import { INTEGER_BITS, isInteger, type HiveType } from '../../../../core/data/types.js';
import { checkResultLength } from '../work-limit.js';
import { decimalOf, digitsOf, exponentOf, grouped, rounded, shifted } from './digits.js';
import { fail, type Format, type Specifier } from './specifiers.js';

/** `text` is what `%s` shows. */
export interface Argument {
  readonly type: HiveType;
  readonly text: string | null;
}

/** Adds the sign, and the zeros between it and the digits. */
function signed(digits: string, isNegative: boolean, { flags, width }: Specifier, radix = ''): string {
  const [before, after] = !isNegative
    ? [/[+ ]/.exec(flags)?.[0] ?? '', '']
    : flags.includes('(')
      ? ['(', ')']
      : ['-', ''];
  const room = flags.includes('0') ? width - before.length - radix.length - after.length : 0;
  return before + radix + digits.padStart(room, '0') + after;
}

function formatInteger(value: bigint, bits: number, specifier: Specifier): string {
  const { flags, conversion } = specifier;
  if (conversion === 'd') {
    return signed(grouped(String(value).replace('-', ''), flags.includes(',') ? 3 : 0), value < 0n, specifier);
  }
  const radix = flags.includes('#') ? (conversion === 'x' ? '0x' : '0') : '';
  return signed(BigInt.asUintN(bits, value).toString(conversion === 'x' ? 16 : 8), false, specifier, radix);
}

function fixed(value: Decimal, places: number, flags: string): string {
  const { whole, fraction } = digitsOf(rounded(value, places, divideHalfUp));
  const point = places > 0 || flags.includes('#') ? '.' : '';
  return grouped(whole, flags.includes(',') ? 3 : 0) + point + fraction.padEnd(places, '0');
}

const toSignificant = (value: Decimal, count: number) => rounded(value, count - 1 - exponentOf(value), divideHalfUp);

function scientific(value: Decimal, places: number, flags: string): string {
  const significant = toSignificant(value, places + 1);
  const exponent = exponentOf(significant);
  const digits = String(Math.abs(exponent)).padStart(2, '0');
  return `${fixed(shifted(significant, exponent), places, flags)}e${exponent < 0 ? '-' : '+'}${digits}`;
}

const bitsOf = (value: number) => new BigUint64Array(Float64Array.of(value).buffer)[0] ?? 0n;

function hexadecimal(magnitude: number, precision: number | undefined): string {
  const places = precision === undefined ? undefined : Math.max(precision, 1);
  const isRounded = places !== undefined && places < 13;
  // A subnormal number is scaled up before it is rounded.
  const boost = isRounded && magnitude !== 0 && magnitude < 2 ** -1022 ? 54 : 0;
  const unit = isRounded ? 1n << BigInt(52 - 4 * places) : 1n;
  const bits = divideHalfEven(bitsOf(magnitude * 2 ** boost), unit) * unit;
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits).toString(16).padStart(13, '0').replace(/0+$/, '');
  const exponent = bits === 0n ? 0 : Math.max(biased, 1) - 1023 - boost;
  return `${Math.min(biased, 1)}.${fraction.padEnd(places ?? 1, '0')}p${exponent}`;
}

/** Java rounds the shortest digits of a double, halves upwards, and not its exact value. */
function formatFloating(value: number, specifier: Specifier): string {
  const { flags, conversion, precision = 6 } = specifier;
  const isNegative = value < 0 || Object.is(value, -0);
  if (Number.isNaN(value)) return 'NaN';
  if (!Number.isFinite(value)) return signed('Infinity', isNegative, { ...specifier, width: 0 });
  if (conversion === 'a') return signed(hexadecimal(Math.abs(value), specifier.precision), isNegative, specifier, '0x');
  const magnitude = decimalOf(String(Math.abs(value)));
  if (conversion !== 'g') {
    return signed((conversion === 'e' ? scientific : fixed)(magnitude, precision, flags), isNegative, specifier);
  }
  const count = Math.max(precision, 1);
  const exponent = exponentOf(toSignificant(magnitude, count));
  const isPlain = exponent >= -4 && exponent < count;
  const digits = isPlain ? fixed(magnitude, count - 1 - exponent, flags) : scientific(magnitude, count - 1, flags);
  return signed(digits, isNegative, specifier);
}

function hashCode(text: string, type: HiveType): number | undefined {
  const fold = (long: bigint) => Number(BigInt.asUintN(32, long ^ (long >> 32n)));
  if (type.kind === 'boolean') return text === 'true' ? 1231 : 1237;
  if (type.kind === 'double') return fold(bitsOf(Number(text)));
  if (isInteger(type)) return type.kind === 'bigint' ? fold(BigInt(text)) : Number(text);
  if (type.kind !== 'string' && type.kind !== 'varchar') return undefined;
  return text.split('').reduce((hash, unit) => (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0, 0);
}

function convert({ type, text }: Argument, specifier: Specifier): string {
  const { conversion, precision } = specifier;
  const mismatch = () => fail(specifier, `cannot show a value of type ${type.kind}`);
  if (conversion === 'b') return String(type.kind === 'boolean' ? text === 'true' : text !== null).slice(0, precision);
  if (text === null || conversion === 's') return (text ?? 'null').slice(0, precision);
  if (conversion === 'h') return ((hashCode(text, type) ?? mismatch()) >>> 0).toString(16).slice(0, precision);
  if ('efga'.includes(conversion)) {
    if (type.kind === 'float') return formatFloating(Math.fround(Number(text)), specifier);
    return type.kind === 'double' ? formatFloating(Number(text), specifier) : mismatch();
  }
  if (!isInteger(type)) return mismatch();
  if (conversion !== 'c') return formatInteger(BigInt(text), INTEGER_BITS[type.kind], specifier);
  const code = type.kind === 'bigint' ? mismatch() : Number(text);
  return code >= 0 && code <= 0x10ffff ? String.fromCodePoint(code) : fail(specifier, `has no character for ${code}`);
}

export function show(specifier: Specifier, args: readonly Argument[]): string {
  const { argument, conversion, flags, width } = specifier;
  let shown = conversion === 'n' ? '\n' : '%';
  if (argument !== undefined) shown = convert(args[argument] ?? fail(specifier, 'has no argument'), specifier);
  if (specifier.isUpperCase) shown = shown.toUpperCase();
  return flags.includes('-') ? shown.padEnd(width) : shown.padStart(width);
}

export function printf(format: Format, args: readonly Argument[]): string {
  let result = '';
  for (const piece of format) {
    result += typeof piece === 'string' ? piece : show(piece, args);
    checkResultLength('printf', result.length);
  }
  return result;
}
