import { BOOLEAN, isFloating, isPrimitive } from '../../../core/data/types.js';
import { at, partition } from '../../../core/lists.js';
import {
  call,
  conjunction,
  conjunctsOf,
  mapChildren,
  substitute,
  type Expr,
  type NewColumn,
} from '../../../spi/expr.js';
import { columnsBeyond, mapExpressions, subqueriesOf } from '../../../spi/plan-traversal.js';
import { outputOf } from '../../../spi/plan.js';
import { Precomputed } from '../../analyzer/precomputed.js';
import { filtered, idsOf, isMovable } from '../conditions.js';
import { correlationBeyondKeys, type Correlation } from '../correlation.js';
import { keyIn } from '../join-keys.js';
import { rewriteNodes, type Rule } from '../rule.js';

const ORDERINGS = ['<', '<=', '>', '>='];

/** Some row with the same keys is later than this one just when the latest is, so a search for one needs no others. */
export const compareWithExtreme = {
  name: 'compare-with-extreme',
  rewrite(root) {
    const newColumn = columnsBeyond(root);
    const restated = (expr: Expr) => {
      if (expr.kind !== 'subquery' || expr.form !== 'exists') return undefined;
      const correlation = correlationBeyondKeys(expr);
      const found = correlation && extremesOf(correlation, [...ORDERINGS, '<>'], newColumn);
      return found && { ...expr, plan: filtered(found.right, [found.on]) };
    };
    return rewriteNodes(root, (plan) => {
      if (subqueriesOf(plan).length > 0) return mapExpressions(plan, (expr) => substitute(expr, restated));
      if (plan.kind !== 'join' || (plan.type !== 'semi' && plan.type !== 'anti')) return undefined;
      // Such a join soon finds a row that differs, and stops.
      const found = extremesOf(plan, ORDERINGS, newColumn);
      return found && { ...plan, ...found };
    });
  },
} satisfies Rule;

const isPlain = ({ type }: Expr) => isPrimitive(type) && !isFloating(type);

/** Undefined unless the condition is equal keys and one comparison by one of the `operators`. */
function extremesOf(
  { right, on }: Correlation,
  operators: readonly string[],
  newColumn: NewColumn,
): Correlation | undefined {
  const inner = idsOf(outputOf(right));
  const [equalities, [test, ...others]] = partition(conjunctsOf(on), (each) => !!keyIn(each, inner));
  if (test?.kind !== 'call' || !operators.includes(test.name) || others.length > 0) return undefined;
  const compared = keyIn(test, inner, test.name)?.right;
  const sides = equalities.flatMap((each) => keyIn(each, inner) ?? []);
  if (!compared || !isPlain(compared) || !sides.every((key) => isPlain(key.right)) || !isMovable(on)) return undefined;

  const precomputed = new Precomputed(right, newColumn);
  const matches = sides.map((key) => call('=', [key.left, precomputed.column(key.right)], BOOLEAN));
  const keys = [...new Set(sides.map((key) => precomputed.column(key.right)))];
  const args = [precomputed.column(compared)];
  const mustBeGreater = test.name.startsWith('>') === (at(test.args, 0) === compared);
  const names = test.name === '<>' ? ['min', 'max'] : [mustBeGreater ? 'max' : 'min'];
  const calls = names.map((name) => ({ column: newColumn(name, compared.type), name, args, distinct: false }));
  const tests = calls.map(({ column }) => mapChildren(test, (side) => (side === compared ? column : side)));
  const either = tests.length > 1 ? [call('or', tests, BOOLEAN)] : tests;
  return {
    right: { kind: 'aggregate', input: precomputed.plan(), keys, calls },
    on: conjunction([...matches, ...either]),
  };
}
