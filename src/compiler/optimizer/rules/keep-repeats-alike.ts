// An engine computes an aggregation once if the plan has it twice, but each use's own filters and columns would make the
// copies differ. So they are set aside while other rules narrow the rest, and are then narrowed once for all their uses.
import { at, chunksOf } from '../../../core/lists.js';
import { mayFail } from '../../../functions/may-fail.js';
import { isVolatile } from '../../../functions/registry.js';
import { freeColumns, mapInputs, mapSubqueries, materializedIn, nodesOf } from '../../../spi/plan-traversal.js';
import { outputOf, projectAs, projectOnto, type Plan } from '../../../spi/plan.js';
import { repeatedWork } from '../../../spi/repeated-work.js';
import { filtered, idsOf } from '../conditions.js';
import { consumersIn, narrowedFor, type Consumer } from '../narrow-source.js';
import { rewriteNodes, type Rule } from '../rule.js';

/** Each use gets a copy of the conditions of all that it shares with. */
const MAX_SHARERS = 32;

/** Tells these sources from the analyzer's, which the driver evaluates. */
const setAside = new WeakSet<Plan>();

export const setRepeatsAside = {
  name: 'set-repeats-aside',
  rewrite(plan) {
    const sources = new Map<Plan, Plan>();
    for (const copies of repeatedWork(plan, isVolatile)) {
      const source = projectOnto(at(copies, 0), outputOf(at(copies, 0)));
      setAside.add(source);
      for (const copy of copies) sources.set(copy, source);
    }
    const visit = (node: Plan): Plan => {
      const source = sources.get(node);
      if (!source) return mapSubqueries(mapInputs(node, visit), visit);
      const columns = outputOf(source);
      return projectAs({ kind: 'materialize', source, columns }, outputOf(node));
    };
    return sources.size > 0 ? visit(plan) : undefined;
  },
} satisfies Rule;

/**
 * Whether one evaluation reads about what the uses would read apart: one of them needs all rows, or all of them select
 * by the same keys. A use of one day and a use of one shop would together read the whole table.
 */
function gainsFromSharing(source: Plan, consumers: readonly Consumer[]): boolean {
  const results = idsOf(nodesOf(source).flatMap((node) => ('calls' in node ? node.calls.map((c) => c.column) : [])));
  const selections = consumers.map(({ conditions }) =>
    conditions
      .map((condition) => [...idsOf(freeColumns(condition))])
      .filter((ids) => ids.length > 0 && !ids.some((id) => results.has(id))),
  );
  if (selections.some(({ length }) => length === 0)) return true;
  const keys = selections.map((selection) => [...new Set(selection.flat())].sort().join());
  return new Set(keys).size === 1 && selections.flat().every(({ length }) => length === 1);
}

/** One evaluation computes each use's columns for the other uses' rows too, which must not raise an error of its own. */
function isSafeToShare(source: Plan, consumers: readonly Consumer[]): boolean {
  const read = idsOf(consumers.flatMap(({ node }) => node.columns));
  const readsAll = ({ node, conditions }: Consumer) => conditions.length === 0 && node.columns.length === read.size;
  return consumers.some(readsAll) || !nodesOf(source).some(mayFail);
}

/** `narrowing` are the rules that ran since `setRepeatsAside`. */
export function putRepeatsBack(narrowing: readonly Rule[]): Rule {
  const rule: Rule = {
    name: 'put-repeats-back',
    async rewrite(plan, evaluate) {
      const narrowed = async (source: Plan) => {
        for (const each of [setRepeatsAside, ...narrowing, rule])
          source = (await each.rewrite(source, evaluate)) ?? source;
        return source;
      };
      const sources = new Set(materializedIn(plan).flatMap(({ source }) => (setAside.has(source) ? source : [])));
      const bodies = new Map<Plan, Plan>();
      const groups = [...sources].flatMap((source) =>
        [...chunksOf(consumersIn(plan, source), MAX_SHARERS)].map((consumers) => ({ source, consumers })),
      );
      for (const { source, consumers } of groups) {
        const isShared =
          consumers.length > 1 && gainsFromSharing(source, consumers) && isSafeToShare(source, consumers);
        const shared = isShared ? await narrowed(narrowedFor(source, consumers)) : undefined;
        for (const { node, conditions } of consumers)
          bodies.set(node, shared ?? (await narrowed(projectOnto(filtered(source, conditions), node.columns))));
      }
      return bodies.size > 0 ? rewriteNodes(plan, (node) => bodies.get(node)) : undefined;
    },
  };
  return rule;
}
