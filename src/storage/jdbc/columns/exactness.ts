// Whether a type holds a cell as it is. Where Skep has chosen the types, it may not change a value to fit them.
import { isUtf8 } from 'node:buffer';
import { NANOS_PER_DAY } from '../../../core/data/datetime.js';
import { parseDecimal, rescale } from '../../../core/data/decimals.js';
import { isFloating, isNumeric, isText, type HiveType } from '../../../core/data/types.js';
import { formatValue } from '../../../core/data/value-text.js';
import type { PresentValue, Value } from '../../../core/data/values.js';
import type { Cell } from '../remote.js';
import { numberText, textOf, timeOf, withoutPadding, type PresentCell } from './cells.js';

/** The table property that makes a value an error if its column's type cannot hold it. */
export const EXACT = 'skep.jdbc.exact';

/** A blank, as an import of CSV leaves in SQLite, and MySQL's date of zeros. */
const STANDS_FOR_NULL = /^(\s*|0000-00-00( 00:00:00(\.0+)?)?)$/;

/** How far below a decimal's last place a double may stray, as sums of doubles do. */
const NOISE_DIGITS = 6;

function isSameNumber(cell: PresentCell, value: PresentValue, type: HiveType): boolean {
  if (cell === value && type.kind !== 'decimal') return true;
  const [given, shown] = [numberText(cell), formatValue(value, type)];
  if (given === shown) return true;
  if (typeof cell === 'number' && type.kind === 'decimal')
    return (
      Math.abs(cell - Number(shown)) <= Math.max(10 ** -(type.scale + NOISE_DIGITS), Math.abs(cell) * Number.EPSILON)
    );
  const [a, b] = [parseDecimal(given), parseDecimal(shown)];
  if (!a || !b) return isFloating(type) && Object.is(Number(given), value);
  const scale = Math.max(a.scale, b.scale);
  return rescale(a, scale) === rescale(b, scale);
}

/** `value` is what `toValue` has made of the cell. */
export function isExact(cell: Cell, value: Value, type: HiveType): boolean {
  if (cell === null) return true;
  if (value === null) return typeof cell === 'string' && STANDS_FOR_NULL.test(cell);
  if (isNumeric(type)) return isSameNumber(cell, value, type);
  if (isText(type)) {
    if (cell instanceof Uint8Array && !isUtf8(cell)) return false;
    return value === (type.kind === 'char' ? withoutPadding(textOf(cell)) : textOf(cell));
  }
  // A word gives NaN.
  if (type.kind === 'boolean') return [0, 1, NaN].includes(Number(cell));
  return type.kind !== 'date' || timeOf(cell) === BigInt(Number(value)) * NANOS_PER_DAY;
}
