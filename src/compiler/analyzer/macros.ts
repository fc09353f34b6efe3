import { at } from '../../core/lists.js';
import { derivedFunction, type DerivedFunction } from '../../functions/definition.js';
import { castTo } from '../../functions/parameters.js';
import { isCastable } from '../../functions/coercion.js';
import { typeName } from '../../core/data/types.js';
import { substitute } from '../../spi/expr.js';
import { hasSubquery } from '../../spi/plan-traversal.js';
import { invalid } from '../../core/errors.js';
import type { Macro } from '../syntax/query.js';
import type { Analysis } from './analysis.js';
import { analyzeExpression } from './expressions.js';
import { Scope } from './scope.js';
import { withValuesOnce } from './volatile-values.js';

/** A macro as a function. Its body is resolved now, so dropping a macro that it calls does not change it. */
export function analyzeMacro(name: string, { parameters, body }: Macro, analysis: Analysis): DerivedFunction {
  const columns = parameters.map((parameter) => analysis.newColumn(parameter.name, parameter.type));
  const expr = analyzeExpression(body, {
    analysis,
    scope: new Scope(columns.map((column) => ({ column, name: column.name }))),
  });
  if (hasSubquery(expr)) throw invalid('A macro cannot hold a subquery', body.at);
  return derivedFunction({
    names: [name],
    usage: parameters.map((parameter) => parameter.name).join(', '),
    description: 'A temporary macro.',
    takes: parameters.map(({ type }) => castTo(type, typeName(type), (given) => isCastable(given, type))),
    expand: (args) =>
      withValuesOnce(args, (values) =>
        substitute(expr, (part) => (part.kind === 'column' ? at(values, columns.indexOf(part)) : undefined)),
      ),
  });
}
