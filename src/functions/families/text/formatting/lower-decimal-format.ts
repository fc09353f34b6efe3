// A constant DecimalFormat as engine SQL.
import { bind, sql, text, type Operand, type Sql } from '../../../sql.js';
import type { NumberFormat } from './decimal-format.js';
import { binaryHalfEven, exactHalfEven, fixedText, MAX_PLACES } from './lower-digits.js';

function withoutOptionalZeros(digits: Sql, { minFraction, maxFraction }: NumberFormat): Sql {
  if (minFraction === maxFraction) return digits;
  const zeros = minFraction === 0 ? '\\.?0+$' : `0{1,${maxFraction - minFraction}}$`;
  return sql`regexp_replace(${digits}, ${text(zeros)}, '')`;
}

function withLeadingZeros(digits: Sql, { minWhole }: NumberFormat): Sql {
  if (minWhole === 1) return digits;
  return bind(digits, (shown) =>
    minWhole === 0
      ? sql`CASE WHEN starts_with(${shown}, '0.') THEN substr(${shown}, 2) ELSE ${shown} END`
      : sql`repeat('0', ${minWhole + 1} - strpos(${shown} || '.', '.')) || ${shown}`,
  );
}

/** Undefined for a format that only the host can print. The SQL gives NULL for such a number. */
export function lowerNumberFormat(value: Operand, format: NumberFormat): Sql | undefined {
  const { maxFraction: places, magnification, groupSize, positive, negative } = format;
  const hasPlainGroups = groupSize === 0 || (groupSize === 3 && format.minWhole <= 1);
  if (!hasPlainGroups || places > MAX_PLACES || format.exponentDigits > 0 || format.alwaysShowsPoint) return undefined;
  const isDouble = value.type.kind === 'double';
  const rounded = isDouble
    ? binaryHalfEven(sql`${value} * ${10 ** magnification}`, places)
    : exactHalfEven(value, places, magnification);
  const digits = withLeadingZeros(withoutOptionalZeros(fixedText(rounded, places, groupSize > 0), format), format);
  const isNegative = isDouble ? sql`signbit(${value})` : sql`${value} < 0`;
  const affix = (side: 0 | 1) =>
    sql`CASE WHEN ${isNegative} THEN ${text(negative[side])} ELSE ${text(positive[side])} END`;
  const start = sql`${affix(0)} || ${digits}`;
  return positive[1] + negative[1] === '' ? start : sql`${start} || ${affix(1)}`;
}
