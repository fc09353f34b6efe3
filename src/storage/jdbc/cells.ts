// From a database's cell to a value of the declared type. As in Hive, what cannot be converted is NULL.
import { parseDate, parseTimestamp } from '../../core/data/datetime.js';
import { fitDecimal, parseDecimal, powerOfTen } from '../../core/data/decimals.js';
import { isInteger, isNumeric, isTemporal, isText, type HiveType, type IntegerKind } from '../../core/data/types.js';
import { integerValue, toBytes, type Value } from '../../core/data/values.js';
import type { Cell } from './remote.js';

type Present = NonNullable<Cell>;

export const isReadable = (type: HiveType): boolean =>
  isNumeric(type) || isText(type) || isTemporal(type) || type.kind === 'boolean' || type.kind === 'binary';

const textOf = (cell: Present) => (cell instanceof Uint8Array ? toBytes(cell).toString() : String(cell));
const numberText = (cell: Present) => (typeof cell === 'boolean' ? String(Number(cell)) : textOf(cell).trim());

function toInteger(cell: Present, kind: IntegerKind): Value {
  const text = numberText(cell);
  if (/^-?\d+$/.test(text)) return integerValue(BigInt(text), kind) ?? null;
  const exact = parseDecimal(text);
  return (exact && integerValue(exact.unscaled / powerOfTen(exact.scale), kind)) ?? null;
}

function toDouble(cell: Present): number | null {
  if (typeof cell === 'number') return cell;
  const text = numberText(cell);
  return /^(NaN|[+-]?(Infinity|(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?))$/.test(text) ? Number(text) : null;
}

function toBoolean(cell: Present): Value {
  const text = textOf(cell).trim();
  if (/^(t|true|y|yes|on)$/i.test(text)) return true;
  if (/^(f|false|n|no|off)$/i.test(text)) return false;
  const number = toDouble(cell);
  return number === null ? null : number !== 0;
}

/** Connections are in UTC, so that is the only zone that can follow. */
const timeText = (cell: Present) =>
  textOf(cell)
    .trim()
    .replace(/(?<=:.*)(Z|\+00(:00)?)$/, '');

const truncated = (text: string, length: number) =>
  text.length <= length ? text : [...text].slice(0, length).join('');

function withoutPadding(text: string): string {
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
    case 'date':
      return parseDate(timeText(cell).replace(/[ T][\d:.]+$/, '')) ?? null;
    case 'timestamp':
    case 'timestamptz':
      return parseTimestamp(timeText(cell)) ?? null;
    default:
      return textOf(cell);
  }
}
