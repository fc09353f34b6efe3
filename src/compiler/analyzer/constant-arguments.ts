import type { FunctionCatalog } from '../../functions/catalog.js';
import { nodesIn, type CallExpression, type Expression } from '../syntax/query.js';

function isComputedConstant(node: Expression, functions: FunctionCatalog): boolean {
  const isAggregate = ({ name }: CallExpression) =>
    ['aggregate', 'window', 'table'].includes(functions.resolve(name)?.definition.kind ?? '');
  return (
    node.kind !== 'literal' &&
    nodesIn(node, ['name', 'star', 'subquery']).length === 0 &&
    !nodesIn<CallExpression>(node, ['call']).some(isAggregate)
  );
}

/** The arguments that must be computed before analysis, as in `lag(a, 1 + 1)`. */
export const constantArgumentsIn = (tree: unknown, functions: FunctionCatalog): Expression[] =>
  nodesIn<CallExpression>(tree, ['call'])
    .flatMap(({ name, args }) => {
      const isConstantAt = functions.resolve(name)?.definition.isConstantAt;
      return isConstantAt ? args.filter((_, i) => isConstantAt(i)) : [];
    })
    .filter((node) => isComputedConstant(node, functions));
