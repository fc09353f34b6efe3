// From a database's cell to a value of the declared type. As in Hive, what cannot be converted is NULL.
import { NANOS_PER_DAY, parseDate } from '../../../core/data/datetime.js';
import { fitDecimal, parseDecimal, powerOfTen } from '../../../core/data/decimals.js';
import { isInteger, isNumeric, isTemporal, isText, type HiveType, type IntegerKind } from '../../../core/data/types.js';
import { floorDivide, integerValue, toBytes, type Value } from '../../../core/data/values.js';
import type { Cell } from '../remote.js';
import { timeOfNumber, timeOfText } from './times.js';

export type PresentCell = NonNullable<Cell>;

export const isReadable = (type: HiveType): boolean =>
  isNumeric(type) || isText(type) || isTemporal(type) || type.kind === 'boolean' || type.kind === 'binary';

export const textOf = (cell: PresentCell): string =>
  cell instanceof Uint8Array ? toBytes(cell).toString() : String(cell);
export const numberText = (cell: PresentCell): string =>
  typeof cell === 'boolean' ? String(Number(cell)) : textOf(cell).trim();

function toInteger(cell: PresentCell, kind: IntegerKind): Value {
  const text = numberText(cell);
  if (/^-?\d+$/.test(text)) return integerValue(BigInt(text), kind) ?? null;
  const exact = parseDecimal(text);
  return (exact && integerValue(exact.unscaled / powerOfTen(exact.scale), kind)) ?? null;
}

function toDouble(cell: PresentCell): number | null {
  if (typeof cell === 'number') return cell;
  const text = numberText(cell);
  return /^(NaN|[+-]?(Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?))$/.test(text) ? Number(text) : null;
}

function toBoolean(cell: PresentCell): Value {
  const text = textOf(cell).trim();
  if (/^(t|true|y|yes|on)$/i.test(text)) return true;
  if (/^(f|false|n|no|off)$/i.test(text)) return false;
  const number = toDouble(cell);
  return number === null ? null : number !== 0;
}

/** Nanoseconds since 1970. Only SQLite gives numbers as such. */
export const timeOf = (cell: PresentCell): bigint | undefined =>
  typeof cell === 'number' || typeof cell === 'bigint' ? timeOfNumber(Number(cell)) : timeOfText(textOf(cell).trim());

const truncated = (text: string, length: number) =>
  text.length <= length ? text : [...text].slice(0, length).join('');

export function withoutPadding(text: string): string {
  let end = text.length;
  while (text[end - 1] === ' ') end--;
  return text.slice(0, end);
}

export function toValue(cell: Cell, type: HiveType): Value {
  if (cell === null) return null;
  if (isInteger(type)) return toInteger(cell, type.kind);
  switch (type.kind) {
    case 'boolean':
      return toBoolean(cell);
    case 'double':
      return toDouble(cell);
    case 'float': {
      const number = toDouble(cell);
      return number === null ? null : Math.fround(number);
    }
    case 'decimal': {
      const exact = parseDecimal(numberText(cell));
      return exact ? fitDecimal(exact, type) : null;
    }
    case 'varchar':
      return truncated(textOf(cell), type.length);
    case 'char':
      return withoutPadding(truncated(textOf(cell), type.length));
    case 'binary':
      return toBytes(cell);
    case 'date': {
      const day = parseDate(textOf(cell));
      if (day !== undefined) return day;
      const time = timeOf(cell);
      return time === undefined ? null : Number(floorDivide(time, NANOS_PER_DAY));
    }
    case 'timestamp':
    case 'timestamptz':
      return timeOf(cell) ?? null;
    default:
      return textOf(cell);
  }
}
