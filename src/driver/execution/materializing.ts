// Evaluates the sources of `materialize` nodes, each once, before the plans that read them.
import { narrowSource } from '../../compiler/optimizer/narrow-source.js';
import { sourcesOf, transformUp } from '../../spi/plan-traversal.js';
import type { Plan, StoredRows } from '../../spi/plan.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { withSharedDelimitedMaps } from './delimited-maps.js';
import { engineChoice, optimized, withPrepared } from './planning.js';

export interface StoredSources {
  /** One of the plans, with its nodes pointing at their rows. */
  readonly attachTo: (plan: Plan) => Plan;
  /** Call once the engine has stopped reading. Safe to repeat. */
  readonly release: () => void;
}

/** Rows stay with the engine that made them, so that must be one that can run all of the plans. */
async function onOneEngine(plans: readonly Plan[], context: StatementContext): Promise<StatementContext> {
  for (const plan of plans) if (!(await engineChoice(plan, context))?.isCluster) return onThisMachine(context);
  return { ...context, settings: context.settings.with('hive.execution.engine', 'spark') };
}

/** Each source with only the columns and rows that are read of it, in the order to evaluate them. */
export async function narrowedSources(plans: readonly Plan[], context: StatementContext): Promise<Map<Plan, Plan>> {
  const sources = [...sourcesOf(plans)];
  const consumers = sources.length > 0 ? await Promise.all(plans.map((plan) => optimized(plan, context))) : [];
  const narrowed: [Plan, Plan][] = [];
  for (const source of sources.reverse()) {
    const plan = withSharedDelimitedMaps(narrowSource(source, consumers), consumers);
    consumers.push(await optimized(plan, context));
    narrowed.unshift([source, plan]);
  }
  return new Map(narrowed);
}

export function releaseAll(stored: Map<Plan, StoredRows>, sources = [...stored.keys()]): void {
  for (const source of sources) {
    // What cannot be released now goes when the server next starts.
    stored
      .get(source)
      ?.release()
      .catch(() => undefined);
    stored.delete(source);
  }
}

export async function storeSources(plans: readonly Plan[], context: StatementContext): Promise<StoredSources> {
  const sources = await narrowedSources(plans, context);
  if (sources.size === 0) return { attachTo: (plan) => plan, release: () => undefined };
  const stored = new Map<Plan, StoredRows>();
  const attachTo = (plan: Plan) =>
    transformUp(plan, (node) =>
      node.kind === 'materialize' ? { ...node, stored: node.stored ?? stored.get(node.source) } : node,
    );
  const release = () => releaseAll(stored);
  try {
    const pinned = await onOneEngine(plans, context);
    for (const [source, plan] of sources) {
      context.activity.insertStep('Materialize');
      stored.set(source, await withPrepared(attachTo(plan), pinned, (ready) => context.engine.store(ready, pinned)));
    }
  } catch (error) {
    release();
    throw error;
  }
  return { attachTo, release };
}
