import { someExpr, type Callee, type Expr } from '../spi/expr.js';
import type { Families, FunctionDefinition } from './definition.js';
import { AGGREGATES } from './families/aggregates/index.js';
import { COLLECTIONS } from './families/collections/index.js';
import { GENERAL } from './families/general/index.js';
import { NUMBERS } from './families/numbers/index.js';
import { STORAGE } from './families/storage/index.js';
import { TEXT } from './families/text/index.js';
import { TIME } from './families/time/index.js';

export const FAMILIES: Families = {
  ...GENERAL,
  ...NUMBERS,
  ...TEXT,
  ...TIME,
  ...COLLECTIONS,
  ...AGGREGATES,
  ...STORAGE,
};

const BY_NAME = new Map<string, FunctionDefinition>();
for (const definition of Object.values(FAMILIES).flat()) {
  for (const name of definition.names) {
    if (BY_NAME.has(name)) throw new Error(`The function ${name} is registered twice`);
    BY_NAME.set(name, definition);
  }
}

/** A function that users can call. */
export function builtInFunction(name: string): FunctionDefinition | undefined {
  const definition = BY_NAME.get(name);
  return definition?.internal ? undefined : definition;
}

export const builtInNames = (): string[] => [...BY_NAME.keys()].filter(builtInFunction);

const callees = new WeakMap<FunctionDefinition, Callee>();
const handled = new WeakMap<object, FunctionDefinition>();
let handleCount = 0;

/** What a plan has for a function. Rules know the built-in ones by name, so another that hides one is numbered. */
export function calleeOf(definition: FunctionDefinition): Callee {
  const [name] = definition.names;
  if (BY_NAME.get(name) === definition) return { name };
  const known = callees.get(definition);
  if (known) return known;
  const callee = { name: `${name}#${++handleCount}`, handle: {} };
  callees.set(definition, callee);
  handled.set(callee.handle, definition);
  return callee;
}

export function definitionOf({ name, handle }: Callee): FunctionDefinition {
  const definition = handle ? handled.get(handle) : BY_NAME.get(name);
  if (!definition) throw new Error(`The function ${name} is not registered`);
  return definition;
}

const ON_TEXT = new Set(Object.values({ ...TEXT, ...STORAGE }).flat());

/** Whether a function looks into its strings, and does not just compare them or pass them on. */
export const readsCharacters = (definition: FunctionDefinition): boolean =>
  ON_TEXT.has(definition) && !definition.readsBytes;

export function followsInputOrder(callee: Callee): boolean {
  const definition = definitionOf(callee);
  return 'followsInputOrder' in definition && definition.followsInputOrder === true;
}

export const isVolatile = (expr: Expr): boolean =>
  someExpr(expr, (part) => {
    const definition = part.kind === 'call' ? definitionOf(part) : undefined;
    return definition?.kind === 'scalar' && definition.volatile === true;
  });
