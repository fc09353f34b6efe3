// From an analyzed plan to one that an engine can run.
import { scanSummary } from '../../compiler/explain.js';
import { weightOf } from '../../compiler/limits.js';
import { countFromMetadata } from '../../compiler/optimizer/rules/count-from-metadata.js';
import { optimize } from '../../compiler/optimizer/optimize.js';
import { sumOf } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import type { EngineChoice } from '../../spi/engine.js';
import { scansOf, transformUp, withSourcesInline } from '../../spi/plan-traversal.js';
import type { Plan, Scan } from '../../spi/plan.js';
import { scanLimits } from '../../spi/scan-limits.js';
import type { ScanLookup, ScanPlan } from '../../spi/scan.js';
import { evaluate } from '../analysis/analysis.js';
import { onThisMachine, type StatementContext } from '../command.js';
import { dynamicPruning } from './dynamic-pruning.js';
import { earlyStops } from './early-stop.js';
import { withLocalFiles } from './local-files.js';
import { storeSources } from './materializing.js';
import { partitionSelector } from './partition-selector.js';
import { lastStage } from './staging.js';

/** Of the conditions that a handler gets to look up, on the main thread. It allows a list of 20,000 keys. */
const MAX_LOOKUP_WEIGHT = 1100;

export interface ReadyPlan {
  readonly plan: Plan;
  /** Call once the engine has stopped reading. Safe to repeat. */
  readonly release: () => void;
}

export const optimized = (plan: Plan, context: StatementContext) =>
  optimize(plan, (constants) => evaluate(constants, context), context.signal);

function sampleOf(whole: ScanPlan, { unit, amount }: NonNullable<Scan['sample']>): ScanPlan {
  const wanted = unit === 'bytes' ? amount : (sumOf(whole.splits, (split) => split.bytes) * amount) / 100;
  let bytes = 0;
  const splits = whole.splits.filter((split) => bytes < wanted && (bytes += split.bytes) >= 0);
  return { ...whole, splits, exactRows: undefined, kept: { files: splits.length, rows: undefined, bytes } };
}

/** Lookups are small, so they run on this machine whichever engine has the query. */
function lookupFor({ conditions = [] }: Scan, context: StatementContext): ScanLookup {
  const local = onThisMachine(context);
  const values = (plan: Plan) => {
    context.activity.insertStep('Index lookup');
    return withPrepared(plan, local, (ready) => context.engine.values(ready, local));
  };
  let left = MAX_LOOKUP_WEIGHT;
  const small = conditions.filter((each) => weightOf(each) <= left && (left -= weightOf(each)) >= 0);
  return { ...context.planBuilder(), conditions: small, values };
}

/** Optimizes a plan and gives each scan its splits. */
export async function withSplits(analyzed: Plan, context: StatementContext): Promise<ReadyPlan> {
  const logical = await optimized(analyzed, context);
  const pacer = new Pacer(context.signal);
  const planned = new Map<Scan, ScanPlan>();
  const release = () => {
    for (const scan of planned.values()) scan.release?.();
    planned.clear();
  };
  const [limits, stops] = [scanLimits(logical), earlyStops(logical, context)];
  const lookups: (() => void)[] = [];
  const pruned = dynamicPruning(logical, lookups, context);
  try {
    for (const scan of scansOf(logical)) {
      const { table, columns, predicate, isFetched } = scan;
      if (planned.has(scan)) continue;
      if (pacer.isOverdue()) await pacer.pause();
      const names = columns.flatMap(({ column, virtual }) => (virtual ? [] : [column.name]));
      const selectPartitions = pruned(scan, partitionSelector(scan, context));
      // A sample picks among the files, so it must see the same ones with an index as without.
      const lookup = scan.sample ? undefined : lookupFor(scan, context);
      const request = { columns: names, predicate, isFetched, selectPartitions, lookup, limit: limits.get(scan) };
      const whole = await table.planScan({ ...request, isEnough: stops.get(scan), signal: context.signal });
      planned.set(scan, scan.sample ? sampleOf(whole, scan.sample) : whole);
    }
  } catch (error) {
    release();
    throw error;
  } finally {
    for (const releaseLookup of lookups) releaseLookup();
  }
  const plan = transformUp(logical, (node) => (node.kind === 'scan' ? { ...node, planned: planned.get(node) } : node));
  return { plan: countFromMetadata.rewrite(plan) ?? plan, release };
}

/** Which engine would run a plan and why, where there is a choice. That depends on the files left after pruning. */
export async function engineChoice(analyzed: Plan, context: StatementContext): Promise<EngineChoice | undefined> {
  if (!/^(spark|auto)$/i.test(context.settings.text('hive.execution.engine'))) return undefined;
  const { plan, release } = await withSplits(withSourcesInline(analyzed), context);
  try {
    return await context.engine.choose?.(plan, context);
  } finally {
    release();
  }
}

/** Makes a plan ready for the engine. */
export async function prepare(analyzed: Plan, context: StatementContext): Promise<ReadyPlan> {
  const sources = await storeSources([analyzed], context);
  const releases = [sources.release];
  const release = () => releases.forEach((each) => each());
  try {
    const ready = await withSplits(sources.attachTo(analyzed), context);
    const pacer = new Pacer(context.signal);
    for (const scan of scansOf(ready.plan)) context.log('INFO', scanSummary(scan) ?? '');
    const local = await withLocalFiles(ready, context);
    releases.unshift(local.release);
    releases.unshift(context.activity.beginStep(local.plan));
    if (pacer.isOverdue()) await pacer.pause();
    const last = await lastStage(local.plan, context);
    releases.push(last.release);
    if (pacer.isOverdue()) await pacer.pause();
    return { plan: last.plan, release };
  } catch (error) {
    release();
    throw error;
  }
}

export async function withPrepared<T>(
  analyzed: Plan,
  context: StatementContext,
  work: (plan: Plan) => Promise<T>,
): Promise<T> {
  const { plan, release } = await prepare(analyzed, context);
  try {
    return await work(plan);
  } finally {
    release();
  }
}
