import { at } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { asArguments } from '../../functions/definition.js';
import { lowerCast } from '../../functions/duckdb/cast.js';
import { fieldOf, literalOperand } from '../../functions/duckdb/types.js';
import { withoutTextMap } from '../../functions/families/text/text-maps.js';
import { definitionOf, isVolatile } from '../../functions/registry.js';
import { impure, join, keyword, mapList, share, sql, typed, type Operand, type Sql } from '../../functions/sql.js';
import { conjunctsOf, type Call, type ColumnRef, type Expr, type NewColumn, type Subquery } from '../../spi/expr.js';
import { hasSubquery } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { InliningFences } from '../inlining-fences.js';
import { lowerListOperands, withListsAsKeys } from './list-keys.js';
import { lowerLongChain, type LowerStep } from './long-chains.js';
import { lowerRepeatedSubject } from './repeated-subjects.js';
import { lowerSmallDecimal, type ColumnDigits } from './small-decimals.js';
import { argumentsFor, isConstantFromBinary, withoutStrayBytes } from './stray-bytes.js';
import { lowerWideOperands } from './wide-comparisons.js';

export interface Lowering {
  readonly settings: Settings;
  readonly digits: ColumnDigits;
  /** Whether a string may hold bytes that are not UTF-8. It is known once the scans are lowered. */
  readonly mayHaveStrayBytes: () => boolean;
  readonly column: (column: ColumnRef) => Sql;
  readonly newColumn: NewColumn;
  readonly fences: InliningFences;
  readonly plan: (plan: Plan) => Sql;
}

const MAX_OPTIMIZED_ALTERNATIVES = 100;

/** As `(a, b) IN (…)` gives. DuckDB takes quadratic time to rewrite one, unless a call hides it. */
const isLongDisjunction = ({ name, args }: Call) =>
  name === 'or' &&
  args.filter((part) => part.kind === 'call' && part.name === 'and').length > MAX_OPTIMIZED_ALTERNATIVES;

/** The same goes for a long AND. Its first conditions stay in sight, for the engine to skip and join by. */
function lowerLongConjunction(conditions: readonly Sql[]): Sql {
  const parts = conditions.map((condition) => sql`(${condition})`);
  const hidden = sql`coalesce(${join(parts.slice(MAX_OPTIMIZED_ALTERNATIVES), ' AND ')}, NULL)`;
  return join([...parts.slice(0, MAX_OPTIMIZED_ALTERNATIVES), hidden], ' AND ');
}

export function lowerExpr(expr: Expr, lowering: Lowering): Operand {
  const lower = (child: Expr) => lowerExpr(child, lowering);
  const lowerStep: LowerStep = (step, lowerOperand) => lowerNode(step, lowering, lowerOperand);
  return (
    lowerLongChain(expr, lower, lowerStep) ?? lowerRepeatedSubject(expr, lower, lowerStep) ?? lowerStep(expr, lower)
  );
}

function lowerNode(expr: Expr, lowering: Lowering, lower: (child: Expr) => Operand, pass = share): Operand {
  const { type } = expr;
  switch (expr.kind) {
    case 'column':
      return typed(lowering.column(expr), type);
    case 'literal':
      return literalOperand(expr.value, type);
    case 'cast': {
      const cast = lowerCast(lower(expr.operand), type, lowering.settings);
      return isConstantFromBinary(expr) ? withoutStrayBytes(cast) : cast;
    }
    case 'field': {
      const operand = lower(expr.operand);
      const { type: source } = operand;
      if (source.kind !== 'array' || type.kind !== 'array') return fieldOf(operand, expr);
      const field = { name: expr.name, type: type.element };
      return typed(
        mapList(operand, source.element, (struct) => fieldOf(struct, field)),
        type,
      );
    }
    case 'subquery': {
      const [operands, query] = withListsAsKeys(expr, expr.operands.map(lower), lowering.plan(expr.plan));
      return typed(impure(lowerSubquery(expr, operands, query)), type);
    }
    case 'call': {
      const small = lowerSmallDecimal(expr, lowering.digits, lowering.column);
      if (small) return small;
      const lookup = withoutTextMap(expr);
      if (lookup) return lower(lookup);
      const definition = definitionOf(expr);
      if (definition.kind !== 'scalar') throw new Error(`${expr.name} is not a scalar function`);
      const context = { returns: type, settings: lowering.settings };
      const operands = lowerWideOperands(expr, lower) ?? lowerListOperands(expr, lower) ?? expr.args.map(lower);
      if (expr.name === 'and' && operands.length > 2 * MAX_OPTIMIZED_ALTERNATIVES)
        return typed(lowerLongConjunction(operands), type);
      // Sharing could move a part of the body out of its variable's reach.
      if (expr.name === '$let') return typed(definition.duckdb(asArguments(operands), context), type);
      const call = pass(argumentsFor(definition, operands, lowering), (args) => definition.duckdb(args, context));
      if (isLongDisjunction(expr)) return typed(sql`coalesce(${call}, NULL)`, type);
      return typed(definition.volatile ? impure(call) : call, type);
    }
  }
}

const RANGE_TESTS = ['<', '<=', '>', '>=', 'between'];

/** The engine sorts for a range join only by comparisons that it sees, so their operands are repeated and not shared. */
export function lowerJoinCondition(on: Expr, lowering: Lowering): Sql {
  const conditions = conjunctsOf(on);
  const isRange = (each: Expr): each is Call =>
    each.kind === 'call' && RANGE_TESTS.includes(each.name) && !isVolatile(each) && !hasSubquery(each);
  if (conditions.length > MAX_OPTIMIZED_ALTERNATIVES || !conditions.some(isRange)) return lowerExpr(on, lowering);
  const lower = (expr: Expr) => lowerExpr(expr, lowering);
  const parts = conditions.map((each) => (isRange(each) ? lowerNode(each, lowering, lower, repeat) : lower(each)));
  return sql`(${join(parts, ') AND (')})`;
}

const repeat: typeof share = (operands, build) =>
  build(asArguments(operands.map((operand) => typed(sql`(${operand})`, operand.type))));

function lowerSubquery({ form, operator = '=' }: Subquery, operands: readonly Sql[], query: Sql): Sql {
  if (form !== 'any') return form === 'exists' ? sql`EXISTS (${query})` : sql`(${query})`;
  return sql`(${operands.length > 1 ? operands : at(operands, 0)}) ${keyword(operator)} ANY (${query})`;
}
