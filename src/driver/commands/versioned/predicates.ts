import { foldConstants } from '../../../compiler/optimizer/rules/fold-constants.js';
import { toPredicate, type Translation } from '../../../compiler/optimizer/to-predicate.js';
import { ALWAYS } from '../../../core/filters/predicate.js';
import { outputOf, type Plan } from '../../../spi/plan.js';
import { evaluate } from '../../analysis/analysis.js';
import type { StatementContext } from '../../command.js';

/** The condition of a filter over a scan, as a handler understands it. */
export async function predicateOf(filtered: Plan, context: StatementContext, maxSize = Infinity): Promise<Translation> {
  const plan = (await foldConstants.rewrite(filtered, (constants) => evaluate(constants, context))) ?? filtered;
  if (plan.kind !== 'filter') return { predicate: ALWAYS, exact: false };
  return toPredicate(plan.condition, new Set(outputOf(plan).map(({ id }) => id)), maxSize);
}
