// Sends each plan to the engine that `hive.execution.engine` asks for.
import { rm } from 'node:fs/promises';
import type { BatchStream } from '../core/data/column-batch.js';
import type { Value } from '../core/data/values.js';
import { sumOf } from '../core/lists.js';
import type { Settings } from '../core/settings/settings.js';
import { supports } from '../fs/schemes.js';
import { SparkRefusal } from '../functions/spark/sql.js';
import type { EngineChoice, ExecutionContext, ExecutionEngine } from '../spi/engine.js';
import { materializedIn, scansOf } from '../spi/plan-traversal.js';
import type { Plan, StoredRows } from '../spi/plan.js';
import type { WriteTarget, WrittenFile } from '../spi/write.js';
import type { SparkEngine } from './spark/spark-engine.js';

const choice = (isCluster: boolean, reason: string): EngineChoice => ({
  isCluster,
  summary: `Engine: ${isCluster ? 'spark' : 'embedded'}, because ${reason}`,
});

const refused = ({ feature }: SparkRefusal) => choice(false, `Spark refuses this: ${feature}`);

const modeOf = (settings: Settings) => settings.text('hive.execution.engine').toLowerCase();

const splitsOf = (plan: Plan) => scansOf(plan).flatMap(({ planned }) => planned?.splits ?? []);

const firstStoredIn = (plan: Plan) => materializedIn(plan)[0]?.stored;

/** Undefined where the setting leaves nothing to choose. */
function preferred(plan: Plan, settings: Settings): EngineChoice | undefined {
  const mode = modeOf(settings);
  if (mode !== 'spark' && mode !== 'auto') return undefined;
  const stored = firstStoredIn(plan);
  if (stored) return choice(stored.isOnCluster, 'it has the materialized rows');
  const splits = splitsOf(plan);
  const files = splits.filter(({ layout }) => layout.format === 'hive' || layout.format === 'by-id');
  if (files.length === 0 && splits.length > 0) return choice(false, 'the rows are not in files');
  if (mode === 'spark') return choice(true, 'hive.execution.engine is spark');
  if (settings.text('skep.spark.remote') === '') return choice(false, 'skep.spark.remote is not set');
  const [bytes, threshold] = [sumOf(files, (file) => file.bytes), settings.number('skep.spark.auto.threshold.bytes')];
  const isLarge = bytes > threshold;
  return choice(
    isLarge,
    `${bytes} bytes are left after pruning, ${isLarge ? 'above' : 'within'} the threshold of ${threshold}`,
  );
}

export class ChoosingEngine implements ExecutionEngine {
  private spark: Promise<SparkEngine> | undefined;

  constructor(
    private readonly embedded: ExecutionEngine,
    private readonly loadSpark: () => Promise<SparkEngine>,
  ) {}

  async choose(plan: Plan, context: ExecutionContext): Promise<EngineChoice | undefined> {
    const chosen = preferred(plan, context.settings);
    try {
      if (chosen?.isCluster) await (await this.cluster()).check(plan, context);
      return chosen;
    } catch (error) {
      if (error instanceof SparkRefusal && modeOf(context.settings) === 'auto') return refused(error);
      throw error;
    }
  }

  query(plan: Plan, context: ExecutionContext): Promise<BatchStream> {
    return this.run(plan, context, (engine) => engine.query(plan, context));
  }

  /** Folding constants and selecting partitions read no files, and are not worth a trip to the cluster. */
  values(plan: Plan, context: ExecutionContext): Promise<Value[][]> {
    if (splitsOf(plan).length === 0 && !firstStoredIn(plan)) return this.embedded.values(plan, context);
    return this.run(plan, context, (engine) => engine.values(plan, context));
  }

  write(plan: Plan, target: WriteTarget, context: ExecutionContext): Promise<WrittenFile[]> {
    const discard = () => rm(target.directory, { recursive: true, force: true, maxRetries: 3 });
    return this.run(plan, context, (engine) => engine.write(plan, target, context), discard);
  }

  /** The driver has settled `auto` by then. */
  async store(plan: Plan, context: ExecutionContext): Promise<StoredRows> {
    return (modeOf(context.settings) === 'spark' ? await this.cluster() : this.embedded).store(plan, context);
  }

  async forgetFiles(locations: readonly string[]): Promise<void> {
    await this.embedded.forgetFiles?.(locations);
  }

  forgetChangedFiles(): void {
    this.embedded.forgetChangedFiles?.();
  }

  async memoryInUse(): Promise<number> {
    return (await this.embedded.memoryInUse?.()) ?? 0;
  }

  async leaveMemory(bytes: number): Promise<void> {
    await this.embedded.leaveMemory?.(bytes);
  }

  async close(): Promise<void> {
    await Promise.all([
      this.embedded.close(),
      this.spark?.then(
        (spark) => spark.close(),
        () => undefined,
      ),
    ]);
  }

  private cluster(): Promise<SparkEngine> {
    return (this.spark ??= this.loadSpark());
  }

  /** With `auto`, the embedded engine takes over what Spark refuses, unless its files would have to be fetched first. */
  private async run<T>(
    plan: Plan,
    context: ExecutionContext,
    work: (engine: ExecutionEngine) => Promise<T>,
    discard?: () => Promise<void>,
  ): Promise<T> {
    const chosen = preferred(plan, context.settings);
    if (chosen) context.log?.('INFO', chosen.summary);
    if (!chosen?.isCluster) return work(this.embedded);
    try {
      return await work(await this.cluster());
    } catch (error) {
      const mayFallBack =
        modeOf(context.settings) === 'auto' &&
        !firstStoredIn(plan) &&
        splitsOf(plan).every(({ path }) => supports(path, 'direct-access'));
      if (!(error instanceof SparkRefusal && mayFallBack)) throw error;
      context.log?.('INFO', refused(error).summary);
      await discard?.();
      return work(this.embedded);
    }
  }
}
