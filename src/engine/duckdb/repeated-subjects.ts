// `CASE f(x) WHEN …` and `f(x) = 1 OR f(x) = 2 OR …` have `f(x)` in each condition, and DuckDB would evaluate each copy.
import { isDeepStrictEqual } from 'node:util';
import { isVolatile } from '../../functions/registry.js';
import type { Operand } from '../../functions/sql.js';
import { childrenOf, type Expr } from '../../spi/expr.js';
import { fitsInLambda, invoked, type LowerStep } from './long-chains.js';

const MIN_COPIES = 4;
// Each one inside another adds a level of lambdas.
const MAX_LEVELS = 8;
const TESTS = new Set(['=', '<>', '<', '<=', '>', '>=', 'between', 'in', 'like', 'rlike', 'isnull']);

const subjectOf = (expr: Expr | undefined) =>
  expr?.kind === 'call' && TESTS.has(expr.name) ? expr.args[0] : undefined;

/** Undefined unless the first condition, which is always evaluated, computes what several others do too. */
export function lowerRepeatedSubject(
  expr: Expr,
  lower: (expr: Expr) => Operand,
  lowerStep: LowerStep,
): Operand | undefined {
  if (expr.kind !== 'call' || (expr.name !== 'when' && expr.name !== 'or')) return undefined;
  const subject = subjectOf(expr.args[0]);
  if (subject?.kind !== 'call' && subject?.kind !== 'cast') return undefined;
  const tests = new Set(expr.args.filter((each) => isDeepStrictEqual(subjectOf(each), subject)));
  if (
    tests.size < MIN_COPIES ||
    isVolatile(subject) ||
    !childrenOf(expr).every((each) => fitsInLambda(each, MAX_LEVELS))
  )
    return undefined;
  return invoked(lower(subject), (value) => {
    const lowerTest = (test: Expr) =>
      lowerStep(test, (operand) => (operand === subjectOf(test) ? value : lower(operand)));
    return lowerStep(expr, (argument) => (tests.has(argument) ? lowerTest(argument) : lower(argument)));
  });
}
