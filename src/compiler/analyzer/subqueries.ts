import { invalid } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { BOOLEAN } from '../../core/data/types.js';
import { convert } from '../../functions/convert.js';
import { comparedAs } from '../../functions/families/general/comparisons.js';
import { callSite } from '../../functions/resolve.js';
import type { Expr } from '../../spi/expr.js';
import type { SubqueryExpression } from '../syntax/query.js';
import { rowParts } from './calls.js';
import { analyzeExpression, type Place } from './expressions.js';
import { analyzeQuery, convertColumns } from './queries.js';

export function analyzeSubquery({ query, test, at: position }: SubqueryExpression, place: Place): Expr {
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
  return {
    kind: 'subquery',
    form: 'any',
    operator: test.operator,
    operands: operands.map((operand, i) => convert(operand, at(types, i))),
    plan: convertColumns(analyzed, types, analysis),
    type: BOOLEAN,
  };
}
