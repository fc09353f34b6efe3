// Evaluates the sources of `materialize` nodes, each once, before the plans that read them.
import { narrowSource } from '../../compiler/optimizer/narrow-source.js';
import { mayFail } from '../../functions/may-fail.js';
import { materializedIn, nodesOf, sourcesOf, transformUp } from '../../spi/plan-traversal.js';
import type { Plan, StoredRows } from '../../spi/plan.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { ownSourceOf, withSharedDelimitedMaps } from './delimited-maps.js';
import { engineChoice, optimized, withPrepared } from './planning.js';

const MAX_COPIED_NODES = 5000;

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
  const unshared = new Set<Plan>();
  const attachTo = (plan: Plan): Plan =>
    transformUp(plan, (node) => {
      if (node.kind !== 'materialize' || node.stored) return node;
      return unshared.has(node.source) ? attachTo(ownSourceOf(node)) : { ...node, stored: stored.get(node.source) };
    });
  // One evaluation computes each consumer's columns for the others' rows too, so the failure may be no consumer's.
  const canUnshare = (source: Plan) => {
    const uses = [...plans, ...sources.keys()].flatMap(materializedIn).filter((node) => node.source === source);
    const nodes = nodesOf(attachTo(source));
    return uses.every((use) => use.isOptional) && nodes.some(mayFail) && uses.length * nodes.length <= MAX_COPIED_NODES;
  };
  const release = () => releaseAll(stored);
  try {
    const pinned = await onOneEngine(plans, context);
    for (const [source, plan] of sources) {
      context.activity.insertStep('Materialize');
      try {
        stored.set(source, await withPrepared(attachTo(plan), pinned, (ready) => context.engine.store(ready, pinned)));
      } catch (error) {
        if (context.signal.aborted || !canUnshare(source)) throw error;
        unshared.add(source);
      }
    }
  } catch (error) {
    release();
    throw error;
  }
  return { attachTo, release };
}
