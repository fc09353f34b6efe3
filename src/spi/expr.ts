// Resolved, fully typed expressions. Every conversion is an explicit cast.
import { BOOLEAN, type HiveType } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import { isSameList } from '../core/lists.js';
import type { Plan } from './plan.js';

/** A column of a plan. Its id is unique in the statement, so an expression means the same wherever it moves. */
export interface ColumnRef {
  readonly kind: 'column';
  readonly id: number;
  /** Only for people to read, in plans and messages. */
  readonly name: string;
  readonly type: HiveType;
}

/** Makes a column with an id of its own. */
export type NewColumn = (name: string, type: HiveType) => ColumnRef;

export interface Literal {
  readonly kind: 'literal';
  readonly value: Value;
  readonly type: HiveType;
}

/** The function that a call resolved to. Two calls are of the same function just when they have the same name. */
export interface Callee {
  /** For a built-in function, its first name in the registry. Any other's is one that no built-in function has. */
  readonly name: string;
  /** Holds on to a function that is not built in, so that a plan outlasts its being dropped or replaced. */
  readonly handle?: object | undefined;
}

/** A scalar function or operator. */
export interface Call extends Callee {
  readonly kind: 'call';
  readonly args: readonly Expr[];
  readonly type: HiveType;
}

/**
 * A query as a value; its plan may refer to columns of the enclosing query. `any` is true when `operands` compare
 * by `operator` with some row, so IN is `= any`.
 */
export interface Subquery {
  readonly kind: 'subquery';
  readonly form: 'scalar' | 'exists' | 'any';
  readonly operator?: string;
  readonly operands: readonly Expr[];
  readonly plan: Plan;
  readonly type: HiveType;
}

export type Expr =
  | ColumnRef
  | Literal
  | Call
  | Subquery
  | { readonly kind: 'cast'; readonly operand: Expr; readonly type: HiveType }
  | { readonly kind: 'field'; readonly operand: Expr; readonly name: string; readonly type: HiveType };

export const literal = (value: Value, type: HiveType): Literal => ({ kind: 'literal', value, type });
export const TRUE = literal(true, BOOLEAN);

/** A call of a built-in function, whose arguments already have the types that the function takes. */
export const call = (name: string, args: readonly Expr[], type: HiveType): Call => ({ kind: 'call', name, args, type });

export const conjunction = (parts: readonly Expr[]): Expr =>
  parts.length > 1 ? call('and', parts, BOOLEAN) : (parts[0] ?? TRUE);

export function conjunctsOf(expr: Expr): readonly Expr[] {
  if (expr.kind === 'literal' && expr.value === true) return [];
  return expr.kind === 'call' && expr.name === 'and' ? expr.args.flatMap(conjunctsOf) : [expr];
}

/** Rebuilds an expression around new children, unless they are the same. A subquery's plan is not a child. */
export function mapChildren(expr: Expr, map: (child: Expr) => Expr): Expr {
  switch (expr.kind) {
    case 'literal':
    case 'column':
      return expr;
    case 'call': {
      const args = expr.args.map(map);
      return isSameList(args, expr.args) ? expr : { ...expr, args };
    }
    case 'subquery': {
      const operands = expr.operands.map(map);
      return isSameList(operands, expr.operands) ? expr : { ...expr, operands };
    }
    case 'cast':
    case 'field': {
      const operand = map(expr.operand);
      return operand === expr.operand ? expr : { ...expr, operand };
    }
  }
}

export function childrenOf(expr: Expr): readonly Expr[] {
  if (expr.kind === 'call') return expr.args;
  if (expr.kind === 'subquery') return expr.operands;
  return 'operand' in expr ? [expr.operand] : [];
}

export const someExpr = (expr: Expr, test: (expr: Expr) => boolean): boolean =>
  test(expr) || childrenOf(expr).some((child) => someExpr(child, test));

/** Replaces, from the top down, each part for which `replacement` gives something. */
export const substitute = (expr: Expr, replacement: (expr: Expr) => Expr | undefined): Expr =>
  replacement(expr) ?? mapChildren(expr, (child) => substitute(child, replacement));
