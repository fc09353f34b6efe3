import type { Intent } from '../../../catalog/intent-log.js';
import { executionError, messageOf } from '../../../core/errors.js';
import { KeyedLock } from '../../../core/runtime/keyed-lock.js';
import type { Contents } from '../../../fs/file-system.js';
import { comparablePath, joinPath } from '../../../fs/location.js';
import { supports } from '../../../fs/schemes.js';
import { ConflictError, type PlanRunner } from '../../../spi/row-changes.js';
import { groupKey } from '../format/file-names.js';
import { timeAfter } from '../format/instant-times.js';
import { markerName, type Instant } from '../format/timeline.js';
import { recordIntent, type HudiIntent } from '../intents.js';
import { TableReader } from '../scan/reader.js';
import { readTimeline, type HudiTable } from '../table.js';
import { startHeartbeat } from './heartbeats.js';
import { checkPendingInstants, hasOtherWrite, type ChangeKind } from './other-engines.js';
import { rollBack, rollBackAbandoned } from './rollback.js';
import { Scratch } from './scratch.js';
import { checkWritable } from './writability.js';

const writers = new KeyedLock();

/** Take it before the table's lock in the catalog. Entries that share a location share it. */
export const withWriterLock = <T>(location: string, work: () => Promise<T>): Promise<T> =>
  writers.run(comparablePath(location), work);

/** One instant, by the table's only writer. */
export class Transaction {
  readonly table: HudiTable;
  readonly scratch: Scratch;
  private state: 'new' | 'pending' | 'in-doubt' | 'completed' | 'rolled-back' = 'new';
  private inflight = '';

  private constructor(
    readonly time: string,
    /** Of the latest commit. */
    readonly reader: TableReader,
    readonly runner: PlanRunner,
    private readonly plans: readonly Instant[],
    private readonly intent: Intent<HudiIntent>,
  ) {
    this.table = reader.table;
    this.scratch = new Scratch(this.table);
  }

  /** `seen` may be of an earlier commit. What `work` starts and does not complete is rolled back. */
  static run<T>(
    seen: TableReader,
    runner: PlanRunner,
    work: (transaction: Transaction) => Promise<T>,
    change: ChangeKind = 'files',
  ): Promise<T> {
    checkWritable(seen.table);
    const warn = (line: string) => runner.log('WARN', line);
    // Whatever is left is found by the next write, and must not hide how this one ended.
    const tidy = (step: Promise<void>) =>
      step.catch((error: unknown) => warn(`Tidying up failed: ${messageOf(error)}`));
    return withWriterLock(seen.table.root, async () => {
      const intent = recordIntent('write', seen.table.entry, seen.table.context);
      const heartbeat = await startHeartbeat(seen.table, change, runner.signal).catch((error: unknown) => {
        intent.remove();
        throw error;
      });
      let transaction: Transaction | undefined;
      try {
        checkWritable(heartbeat.table);
        await rollBackAbandoned(heartbeat, warn);
        const plans = await checkPendingInstants(heartbeat);
        transaction = new Transaction(
          heartbeat.time,
          new TableReader(heartbeat.table, seen.owner, seen.readRows),
          runner,
          plans,
          intent,
        );
        return await work(transaction);
      } finally {
        if (transaction?.state === 'pending') await tidy(transaction.rollBack());
        if (transaction) await tidy(transaction.scratch.close());
        if (transaction?.state === 'pending' || transaction?.state === 'in-doubt') heartbeat.abandon();
        else await tidy(heartbeat.stop()).then(() => intent.remove());
      }
    });
  }

  /** The file groups that another engine is about to cluster, with the times of its plans. They must not change. */
  async reservedGroups(): Promise<Map<string, string>> {
    const reserved = new Map<string, string>();
    for (const plan of this.plans) {
      for (const group of ((await this.table.clusteringPlan(plan)) ?? []).flat())
        reserved.set(groupKey(group), plan.time);
    }
    return reserved;
  }

  /** Call before the first change to the table's files. */
  async start(action: string, requested: Contents = '', inflight: Contents = ''): Promise<void> {
    this.inflight = markerName(this.time, action, 'inflight');
    this.state = 'pending';
    await this.createInTimeline(markerName(this.time, action, 'requested'), requested);
    await this.createInTimeline(this.inflight, inflight);
  }

  /** The commit point. */
  async complete(action: string, contents: Contents): Promise<void> {
    const { root, config, files, name, entry } = this.table;
    const timeline = await readTimeline(root, config, files);
    const isStillPending = timeline.pending.some((instant) => instant.files.INFLIGHT === this.inflight);
    if (!isStillPending || hasOtherWrite(this.table.timeline, timeline, this.time))
      throw new ConflictError(executionError(`Another engine wrote to ${name} at the same time. Nothing was changed.`));
    this.runner.beginCommit();
    const completedAt = config.hasNewTimeline ? `_${timeAfter(timeline.lastCompletion, config.isTimelineInUtc)}` : '';
    const completed = `${this.time}${completedAt}.${action}`;
    const mayLandLate = !supports(root, 'offline');
    if (mayLandLate) {
      const { location, id: tableId } = entry;
      this.intent.recordDurably({ kind: 'commit', location, tableId, time: this.time, sentMillis: Date.now() });
    }
    await this.createInTimeline(completed, contents).catch(async (error: unknown) => {
      // A table that is still being made has no readers, and goes with its statement.
      if (entry.unfinished) throw error;
      // Readers may have seen it, so it stays. A client that took this for a rollback would write its rows twice.
      const isThere = await files.stat(joinPath(root, config.timelineDirectory, completed)).catch(() => undefined);
      if (!isThere && mayLandLate) {
        this.state = 'in-doubt';
        const advice = 'Its files are kept. Look at the table before you run the statement again.';
        throw executionError(
          `S3 did not say whether the ${action} ${this.time} of ${name} landed. ${advice} ${messageOf(error)}`,
        );
      }
      if (!isThere) throw error;
      throw executionError(`The ${action} ${this.time} of ${name} is committed, but not flushed: ${messageOf(error)}`);
    });
    this.state = 'completed';
  }

  private async rollBack(): Promise<void> {
    await rollBack(this.table, this.time);
    this.state = 'rolled-back';
  }

  private createInTimeline(name: string, contents: Contents): Promise<void> {
    const { files, root, config } = this.table;
    return files.create(joinPath(root, config.timelineDirectory, name), contents);
  }
}
