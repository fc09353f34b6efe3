import { at } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { isPrimitive, typeName } from '../../core/data/types.js';
import { definitionOf } from '../../functions/registry.js';
import * as spark from '../../functions/spark/index.js';
import { impure, join, keyword, Sql, sql, typed, type Operand } from '../../functions/sql.js';
import type { Callee, Expr, Subquery } from '../../spi/expr.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import type { InliningFences } from '../inlining-fences.js';
import { columnName } from '../relations.js';

export interface Lowering {
  readonly settings: Settings;
  readonly fences: InliningFences;
  readonly plan: (plan: Plan) => Sql;
}

/** Refuses a call for which a function has no lowering, or whose lowering gave none. */
export function refuseCall(call: Callee & { readonly args: readonly Expr[] }): never {
  const definition = definitionOf(call);
  const [name] = definition.names;
  if (!('spark' in definition)) return spark.refuse(`The function ${name}`);
  return spark.refuse(`This use of ${name}(${call.args.map(({ type }) => typeName(type)).join(', ')})`);
}

export function lowerExpr(expr: Expr, lowering: Lowering): Operand {
  const lower = (child: Expr) => lowerExpr(child, lowering);
  const { type } = expr;
  switch (expr.kind) {
    case 'column':
      return typed(columnName(expr), type);
    case 'literal':
      return spark.literalOperand(expr.value, type);
    case 'cast':
      return spark.lowerCast(lower(expr.operand), type, lowering.settings);
    case 'field':
      return spark.fieldOf(lower(expr.operand), expr);
    case 'subquery': {
      const { text, traits } = sql`(${lowerSubquery(expr, lowering)})`;
      return typed(new Sql(text, { ...traits, subquery: true }), type);
    }
    case 'call': {
      const definition = definitionOf(expr);
      if (definition.kind !== 'scalar') throw new Error(`${expr.name} is not a scalar function`);
      const context = { returns: type, settings: lowering.settings };
      const call = spark.share(expr.args.map(lower), (args) => definition.spark?.(args, context) ?? refuseCall(expr));
      return typed(definition.volatile ? impure(call) : call, type);
    }
  }
}

function lowerSubquery({ form, operator = '=', operands, plan }: Subquery, lowering: Lowering): Sql {
  const query = lowering.plan(plan);
  if (form !== 'any') return form === 'exists' ? sql`EXISTS (${query})` : query;
  if (!operands.every(({ type }) => isPrimitive(type))) spark.refuse('Comparing a complex value with a subquery');
  const comparisons = operands.map(
    (operand, i) => sql`${lowerExpr(operand, lowering)} ${keyword(operator)} ${columnName(at(outputOf(plan), i))}`,
  );
  const test = join(comparisons, operator === '<>' ? ' OR ' : ' AND ');
  const exists = (condition: Sql) => sql`EXISTS (SELECT 1 FROM (${query}) WHERE ${condition})`;
  return sql`CASE WHEN ${exists(test)} THEN true WHEN ${exists(sql`(${test}) IS NULL`)} THEN NULL ELSE false END`;
}

/** Spark's own IN gives false for NULL, except as a whole condition of a filter, where it is also faster. */
export function lowerConjunct(condition: Expr, lowering: Lowering): Sql {
  const isNegated = condition.kind === 'call' && condition.name === 'not';
  const test = isNegated ? at(condition.args, 0) : condition;
  if (test.kind !== 'subquery' || test.form !== 'any' || test.operator !== '=') return lowerExpr(condition, lowering);
  const operands = test.operands.map((operand) => lowerExpr(operand, lowering));
  return sql`(${operands}) ${keyword(isNegated ? 'NOT IN' : 'IN')} (${lowering.plan(test.plan)})`;
}
