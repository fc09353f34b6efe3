// DuckDB's hash join loses matches where a list follows a key that is constant in a chunk, such as a partition column,
// and some key of the chunk is NULL. So a value with a list is compared as its sort key, which is plain bytes.
import { BINARY, containsType, type HiveType } from '../../core/data/types.js';
import { at } from '../../core/lists.js';
import { nativeCast } from '../../functions/duckdb/types.js';
import { bind, sql, typed, unlessNull, type Operand, type Sql } from '../../functions/sql.js';
import type { Call, Expr, Subquery } from '../../spi/expr.js';
import { freeColumns, hasSubquery } from '../../spi/plan-traversal.js';
import { outputOf } from '../../spi/plan.js';
import { columnName } from '../relations.js';

/** The engine turns `NOT (a <> b)` into a key too. */
const EQUALITIES = ['=', '<=>', '<>', 'in'];

const hasList = (type: HiveType) => containsType(type, ({ kind }) => kind === 'array' || kind === 'map');

const dependsOnRows = (expr: Expr) => freeColumns(expr).length > 0 || hasSubquery(expr);

function asKey(value: Operand): Operand {
  if (!hasList(value.type)) return value;
  // Equal values have equal bytes only in the very same type.
  const bytesOf = (each: Sql) => sql`create_sort_key(${nativeCast(each, value.type)}, 'ASC NULLS LAST')`;
  return typed(
    bind(value, (each) => unlessNull(each, bytesOf(each))),
    BINARY,
  );
}

/** The arguments of a comparison of lists by which the engine may join; undefined for any other call. */
export function lowerListOperands({ name, args }: Call, lower: (expr: Expr) => Operand): Operand[] | undefined {
  if (!EQUALITIES.includes(name) || args.length !== 2 || !hasList(at(args, 0).type)) return undefined;
  return args.every(dependsOnRows) ? args.map((side) => asKey(lower(side))) : undefined;
}

/** The two sides of `operands IN (query)` or the like. */
export function withListsAsKeys(
  { plan, operator = '=' }: Subquery,
  operands: readonly Operand[],
  query: Sql,
): [operands: readonly Operand[], query: Sql] {
  if (!EQUALITIES.includes(operator) || !operands.some(({ type }) => hasList(type))) return [operands, query];
  const keys = outputOf(plan).map((column, i) => asKey(typed(columnName(column), at(operands, i).type)));
  return [operands.map(asKey), sql`SELECT ${keys} FROM (${query})`];
}
