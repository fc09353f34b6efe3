import { findFunction } from '../../functions/registry.js';
import { nodesIn, type CallExpression, type Expression } from '../syntax/query.js';

/** The functions whose result type or plan depends on the value of an argument. */
const TAKE_CONSTANTS = new Set(
  `named_struct stack lag lead ntile round bround trunc sort_array_by histogram_numeric percentile_approx ngrams
   context_ngrams sha2 mask mask_first_n mask_last_n mask_show_first_n mask_show_last_n extract_union`.split(/\s+/),
);

function isComputedConstant(node: Expression): boolean {
  const isAggregate = ({ name }: CallExpression) =>
    ['aggregate', 'window', 'table'].includes(findFunction(name)?.kind ?? '');
  return (
    node.kind !== 'literal' &&
    nodesIn(node, ['name', 'star', 'subquery']).length === 0 &&
    !nodesIn<CallExpression>(node, ['call']).some(isAggregate)
  );
}

/** The arguments that must be computed before analysis, as in `lag(a, 1 + 1)`. */
export const constantArgumentsIn = (tree: unknown): Expression[] =>
  nodesIn<CallExpression>(tree, ['call'])
    .filter(({ name }) => TAKE_CONSTANTS.has(name))
    .flatMap(({ name, args }) =>
      args.filter((_, i) =>
        name === 'named_struct' ? i % 2 === 0 : name === 'stack' ? i === 0 : i > 0 || name === 'ntile',
      ),
    )
    .filter(isComputedConstant);
