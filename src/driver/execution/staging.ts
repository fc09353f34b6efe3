// Reshapes what the embedded engine would be slow at. It cannot be interrupted while it plans, so it gets a very large
// plan a little at a time.
import { compareWithExtreme } from '../../compiler/optimizer/rules/compare-with-extreme.js';
import { cutIntoStages } from '../../compiler/optimizer/rules/cut-into-stages.js';
import { hashAlternatives } from '../../compiler/optimizer/rules/hash-alternatives.js';
import { joinLongLists } from '../../compiler/optimizer/rules/join-long-lists.js';
import { joinOnExists } from '../../compiler/optimizer/rules/join-on-exists.js';
import { matchNulls } from '../../compiler/optimizer/rules/match-nulls.js';
import { spreadSubqueries } from '../../compiler/optimizer/rules/spread-subqueries.js';
import { groupBy } from '../../core/lists.js';
import { materializedIn, sourcesOf, transformUp } from '../../spi/plan-traversal.js';
import type { Plan, StoredRows } from '../../spi/plan.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { releaseAll } from './materializing.js';
import type { ReadyPlan } from './planning.js';

const RULES = [
  matchNulls,
  joinOnExists,
  compareWithExtreme,
  hashAlternatives,
  joinLongLists,
  spreadSubqueries,
  cutIntoStages,
];

const inputsToStore = (stage: Plan) => materializedIn(stage).flatMap(({ source, stored }) => (stored ? [] : source));

/** The last stage of a plan whose scans are ready, once the others have run. */
export async function lastStage(plan: Plan, context: StatementContext): Promise<ReadyPlan> {
  const staged = RULES.reduce((each, rule) => rule.rewrite(each) ?? each, plan);
  if (staged === plan || (await context.engine.choose?.(plan, context))?.isCluster)
    return { plan, release: () => undefined };

  const readers = groupBy([staged, ...sourcesOf([staged])].flatMap(inputsToStore), (source) => source);
  const stored = new Map<Plan, StoredRows>();
  const withInputsStored = async (stage: Plan): Promise<Plan> => {
    for (const source of inputsToStore(stage)) if (!stored.has(source)) await store(source);
    return transformUp(stage, (node) =>
      node.kind === 'materialize' && !node.stored ? { ...node, stored: stored.get(node.source) } : node,
    );
  };
  const store = async (source: Plan) => {
    const stage = cutIntoStages.rewrite(source) ?? source;
    stored.set(source, await context.engine.store(await withInputsStored(stage), onThisMachine(context)));
    // What only this stage read is no longer needed.
    releaseAll(
      stored,
      inputsToStore(stage).filter((input) => (readers.get(input)?.length ?? 1) === 1),
    );
  };
  const release = () => releaseAll(stored);
  try {
    return { plan: await withInputsStored(staged), release };
  } catch (error) {
    release();
    throw error;
  }
}
