import { BOOLEAN, INT, isFloating, isNumeric, isTemporal, isText, STRING } from '../../core/data/types.js';
import type { HiveType } from '../../core/data/types.js';
import { invalid } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { convert } from '../../functions/convert.js';
import type { CallSite } from '../../functions/definition.js';
import { comparedAs } from '../../functions/families/general/comparisons.js';
import { callSite } from '../../functions/resolve.js';
import { literal, type Expr } from '../../spi/expr.js';
import type { Expression, SubqueryExpression } from '../syntax/query.js';
import { rowParts } from './calls.js';
import { analyzeExpression, type Place } from './expressions.js';
import { analyzeQuery, withColumns } from './queries.js';

const isConjunct = (node: Expression, condition: Expression | undefined): boolean =>
  node === condition ||
  (condition?.kind === 'call' && condition.name === 'and' && condition.args.some((part) => isConjunct(node, part)));

/**
 * Hive's IN looks for NULLs before it converts, so text that is no value of `type` is just unequal to every row. To match
 * that, values are converted to `type` and compared as text, and one that fails to convert becomes the empty string.
 */
function withoutNewNulls(value: Expr, type: HiveType, { call }: CallSite): Expr {
  // Adding 0 makes -0.0 equal to 0.0.
  const converted = isFloating(type) ? call('+', convert(value, type), literal(0, type)) : convert(value, type);
  const text = convert(converted, STRING);
  return isText(value.type) ? call('coalesce', text, call('substr', value, literal(1, INT), literal(0, INT))) : text;
}

export function analyzeSubquery(node: SubqueryExpression, place: Place): Expr {
  const { query, test, at: position } = node;
  const { analysis } = place;
  const analyzed = analyzeQuery(query, { ...analysis, outer: place });
  const { plan, columns } = analyzed;
  if (test.form === 'exists') return { kind: 'subquery', form: 'exists', operands: [], plan, type: BOOLEAN };

  const operands = test.form === 'any' ? rowParts(test.operand).map((part) => analyzeExpression(part, place)) : [];
  const expected = Math.max(operands.length, 1);
  if (columns.length !== expected) {
    throw invalid(
      `The subquery must give ${expected} column${expected > 1 ? 's' : ''}, not ${columns.length}`,
      position,
    );
  }
  if (test.form !== 'any')
    return { kind: 'subquery', form: 'scalar', operands, plan, type: at(columns, 0).column.type };

  const site = callSite(test.operator, analysis.environment, position);
  const types = operands.map((operand, i) => comparedAs(operand, [at(columns, i).column], site));
  const tellsNull = test.operator === '=' && !isConjunct(node, place.condition);
  const compared = (value: Expr, i: number) => {
    const type = at(types, i);
    const hasText = isText(at(operands, i).type) || isText(at(columns, i).column.type);
    const mayFail = hasText && (isNumeric(type) || isTemporal(type));
    return tellsNull && mayFail ? withoutNewNulls(value, type, site) : convert(value, type);
  };
  return {
    kind: 'subquery',
    form: 'any',
    operator: test.operator,
    operands: operands.map(compared),
    plan: withColumns(analyzed, compared, analysis),
    type: BOOLEAN,
  };
}
