// The active timeline: a file for each state that an instant has reached.
import { groupBy } from '../../../core/lists.js';
import { compareText } from '../../../core/data/values.js';

export type State = 'REQUESTED' | 'INFLIGHT' | 'COMPLETED';

export interface Instant {
  readonly time: string;
  readonly action: string;
  readonly state: State;
  /** From table version 8 on. */
  readonly completedAt?: string | undefined;
  /** The names of its files, by state. */
  readonly files: Readonly<Partial<Record<State, string>>>;
}

const STATES: readonly State[] = ['REQUESTED', 'INFLIGHT', 'COMPLETED'];
const WRITES = ['commit', 'deltacommit', 'replacecommit', 'clustering', 'compaction', 'logcompaction'];
const FILE_NAME = /^(\d{14,17})(?:_(\d{14,17}))?(?:\.(?!inflight$)([a-z]+))?(?:\.(requested|inflight))?$/;

export const isWrite = ({ action }: Instant): boolean => WRITES.includes(action);

export function markerName(time: string, action: string, state: 'requested' | 'inflight'): string {
  return action === 'commit' && state === 'inflight' ? `${time}.inflight` : `${time}.${action}.${state}`;
}

function instantsOf(names: readonly string[]): Instant[] {
  const files = names.flatMap((name) => {
    const [, time, completedAt, action = 'commit', pending] = FILE_NAME.exec(name) ?? [];
    const state = STATES.find((each) => each === pending?.toUpperCase()) ?? 'COMPLETED';
    return time === undefined || time === name ? [] : { name, time, completedAt, action, state };
  });
  files.sort((a, b) => compareText(a.time, b.time) || STATES.indexOf(a.state) - STATES.indexOf(b.state));
  // A savepoint has the time of the commit that it keeps.
  const groups = groupBy(files, ({ time, action }) => `${time} ${action === 'savepoint'}`);
  return [...groups.values()].flatMap((group) =>
    group.slice(-1).map(({ time, action, state, completedAt }) => ({
      ...{ time, action, state, completedAt },
      files: Object.fromEntries(group.map((file) => [file.state, file.name])),
    })),
  );
}

export class Timeline {
  /** Oldest first. */
  readonly instants: readonly Instant[];
  /** The completed writes. */
  readonly commits: readonly Instant[];
  readonly pending: readonly Instant[];
  readonly savepoints: readonly string[];
  private readonly writeTimes: ReadonlySet<string>;
  /** Writes before it have been archived. Archiving passes over savepoints, so they say nothing. */
  private readonly start: string;

  constructor(fileNames: readonly string[]) {
    this.instants = instantsOf(fileNames);
    const writes = this.instants.filter(isWrite);
    this.commits = writes.filter(({ state }) => state === 'COMPLETED');
    this.pending = this.instants.filter(({ state }) => state !== 'COMPLETED');
    this.savepoints = this.instants.filter(({ action }) => action === 'savepoint').map(({ time }) => time);
    this.writeTimes = new Set(writes.map(({ time }) => time));
    this.start = (writes.find(({ time }) => !this.savepoints.includes(time)) ?? writes[0])?.time ?? '';
  }

  /** Only completed writes are archived. */
  isArchived(time: string): boolean {
    return time < this.start && !this.writeTimes.has(time);
  }

  /**
   * A new instant must come after it. Completion times do not count: when Hudi upgrades a table, it makes them up in
   * its own zone whatever the timeline's is, and an instant that followed them would hide the next hours' upserts.
   */
  get lastTime(): string {
    return this.instants.at(-1)?.time ?? '';
  }

  /** A new completion time must come after it, since incremental readers go by those. */
  get lastCompletion(): string {
    return this.instants.reduce((last, { time, completedAt = time }) => (completedAt > last ? completedAt : last), '');
  }
}
