// The one place that decides whether data can be skipped. It may keep too much, never too little.
import type { ColumnTest, Comparison, Predicate } from './predicate.js';
import { isFloating } from '../data/types.js';
import { compareValues, type PresentValue, type Value } from '../data/values.js';

/** What is known about a column in some set of rows. An absent field means "unknown". */
export interface ColumnSummary {
  /** Bounds on the values that are neither NULL nor NaN. They need not be values themselves. */
  readonly lower?: PresentValue | undefined;
  readonly upper?: PresentValue | undefined;
  readonly hasNulls?: boolean | undefined;
  readonly hasNaNs?: boolean | undefined;
  readonly onlyNulls?: boolean | undefined;
  readonly onlyNaNs?: boolean | undefined;
}

/** The summary of rows that all hold one value, as in a partition. A comparison with it is decided exactly. */
export function constantSummary(value: Value): ColumnSummary {
  if (value === null) return { onlyNulls: true, hasNulls: true };
  if (Number.isNaN(value)) return { hasNulls: false, hasNaNs: true, onlyNaNs: true };
  return { lower: value, upper: value, hasNulls: false, hasNaNs: false };
}

export function mightMatch(predicate: Predicate, summaryOf: (column: string) => ColumnSummary | undefined): boolean {
  if ('column' in predicate) return testMightMatch(predicate, summaryOf(predicate.column) ?? {});
  const matches = (part: Predicate) => mightMatch(part, summaryOf);
  return predicate.kind === 'and' ? predicate.parts.every(matches) : predicate.parts.some(matches);
}

function testMightMatch(test: ColumnTest, summary: ColumnSummary): boolean {
  if (test.kind === 'is-null') return summary.hasNulls !== false;
  if (summary.onlyNulls) return false;
  const mayHoldNaN = isFloating(test.type) && summary.hasNaNs !== false;
  const compares = (operator: Comparison, value: PresentValue) =>
    (mayHoldNaN && inBounds(operator, value, NaN, NaN)) ||
    (!summary.onlyNaNs && inBounds(operator, value, usable(summary.lower), usable(summary.upper)));
  switch (test.kind) {
    case 'not-null':
      return true;
    case 'compare':
      return compares(test.operator, test.value);
    case 'in':
      return test.values.some((value) => compares('=', value));
    case 'not-in':
      return test.values.every((value) => compares('<>', value));
    case 'starts-with':
      return (
        compares('>=', test.prefix) &&
        (compares('<=', test.prefix) || (typeof summary.lower === 'string' && summary.lower.startsWith(test.prefix)))
      );
  }
}

// Some writers let NaN into their bounds, which then say nothing.
const usable = (bound: PresentValue | undefined) => (Number.isNaN(bound) ? undefined : bound);

function inBounds(operator: Comparison, value: PresentValue, lower?: PresentValue, upper?: PresentValue): boolean {
  const low = lower === undefined ? -1 : compareValues(lower, value);
  const high = upper === undefined ? 1 : compareValues(upper, value);
  switch (operator) {
    case '=':
      return low <= 0 && high >= 0;
    case '<>':
      return low !== 0 || high !== 0;
    case '<':
      return low < 0;
    case '<=':
      return low <= 0;
    case '>':
      return high > 0;
    case '>=':
      return high >= 0;
  }
}
