// Hudi's sign that a write is alive: a file for its instant, which is touched now and then. Skep also takes it as a
// lock. A writer makes its own and then looks for others, so of two that start together at least one sees the other.
import { setTimeout as sleep } from 'node:timers/promises';
import { executionError } from '../../../core/errors.js';
import { isTaken, unlessMissing } from '../../../fs/file-system.js';
import { joinPath } from '../../../fs/location.js';
import { timeAfter } from '../format/instant-times.js';
import { META_DIRECTORY } from '../format/table-config.js';
import { whenSent } from '../intents.js';
import type { HudiTable } from '../table.js';
import { timeToFollow, type ChangeKind } from './other-engines.js';

const HEARTBEATS = `${META_DIRECTORY}/.heartbeat`;
const BEAT_MILLIS = 20_000;
/** Hudi's default: two missed beats, a minute apart. */
const EXPIRY_MILLIS = 120_000;
const MAX_WAIT_MILLIS = 150_000;

export interface Heartbeat {
  readonly time: string;
  /** The table as it is, with no other writer at work. */
  readonly table: HudiTable;
  /** The instants of Skep servers that stopped in the middle of a write. */
  readonly abandoned: readonly string[];
  /** Those of other engines whose heartbeats have expired. Hudi lets no such write complete. */
  readonly expired: readonly string[];
  stop(): Promise<void>;
  /** Stops, and leaves the file as a crash would. It marks the instant as one that Skep may roll back. */
  abandon(): void;
}

export const heartbeatFile = ({ root }: HudiTable, time: string): string => joinPath(root, HEARTBEATS, time);

/** S3 may act on a request after its sender has died or given up, so that write counts as alive for as long as another's would. */
function mayYetComplete({ entry, context, commits }: HudiTable, time: string): boolean {
  const isRecent = Date.now() - (whenSent(time, entry, context) ?? 0) < EXPIRY_MILLIS;
  return isRecent && commits.every((commit) => commit.time !== time);
}

/** Java's files are empty. Skep's hold the table's id in the catalog, by which a server knows its own after a crash. */
async function otherWriters(table: HudiTable, own: string) {
  const files = await table.files.walk(joinPath(table.root, HEARTBEATS));
  const others = files.filter(({ name }) => name !== own && /^\d+$/.test(name));
  return Promise.all(
    others.map(async ({ name: time, bytes, modifiedMillis }) => {
      const owner = String(await unlessMissing(table.files.read(heartbeatFile(table, time)), ''));
      const isOwn = owner === table.entry.id;
      const isAlive = isOwn ? mayYetComplete(table, time) : Date.now() - modifiedMillis < EXPIRY_MILLIS;
      return { time, isAlive, isSkep: bytes > 0, isOwn };
    }),
  );
}

/** The instants that this server began and did not see to their end. Throws while the end of one is open. */
export async function ownHeartbeats(table: HudiTable): Promise<string[]> {
  const own = (await otherWriters(table, '')).filter(({ isOwn }) => isOwn);
  if (own.some(({ isAlive }) => isAlive)) throw executionError(`A commit to ${table.name} may yet complete`);
  return own.map(({ time }) => time);
}

async function tryToStart(seen: HudiTable, change: ChangeKind): Promise<Heartbeat | undefined> {
  const { files, entry } = seen;
  const time = timeAfter(timeToFollow(seen, change), seen.config.isTimelineInUtc);
  const file = heartbeatFile(seen, time);
  try {
    await files.create(file, entry.id);
  } catch (error) {
    if (!isTaken(error)) throw error;
    // On a timeline that is ahead of the clock, a crashed write that left no instant had this same time.
    if ((await otherWriters(seen, '')).some((other) => other.time === time && !other.isAlive))
      await files.remove([file]);
    return undefined;
  }
  let beating = Promise.resolve();
  const beat = () => void (beating = files.replace(file, entry.id).catch(() => undefined));
  const timer = setInterval(beat, BEAT_MILLIS).unref();
  const abandon = () => clearInterval(timer);
  const stop = async () => {
    abandon();
    await beating;
    await files.remove([file]);
  };
  let started: Heartbeat | undefined;
  try {
    const others = await otherWriters(seen, time);
    if (others.some(({ isAlive }) => isAlive)) return undefined;
    const table = await seen.reopen();
    const abandoned = others.filter(({ isSkep }) => isSkep).map((other) => other.time);
    const expired = others.filter(({ isSkep }) => !isSkep).map((other) => other.time);
    return (started =
      time > timeToFollow(table, change) ? { time, table, abandoned, expired, stop, abandon } : undefined);
  } finally {
    if (!started) await stop();
  }
}

/** Waits for the writers of other processes. Those of this one have taken turns already. */
export async function startHeartbeat(table: HudiTable, change: ChangeKind, signal: AbortSignal): Promise<Heartbeat> {
  const deadline = Date.now() + MAX_WAIT_MILLIS;
  for (let attempt = 1; Date.now() < deadline; attempt++) {
    signal.throwIfAborted();
    const heartbeat = await tryToStart(await table.reopen(), change);
    if (heartbeat) return heartbeat;
    await sleep(Math.random() * Math.min(attempt * 50, 1000));
  }
  throw executionError(`Another process is still writing to ${table.name}, going by its file in ${HEARTBEATS}`);
}
