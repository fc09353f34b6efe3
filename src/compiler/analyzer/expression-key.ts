import { typeName } from '../../core/data/types.js';
import { childrenOf, type Expr } from '../../spi/expr.js';
import type { WindowCall } from '../../spi/plan.js';

const keys = new WeakMap<Expr, string>();
let subqueryCount = 0;

function headOf(expr: Expr): string {
  switch (expr.kind) {
    case 'column':
      return `#${expr.id}`;
    case 'literal':
      return `${typeName(expr.type)}:${expr.value === null ? 'null' : JSON.stringify(String(expr.value))}`;
    case 'cast':
      return `cast:${JSON.stringify(expr.type)}`;
    case 'subquery':
      return `subquery:${++subqueryCount}`;
    case 'call':
    case 'field':
      return `${expr.kind}:${expr.name}`;
  }
}

/** Equal for expressions that compute the same thing in the same way. */
export function expressionKey(expr: Expr): string {
  const key = keys.get(expr) ?? `${headOf(expr)}(${childrenOf(expr).map(expressionKey).join()})`;
  keys.set(expr, key);
  return key;
}

/** Equal for windows that partition and order their rows alike. */
export const windowKey = ({ partitionBy, orderBy }: Pick<WindowCall, 'partitionBy' | 'orderBy'>): string =>
  JSON.stringify([partitionBy.map(expressionKey), orderBy.map((key) => ({ ...key, expr: expressionKey(key.expr) }))]);
