import { explainPlan } from '../../compiler/explain.js';
import type { Plan } from '../../spi/plan.js';
import type { StatementContext } from '../command.js';
import { optimized, withPrepared, withSplits } from './planning.js';

/** Which engine would run a plan and why, where there is a choice. That depends on the files left after pruning. */
async function engineLines(analyzed: Plan, context: StatementContext): Promise<string[]> {
  if (!/^(spark|auto)$/i.test(context.settings.text('hive.execution.engine'))) return [];
  const { plan, release } = await withSplits(analyzed, context);
  try {
    const choice = await context.engine.choose?.(plan, context);
    return choice ? [choice.summary] : [];
  } finally {
    release();
  }
}

export async function explain(analyzed: Plan, analyze: boolean, context: StatementContext): Promise<string[]> {
  const engine = await engineLines(analyzed, context);
  if (!analyze) return [...engine, ...explainPlan(await optimized(analyzed, context))];
  const start = performance.now();
  return withPrepared(analyzed, context, async (plan) => {
    const stream = await context.engine.query(plan, context);
    let rows = 0;
    try {
      for (let batch; (batch = await stream.next());) rows += batch.rowCount;
    } finally {
      await stream.close();
    }
    return [
      ...engine,
      ...explainPlan(plan),
      `Result: ${rows} row${rows === 1 ? '' : 's'} in ${Math.round(performance.now() - start)} ms`,
    ];
  });
}
