// A table's defaults and checks, as they apply to the rows being written.
import { BOOLEAN, STRING, type Field } from '../../core/data/types.js';
import { call, conjunction, literal, type Expr } from '../../spi/expr.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import { at } from '../../core/lists.js';
import { parseExpressionText } from '../parser/parse.js';
import type { Expression } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { analyzeCondition, analyzeExpression } from './expressions.js';
import { Scope } from './scope.js';

export const isDefaultKeyword = (node: Expression): boolean => node.kind === 'name' && node.name === 'default';

/** What a column gets when a statement gives it no value. */
export function defaultOf({ name, type }: Field, { table }: TableHandle, analysis: Analysis): Expr {
  const text = table.constraints.find(
    ({ kind, columns, enabled }) => kind === 'default' && enabled && columns.includes(name),
  )?.expression;
  return text === undefined
    ? literal(null, type)
    : analyzeExpression(parseExpressionText(text), { analysis, scope: new Scope([]) });
}

/** Fails the statement on a row that breaks a NOT NULL or CHECK constraint. `input` has the table's columns. */
export function enforcingConstraints(input: Plan, { table, columns }: TableHandle, analysis: Analysis): Plan {
  const outputs = outputOf(input);
  const scope = new Scope(columns.map(({ name }, i) => ({ name, column: at(outputs, i), table: table.name })));
  const checks = table.constraints.flatMap(({ name, kind, columns: constrained, expression, enabled }) => {
    if (!enabled || (kind !== 'check' && kind !== 'not-null')) return [];
    if (kind === 'not-null' && !analysis.environment.settings.flag('hive.constraint.notnull.enforce')) return [];
    const present = scope.columns
      .filter((each) => constrained.includes(each.name))
      .map(({ column }) => call('isnotnull', [column], BOOLEAN));
    const holds =
      expression === undefined
        ? conjunction(present)
        : analyzeCondition(parseExpressionText(expression), { analysis, scope });
    const message = `Either CHECK or NOT NULL constraint violated! ${name}: ${expression ?? `${constrained.join(', ')} IS NOT NULL`}`;
    return [call('require', [holds, literal(message, STRING)], BOOLEAN)];
  });
  return checks.length > 0 ? { kind: 'filter', input, condition: conjunction(checks) } : input;
}
