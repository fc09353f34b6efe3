import { at } from '../../core/lists.js';
import { derivedFunction, type DerivedFunction } from '../../functions/definition.js';
import { castTo } from '../../functions/parameters.js';
import { isCastable } from '../../functions/coercion.js';
import { typeName } from '../../core/data/types.js';
import { substitute, type ColumnRef, type Expr } from '../../spi/expr.js';
import { hasSubquery } from '../../spi/plan-traversal.js';
import { invalid } from '../../core/errors.js';
import type { Macro } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { analyzeExpression } from './expressions.js';
import { Scope } from './scope.js';
import { withValuesOnce } from './volatile-values.js';

export interface AnalyzedMacro {
  readonly columns: readonly ColumnRef[];
  readonly expr: Expr;
}

/** Its body is resolved now, so dropping a macro that it calls does not change it. */
export function analyzeMacro({ parameters, body }: Macro, analysis: Analysis): AnalyzedMacro {
  const columns = parameters.map((parameter) => analysis.newColumn(parameter.name, parameter.type));
  const expr = analyzeExpression(body, {
    analysis,
    scope: new Scope(columns.map((column) => ({ column, name: column.name }))),
  });
  if (hasSubquery(expr)) throw invalid('A macro cannot hold a subquery', body.at);
  return { columns, expr };
}

export function macroFunction(name: string, { columns, expr }: AnalyzedMacro): DerivedFunction {
  return derivedFunction({
    names: [name],
    usage: columns.map((column) => column.name).join(', '),
    description: 'A temporary macro.',
    takes: columns.map(({ type }) => castTo(type, typeName(type), (given) => isCastable(given, type))),
    expand: (args) =>
      withValuesOnce(args, (values) =>
        substitute(expr, (part) => (part.kind === 'column' ? at(values, columns.indexOf(part)) : undefined)),
      ),
  });
}
