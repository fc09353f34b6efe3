import { BOOLEAN } from '../../../core/data/types.js';
import { isSameList } from '../../../core/lists.js';
import { call, conjunction, conjunctsOf, type Expr } from '../../../spi/expr.js';
import { mapExpressions } from '../../../spi/plan-traversal.js';
import { expressionKey } from '../../analyzer/expression-key.js';
import { isMovable } from '../conditions.js';
import { argumentsOf } from '../join-keys.js';
import { rewriteNodes, type Rule } from '../rule.js';

/** Tools write `a <=> b` as `a = b OR (a IS NULL AND b IS NULL)`, by which no join can be hashed. */
export const matchNulls = {
  name: 'match-nulls',
  rewrite: (root) =>
    rewriteNodes(root, (plan) => {
      if (plan.kind !== 'join' && plan.kind !== 'filter') return undefined;
      return mapExpressions(plan, (condition) => {
        const before = conjunctsOf(condition);
        const after = before.flatMap(restated);
        return isSameList(before, after) ? condition : conjunction(after);
      });
    }),
} satisfies Rule;

function restated(condition: Expr): Expr[] {
  const alternatives = argumentsOf('or', condition);
  if (alternatives.length !== 2) return [condition];
  const sides = alternatives.flatMap((each) => argumentsOf('=', each));
  const tests = alternatives.flatMap((each) => argumentsOf('and', each));
  if (sides.length !== 2 || !isMovable(condition)) return [condition];
  const tested = new Set(tests.flatMap((test) => argumentsOf('isnull', test)).map(expressionKey));
  const isTested = (side: Expr) => tested.has(expressionKey(side));
  if (!sides.every((side) => isTested(side) || (side.kind === 'cast' && isTested(side.operand)))) return [condition];
  const match = call('<=>', sides, BOOLEAN);
  // A cast may make a NULL of its own, which the condition does not match.
  return sides.every(isTested) && tests.length === new Set(sides.map(expressionKey)).size
    ? [match]
    : [match, condition];
}
