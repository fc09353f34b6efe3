// Where a statement's strings keep bytes that are not UTF-8. As in Hive, moving and comparing a string keeps them, and
// what works on characters sees U+FFFD. A statement that cannot have any is lowered with no check.
import { containsType, type HiveType, type MapType } from '../../core/data/types.js';
import type { FunctionDefinition } from '../../functions/definition.js';
import { mapPrimitiveValues } from '../../functions/duckdb/conversions.js';
import { replaceStrayBytes } from '../../functions/duckdb/utf8.js';
import { overEntries, type Walk } from '../../functions/duckdb/walk.js';
import { readsCharacters } from '../../functions/registry.js';
import { sql, typed, type Operand, type Sql } from '../../functions/sql.js';
import { childrenOf, someExpr, type Expr } from '../../spi/expr.js';
import { expressionsOf } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { Lowering } from './lower-expr.js';
import { mapOfEntries } from './serdes/maps.js';

const isString = ({ kind }: HiveType) => kind === 'string';

/** Keys that differed only in their stray bytes become one, and as in Hive it has the last value. */
function mergingKeys(key: Walk, value: Walk, type: MapType): Walk {
  const entry = (first: Sql, second: Sql) => sql`{'key': ${first}, 'value': ${second}}`;
  return overEntries(type, [key, value], entry, (entries) => mapOfEntries(entries, type.key, 'last'));
}

/** Applies `map` to each string in a value that may hold stray bytes. */
export const mapStrings = (value: Operand, map: (string: Sql) => Sql): Operand =>
  value.constant === undefined && containsType(value.type, isString)
    ? typed(mapPrimitiveValues(value, isString, map, mergingKeys), value.type)
    : value;

export const withoutStrayBytes = (value: Operand): Operand => mapStrings(value, replaceStrayBytes);

export const argumentsFor = (definition: FunctionDefinition, args: readonly Operand[], lowering: Lowering) =>
  lowering.mayHaveStrayBytes() && readsCharacters(definition) ? args.map(withoutStrayBytes) : args;

const makesTextOfBinary = (expr: Expr) =>
  containsType(expr.type, isString) &&
  childrenOf(expr).some(({ type }) => containsType(type, ({ kind }) => kind === 'binary'));

/** Hive folds a constant into a Java string, and so does the optimizer where it can. */
export const isConstantFromBinary = (expr: Expr): boolean =>
  makesTextOfBinary(expr) && !someExpr(expr, ({ kind }) => kind === 'column' || kind === 'subquery');

export const convertsBinary = (node: Plan): boolean =>
  expressionsOf(node).some((expr) => someExpr(expr, makesTextOfBinary));
