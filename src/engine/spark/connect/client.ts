// A client of Spark Connect: sessions with pinned settings, and executions that stream and can be interrupted.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageWriter } from '../../../formats/protobuf.js';
import type { ExecutionContext } from '../../../spi/engine.js';
import { Channel } from './channel.js';
import { isSessionLost, sparkError, statusOf } from './errors.js';
import {
  errorIdOf,
  optionOf,
  Requests,
  rootCauseOf,
  serverIdOf,
  type PlanResponse,
  type SessionIds,
} from './messages.js';
import { Operation } from './operation.js';
import type { Remote } from './remote.js';

export type SessionConfig = Readonly<Record<string, string>>;

export interface Execution {
  readonly config: SessionConfig;
  readonly context: ExecutionContext;
  /** For messages: what users know each file as. */
  readonly locations: ReadonlyMap<string, string>;
  readonly notes: readonly string[];
}

const MAX_SESSIONS = 32;
const GOODBYE_MILLIS = 2000;

/** Rejects with the signal's reason as soon as it aborts. */
function abortable<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export class SparkClient {
  private readonly channel: Channel;
  /** By their settings. A session holds nothing else, so statements share it. */
  private readonly sessions = new Map<string, Promise<SessionIds>>();

  constructor(
    private readonly remote: Remote,
    timeoutMillis: number,
  ) {
    this.channel = new Channel(remote, timeoutMillis);
  }

  /** The responses to a plan. Spark's job ends when the signal aborts or the caller stops reading. */
  async *execute(plan: MessageWriter, { config, context, locations, notes }: Execution): AsyncGenerator<PlanResponse> {
    for (const note of new Set(notes)) context.log?.('INFO', note);
    const { signal } = context;
    const key = JSON.stringify(config);
    let progress: number | undefined;
    context.watchProgress?.(() => progress);
    for (let mayRetry = true; ; mayRetry = false) {
      signal.throwIfAborted();
      const session = this.sessions.get(key) ?? this.beginSession(key, config);
      try {
        const operation = new Operation(this.channel, await abortable(session, signal), plan);
        for await (const response of operation.responses(signal)) {
          mayRetry = false;
          // Spark plans stages as it goes, so the share of known tasks may fall.
          if (response.progress !== undefined) progress = Math.max(progress ?? 0, response.progress);
          yield response;
        }
        return;
      } catch (error) {
        signal.throwIfAborted();
        if (this.forgetIfLost(error, key, session) && mayRetry) continue;
        const cause = await this.causeOf(error, session).catch(() => undefined);
        throw sparkError(error, cause, this.remote.address, locations);
      }
    }
  }

  /** A setting as a session with this configuration has it. */
  async setting(name: string, config: SessionConfig, signal: AbortSignal): Promise<string | undefined> {
    const key = JSON.stringify(config);
    for (let mayRetry = true; ; mayRetry = false) {
      signal.throwIfAborted();
      const session = this.sessions.get(key) ?? this.beginSession(key, config);
      try {
        const asked = session.then((ids) => this.channel.call('Config', Requests.GetOption(ids, name)));
        return optionOf(await abortable(asked, signal));
      } catch (error) {
        signal.throwIfAborted();
        if (!(this.forgetIfLost(error, key, session) && mayRetry))
          throw sparkError(error, undefined, this.remote.address, new Map());
      }
    }
  }

  /** Releasing a session also ends its jobs. */
  async close(): Promise<void> {
    const release = async (session: Promise<SessionIds>) =>
      this.channel.call('ReleaseSession', Requests.ReleaseSession(await session));
    const released = Promise.allSettled([...this.sessions.values()].map(release));
    await Promise.race([released, sleep(GOODBYE_MILLIS, undefined, { ref: false })]);
    this.channel.close();
  }

  private forgetIfLost(error: unknown, key: string, session: Promise<SessionIds>): boolean {
    if (isSessionLost(error) && this.sessions.get(key) === session) this.sessions.delete(key);
    return isSessionLost(error);
  }

  /** An error's own message may say no more than that a file could not be read. */
  private async causeOf(error: unknown, session: Promise<SessionIds>): Promise<string | undefined> {
    const id = errorIdOf(statusOf(error));
    return (
      id && rootCauseOf(await this.channel.call('FetchErrorDetails', Requests.FetchErrorDetails(await session, id)))
    );
  }

  private beginSession(key: string, config: SessionConfig): Promise<SessionIds> {
    const ids = { id: randomUUID(), user: this.remote.user };
    const session = this.channel.call('Config', Requests.Config(ids, config)).then(
      (response) => ({ ...ids, serverId: serverIdOf(response) }),
      (error: unknown) => {
        this.sessions.delete(key);
        throw error;
      },
    );
    // A forgotten one may still have a statement, so it is left for Spark to close when idle.
    const [oldest = key] = this.sessions.keys();
    if (this.sessions.size >= MAX_SESSIONS) this.sessions.delete(oldest);
    this.sessions.set(key, session);
    return session;
  }
}
