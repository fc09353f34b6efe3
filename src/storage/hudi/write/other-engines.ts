// What the instants of other engines mean for a write. By default Hudi's writers take no lock and have no heartbeat.
import { executionError } from '../../../core/errors.js';
import { instantTime } from '../format/instant-times.js';
import { isWrite, type Instant, type Timeline } from '../format/timeline.js';
import type { HudiTable } from '../table.js';
import type { Heartbeat } from './heartbeats.js';

export type ChangeKind = 'files' | 'schema';

const changesRows = (instant: Instant) => isWrite(instant) || instant.action === 'restore';

/**
 * The time that a new instant must come after. Spark's ALTER TABLE goes by its own zone even in a timeline in UTC, and
 * files that followed it would hide the next hours' upserts. So only a new schema follows an instant without files there.
 */
export function timeToFollow({ config, timeline, commits }: HudiTable, change: ChangeKind): string {
  if (!config.isTimelineInUtc || change === 'schema') return timeline.lastTime;
  const now = instantTime(Date.now(), 'UTC');
  const hasLaterFiles = commits.some(
    ({ time, written, replaced = [] }) => time > now && written.length + replaced.length > 0,
  );
  return (hasLaterFiles ? undefined : timeline.instants.findLast(({ time }) => time <= now)?.time) ?? timeline.lastTime;
}

/**
 * Returns the clustering plans that wait to be run, and throws for a write that no commit may follow. If that write is
 * alive, a later commit would hide its files. If it is dead, Hudi would refuse to roll it back and so to write again,
 * unless it had a heartbeat. And Hudi takes all files before the first commit for committed ones.
 */
export async function checkPendingInstants({ table, abandoned, expired }: Heartbeat): Promise<Instant[]> {
  const plans: Instant[] = [];
  for (const instant of table.timeline.pending.filter(changesRows)) {
    const { time, action } = instant;
    if (abandoned.includes(time)) continue;
    if (await table.clusteringPlan(instant)) plans.push(instant);
    else if (!(expired.includes(time) && table.commits.some((commit) => commit.time < time))) {
      throw executionError(
        `Another engine has not finished its ${action} ${time} of ${table.name}. Nothing was changed. Run the statement again when that write has ended. If it has failed, that engine's next write rolls it back.`,
      );
    }
  }
  return plans;
}

/** Whether a write other than the one at `own` has begun or completed between two readings of a timeline. */
export function hasOtherWrite(before: Timeline, after: Timeline, own: string): boolean {
  const stageOf = ({ time, state }: Instant) => `${time} ${state === 'COMPLETED'}`;
  const known = new Set(before.instants.map(stageOf));
  return after.instants.some((instant) => changesRows(instant) && instant.time !== own && !known.has(stageOf(instant)));
}
