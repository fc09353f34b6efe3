// Which of a query's conditions an index can look up.
import { BOOLEAN, isFloating, isText, sameType, STRING, type HiveType } from '../../core/data/types.js';
import { call, literal, substitute, type ColumnRef, type Expr } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';

const EQUALITIES = ['=', '<=>', 'in', 'isnull'];
const RANGES = ['<', '<=', '>', '>=', 'between', 'like'];

/** An index has one entry for 0.0 and -0.0, which their text would tell apart, and U+FFFD for bytes that are not UTF-8. */
const showsMoreThanIndex = (from: HiveType, to: HiveType) =>
  (isFloating(from) && isText(to)) || (from.kind === 'string' && to.kind === 'binary');

const isKey = (expr: Expr): boolean =>
  expr.kind === 'column' ||
  (expr.kind === 'cast' && isKey(expr.operand) && !showsMoreThanIndex(expr.operand.type, expr.type));

const isBeyondAscii = (expr: Expr) =>
  expr.kind === 'literal' && typeof expr.value === 'string' && /\P{ASCII}/u.test(expr.value);

/** A condition on the index's own columns that holds wherever `condition` does; undefined if there is none. */
export function onKeys(condition: Expr, keys: readonly ColumnRef[]): Expr | undefined {
  const keyFor = (column: ColumnRef) =>
    keys.find(({ name, type }) => name === column.name && sameType(type, column.type));
  if (condition.kind === 'column') return keyFor(condition);
  if (condition.kind !== 'call') return undefined;
  const { name, args } = condition;
  if (name === 'and' || name === 'or') {
    const parts = args.flatMap((part) => onKeys(part, keys) ?? []);
    if (name === 'or' && parts.length < args.length) return undefined;
    return parts.length > 1 ? { ...condition, args: parts } : parts[0];
  }
  const [subject, ...others] = args.filter(({ kind }) => kind !== 'literal');
  if (![...EQUALITIES, ...RANGES].includes(name) || !subject || others.length > 0 || !isKey(subject)) return undefined;
  if (!freeColumns(subject).every(keyFor)) return undefined;
  const onIndex = (expr: Expr) => substitute(expr, (part) => (part.kind === 'column' ? keyFor(part) : undefined));
  if (name === 'like' || !RANGES.includes(name) || subject.type.kind !== 'string' || !args.some(isBeyondAscii))
    return onIndex(condition);
  // An index in Parquet has U+FFFD for bytes that are not UTF-8, which sort elsewhere among the characters beyond ASCII.
  const isReplaced = call('like', [subject, literal('%\ufffd%', STRING)], BOOLEAN);
  return onIndex(call('or', [condition, isReplaced], BOOLEAN));
}

/** Higher for a condition that is likely to find fewer entries, and sooner. The index is sorted by `leading`. */
export function promiseOf(condition: Expr, leading: string | undefined): number {
  const name = condition.kind === 'call' ? condition.name : '=';
  const parts = condition.kind === 'call' ? condition.args.map((part) => promiseOf(part, leading)) : [];
  if (name === 'and') return parts.reduce((total, part) => total + part, 0);
  if (name === 'or') return parts.reduce((least, part) => Math.min(least, part));
  const isLeading = freeColumns(condition).some((column) => column.name === leading);
  return (EQUALITIES.includes(name) ? 8 : 1) * (isLeading ? 2 : 1);
}
