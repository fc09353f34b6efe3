import { INTEGER_BITS, type IntegerKind } from './types.js';

/**
 * A primitive value; its Hive type gives its meaning.
 *
 * | type                                  | value                                          |
 * | ------------------------------------- | ---------------------------------------------- |
 * | tinyint, smallint, int, float, double | number                                         |
 * | bigint                                | bigint                                         |
 * | decimal                               | bigint, unscaled                               |
 * | string, varchar, char                 | string; a char has no trailing blanks          |
 * | binary                                | Uint8Array                                     |
 * | date                                  | number, days since 1970                        |
 * | timestamp, timestamptz                | bigint, nanoseconds since 1970                 |
 * | intervals                             | number of months, or bigint of nanoseconds     |
 */
export type Value = PresentValue | null;
export type PresentValue = boolean | number | bigint | string | Uint8Array;

/** Orders two values of one type as the engine does: text by its UTF-8 bytes, and NaN above every number. */
export function compareValues(a: PresentValue, b: PresentValue): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return a < b ? -1 : Number(a > b);
}

/** JavaScript's `<` orders UTF-16 units, which puts emoji before U+FFFD; code points order as UTF-8 does. */
export function compareText(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a.charCodeAt(i) === b.charCodeAt(i)) i++;
  return Math.sign((a.codePointAt(i) ?? -1) - (b.codePointAt(i) ?? -1));
}

/** The value of a boolean, integer, decimal or time, as a bigint. */
export function toBigInt(value: PresentValue): bigint {
  if (value instanceof Uint8Array) throw new TypeError('A binary value is not a number');
  return BigInt(value);
}

export const toBytes = (value: PresentValue): Buffer =>
  value instanceof Uint8Array ? Buffer.from(value.buffer, value.byteOffset, value.length) : Buffer.from(String(value));

/** `whole` as a value of an integer type, or undefined when it is out of range. */
export function integerValue(whole: bigint, kind: IntegerKind): number | bigint | undefined {
  if (BigInt.asIntN(INTEGER_BITS[kind], whole) !== whole) return undefined;
  return kind === 'bigint' ? whole : Number(whole);
}

export const floorDivide = (a: bigint, b: bigint): bigint => a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);

export const byName = (a: { readonly name: string }, b: { readonly name: string }): number =>
  compareText(a.name, b.name);
