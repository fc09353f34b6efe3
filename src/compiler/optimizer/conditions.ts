// The conjuncts of filters and joins, as rules move them about.
import { isSameList } from '../../core/lists.js';
import { isVolatile } from '../../functions/registry.js';
import { conjunction, conjunctsOf, substitute, type ColumnRef, type Expr } from '../../spi/expr.js';
import { freeColumns, hasSubquery } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';

export const idsOf = (columns: readonly ColumnRef[]): Set<number> => new Set(columns.map(({ id }) => id));

/** Whether it gives the same for a row wherever, and however often, it is evaluated. */
export const isMovable = (expr: Expr): boolean => !hasSubquery(expr) && !isVolatile(expr);

export const isMovableTo = (condition: Expr, columns: ReadonlySet<number>): boolean =>
  freeColumns(condition).every(({ id }) => columns.has(id)) && isMovable(condition);

/** `values` has an expression for the id of each column to replace. */
export const inline = (condition: Expr, values: ReadonlyMap<number, Expr>): Expr =>
  substitute(condition, (part) => (part.kind === 'column' ? values.get(part.id) : undefined));

export const filtered = (input: Plan, conditions: readonly Expr[]): Plan =>
  conditions.length > 0 ? { kind: 'filter', input, condition: conjunction(conditions) } : input;

export const hasSameConjuncts = (a: Expr, b: Expr): boolean => isSameList(conjunctsOf(a), conjunctsOf(b));
