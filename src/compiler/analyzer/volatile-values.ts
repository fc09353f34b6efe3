// An expression that is expanded around `rand()` must not draw a number for each copy of it.
import { INT } from '../../core/data/types.js';
import { isVolatile } from '../../functions/registry.js';
import { call, childrenOf, literal, substitute, type Expr } from '../../spi/expr.js';
import { hasSubquery } from '../../spi/plan-traversal.js';

const isCallOf = (expr: Expr, name: string) => expr.kind === 'call' && expr.name === name;

const depthOfLets = (expr: Expr): number =>
  childrenOf(expr).reduce((most, child) => Math.max(most, depthOfLets(child)), 0) + Number(isCallOf(expr, '$let'));

function withValueOnce(value: Expr, build: (value: Expr) => Expr): Expr {
  if (!isVolatile(value) || isCallOf(value, '$variable')) return build(value);
  const unnumbered = literal(0, INT);
  const body = build(call('$variable', [unnumbered], value.type));
  // A lambda cannot hold a subquery.
  if (hasSubquery(body)) return build(value);
  // Numbered by depth, a variable hides no other, and equal expressions stay equal for GROUP BY.
  const number = literal(depthOfLets(body), INT);
  const numbered = substitute(body, (part) => (part === unnumbered ? number : undefined));
  return call('$let', [value, number, numbered], body.type);
}

/** Lets `build` repeat the values: each volatile one is evaluated once for a row. */
export function withValuesOnce(values: readonly Expr[], build: (values: readonly Expr[]) => Expr): Expr {
  const from = (position: number, bound: readonly Expr[]): Expr => {
    const value = bound[position];
    return value ? withValueOnce(value, (once) => from(position + 1, bound.with(position, once))) : build(bound);
  };
  return values.some(isVolatile) ? from(0, values) : build(values);
}
