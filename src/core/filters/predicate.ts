import { sumOf } from '../lists.js';
import { listed } from '../shortened.js';
import type { HiveType } from '../data/types.js';
import { formatValue } from '../data/value-text.js';
import { compareValues, type PresentValue } from '../data/values.js';

export type Comparison = '=' | '<>' | '<' | '<=' | '>' | '>=';

export const NEGATED = { '=': '<>', '<>': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;

/** A test of one column. Its values have the column's type, and only `is-null` holds for a NULL. */
export type ColumnTest = { readonly column: string; readonly type: HiveType } & (
  | { readonly kind: 'compare'; readonly operator: Comparison; readonly value: PresentValue }
  | { readonly kind: 'in' | 'not-in'; readonly values: readonly PresentValue[] }
  | { readonly kind: 'is-null' | 'not-null' }
  | { readonly kind: 'starts-with'; readonly prefix: string }
);

/** The filters that storage can use to skip data. There is no NOT: negation is pushed into the tests. */
export type Predicate = ColumnTest | { readonly kind: 'and' | 'or'; readonly parts: readonly Predicate[] };

export const ALWAYS: Predicate = { kind: 'and', parts: [] };
export const NEVER: Predicate = { kind: 'or', parts: [] };

const TEST_SIZE = 5;

const isEmpty = (predicate: Predicate, kind: 'and' | 'or') => predicate.kind === kind && predicate.parts.length === 0;
export const isAlways = (predicate: Predicate): boolean => isEmpty(predicate, 'and');

function combine(kind: 'and' | 'or', predicates: readonly Predicate[]): Predicate {
  const parts = predicates.flatMap((part) => (part.kind === kind ? part.parts : [part]));
  const deciding = parts.find((part) => isEmpty(part, kind === 'and' ? 'or' : 'and'));
  return deciding ?? (parts.length === 1 && parts[0] ? parts[0] : { kind, parts });
}

export const allOf = (parts: readonly Predicate[]): Predicate => combine('and', parts);
export const anyOf = (parts: readonly Predicate[]): Predicate => combine('or', parts);

/** Replaces each test, for instance by what it implies about a partition value. */
export function mapTests(predicate: Predicate, replace: (test: ColumnTest) => Predicate): Predicate {
  if ('column' in predicate) return replace(predicate);
  const parts = predicate.parts.map((part) => mapTests(part, replace));
  return combine(predicate.kind, parts);
}

/** What trying a predicate on one file costs, in values of a list. */
export function sizeOf(predicate: Predicate): number {
  if (!('column' in predicate)) return sumOf(predicate.parts, sizeOf);
  return TEST_SIZE + ('values' in predicate ? predicate.values.length : 0);
}

/** Holds wherever `predicate` does, with a range in place of each list. */
export const withoutLists = (predicate: Predicate): Predicate =>
  mapTests(predicate, (test) => {
    if (!('values' in test)) return test;
    const { column, type, values } = test;
    // Not `not-null`, which rules out a default partition whose name NOT IN would keep.
    if (test.kind === 'not-in') return ALWAYS;
    const bound = (operator: Comparison, sign: number): Predicate => {
      const value = values.reduce((most, each) => (sign * compareValues(each, most) > 0 ? each : most));
      return { column, type, kind: 'compare', operator, value };
    };
    return allOf([bound('>=', -1), bound('<=', 1)]);
  });

export function formatPredicate(predicate: Predicate): string {
  if (!('column' in predicate)) {
    if (predicate.parts.length === 0) return String(predicate.kind === 'and');
    return `(${predicate.parts.map(formatPredicate).join(` ${predicate.kind} `)})`;
  }
  const show = (value: PresentValue) => (typeof value === 'string' ? `'${value}'` : formatValue(value, predicate.type));
  switch (predicate.kind) {
    case 'compare':
      return `${predicate.column} ${predicate.operator} ${show(predicate.value)}`;
    case 'in':
    case 'not-in':
      return `${predicate.column} ${predicate.kind.replace('-', ' ')} (${listed(predicate.values, show)})`;
    case 'is-null':
      return `${predicate.column} is null`;
    case 'not-null':
      return `${predicate.column} is not null`;
    case 'starts-with':
      return `${predicate.column} starts with ${show(predicate.prefix)}`;
  }
}
