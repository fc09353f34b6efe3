import { explainPlan } from '../../compiler/explain.js';
import { at, mapConcurrently } from '../../core/lists.js';
import { transformUp } from '../../spi/plan-traversal.js';
import type { Plan } from '../../spi/plan.js';
import type { StatementContext } from '../command.js';
import { narrowedSources, storeSources } from './materializing.js';
import { engineChoice, optimized, withPrepared } from './planning.js';

/** The optimized plans, with the sources that they share optimized too. */
async function withOptimizedSources(plans: readonly Plan[], context: StatementContext): Promise<Plan[]> {
  const sources = new Map<Plan, Plan>();
  const show = async (plan: Plan) =>
    transformUp(await optimized(plan, context), (node) =>
      node.kind === 'materialize' ? { ...node, source: sources.get(node.source) ?? node.source } : node,
    );
  for (const [source, plan] of await narrowedSources(plans, context)) sources.set(source, await show(plan));
  return Promise.all(plans.map(show));
}

function analyzed(plan: Plan, start: number, context: StatementContext): Promise<string[]> {
  return withPrepared(plan, context, async (ready) => {
    const stream = await context.engine.query(ready, context);
    let rows = 0;
    try {
      for (let batch; (batch = await stream.next());) rows += batch.rowCount;
    } finally {
      await stream.close();
    }
    const millis = Math.round(performance.now() - start);
    return [...explainPlan(ready), `Result: ${rows} row${rows === 1 ? '' : 's'} in ${millis} ms`];
  });
}

/** The time of the first plan includes that of the sources. */
async function analyzedEach(plans: readonly Plan[], context: StatementContext): Promise<string[][]> {
  let start = performance.now();
  const sources = await storeSources(plans, context);
  try {
    const lines: string[][] = [];
    for (const plan of plans) {
      lines.push(await analyzed(sources.attachTo(plan), start, context));
      start = performance.now();
    }
    return lines;
  } finally {
    sources.release();
  }
}

/** The lines for each of a statement's plans. */
export async function explainEach(
  plans: readonly Plan[],
  analyze: boolean,
  context: StatementContext,
): Promise<string[][]> {
  const choices = await mapConcurrently(plans, (plan) => engineChoice(plan, context), 1);
  const lines = analyze
    ? await analyzedEach(plans, context)
    : (await withOptimizedSources(plans, context)).map(explainPlan);
  return choices.map((choice, i) => [...(choice ? [choice.summary] : []), ...at(lines, i)]);
}

export const explain = async (plan: Plan, analyze: boolean, context: StatementContext): Promise<string[]> =>
  (await explainEach([plan], analyze, context)).flat();
