// The names that Hive gives to select items that have none.
import { plainType } from '../../core/data/type-text.js';
import { typeName } from '../../core/data/types.js';
import { formatValue } from '../../core/data/value-text.js';
import type { Expr } from '../../spi/expr.js';
import { nodesIn, syntaxKey, type CallExpression, type Expression, type SelectItem } from '../syntax/query.js';
import type { OutputColumn } from './analysis.js';
import type { Scope } from './scope.js';

const MAX_CALL_NAME_LENGTH = 20;
const OPERATORS = /^(\W+|and|or|not|div|like|rlike|index|negative|positive)$/;
const UNSPELLED = new Set(['index', 'negative', 'positive']);

function wordsOf(node: Expression): string[] {
  switch (node.kind) {
    case 'name':
      return [node.name];
    case 'dot':
      return [...wordsOf(node.base), node.name];
    case 'literal':
      return node.value === null ? [] : [formatValue(node.value, node.type)];
    case 'cast':
      return [typeName(node.type).replace(/\D/g, ' '), ...wordsOf(node.operand)];
    case 'call':
      return [node.synthetic && UNSPELLED.has(node.name) ? '' : node.name, ...node.args.flatMap(wordsOf)];
    case 'star':
    case 'subquery':
      return [];
  }
}

/** For `hive.autogen.columnalias.prefix.includefuncname`: `max(t.k + 1)` is `max_t_k_1`. Undefined for anything but a call. */
export function nameAfterCall(node: Expression): string | undefined {
  if (node.kind !== 'call' && node.kind !== 'cast') return undefined;
  if (node.kind === 'call' && (node.distinct || node.args[0]?.kind === 'star')) return undefined;
  if (node.kind === 'call' && node.synthetic && OPERATORS.test(node.name)) return undefined;
  const words = wordsOf(node).join(' ').toLowerCase().match(/\w+/g) ?? [];
  return words.join('_').slice(0, MAX_CALL_NAME_LENGTH);
}

/** The name of the column that `node` casts, if that is all it does. `expr` is its analysis. */
export function castColumnName(node: Expression, expr: Expr, scope: Scope): string | undefined {
  if (node.kind !== 'cast' && !(node.kind === 'call' && plainType(node.name))) return undefined;
  const operand = expr.kind === 'cast' ? expr.operand : expr;
  return scope.columns.find(({ column }) => column === operand)?.name;
}

/**
 * Clients see a bare window call as `rank_window_0`, numbered among the list's distinct window calls. In Hive only the
 * calls over the last window keep such a name.
 */
export function windowLabels(items: readonly SelectItem[]): Map<Expression, string> {
  const calls = nodesIn<CallExpression>(items, ['call']).filter(({ over }) => over);
  const distinct = new Map(calls.map((call) => [syntaxKey(call), call]));
  const keys = [...distinct.keys()];
  const windowOf = (call: CallExpression | undefined) => syntaxKey({ ...call?.over, frame: undefined });
  const last = windowOf([...distinct.values()].at(-1));
  const named = calls.filter((call) => windowOf(call) === last);
  return new Map(named.map((call) => [call, `${call.name}_window_${keys.indexOf(syntaxKey(call))}`]));
}

/** In a subquery or a set operation the first column keeps a repeated name, and the others are `_col1` and so on. */
export function withoutRepeats(names: readonly string[]): string[] {
  const seen = new Set<string>();
  return names.map((name, i) => (seen.has(name) ? `_col${i}` : (seen.add(name), name)));
}

/** Clients see `SELECT k, k` as `k` and `k_1`. A name that has its table before it is left alone. */
export function withRepeatsNumbered<Item extends Omit<OutputColumn, 'column'>>(items: readonly Item[]): Item[] {
  const taken = new Set(items.map(({ name, label }) => label ?? name));
  const lastNumbers = new Map<string, number>();
  return items.map((item) => {
    if (item.table !== undefined) return item;
    const name = item.label ?? item.name;
    let number = lastNumbers.get(name);
    if (number === undefined) {
      lastNumbers.set(name, 0);
      return item;
    }
    do number++;
    while (taken.has(`${name}_${number}`));
    lastNumbers.set(name, number);
    return { ...item, label: `${name}_${number}` };
  });
}
