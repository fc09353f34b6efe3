import { someExpr, type Expr } from '../spi/expr.js';
import type { FunctionDefinition } from './definition.js';
import { aggregates } from './families/aggregates.js';
import { arithmetic } from './families/arithmetic.js';
import { comparisons } from './families/comparisons.js';
import { conditionals } from './families/conditionals.js';
import { logic } from './families/logic.js';
import { patterns } from './families/patterns.js';
import { session } from './families/session.js';

/** Every built-in function, under the heading that the reference gives it. */
export const FAMILIES: Readonly<Record<string, readonly FunctionDefinition[]>> = {
  Logic: logic,
  Comparison: comparisons,
  Arithmetic: arithmetic,
  Conditionals: conditionals,
  Patterns: patterns,
  Session: session,
  Aggregates: aggregates,
};

const BY_NAME = new Map<string, FunctionDefinition>();
for (const definition of Object.values(FAMILIES).flat()) {
  for (const name of definition.names) {
    if (BY_NAME.has(name)) throw new Error(`The function ${name} is registered twice`);
    BY_NAME.set(name, definition);
  }
}

/** A function that users can call. */
export function findFunction(name: string): FunctionDefinition | undefined {
  const definition = BY_NAME.get(name);
  return definition?.internal ? undefined : definition;
}

export const functionNames = (): string[] => [...BY_NAME.keys()].filter(findFunction).sort();

/** A function that the compiler or a plan names. */
export function definitionOf(name: string): FunctionDefinition {
  const definition = BY_NAME.get(name);
  if (!definition) throw new Error(`The function ${name} is not registered`);
  return definition;
}

export const isVolatile = (expr: Expr): boolean =>
  someExpr(expr, (part) => {
    const definition = part.kind === 'call' ? definitionOf(part.name) : undefined;
    return definition?.kind === 'scalar' && definition.volatile === true;
  });
