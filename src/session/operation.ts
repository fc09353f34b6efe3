import { randomUUID } from 'node:crypto';
import { MAX_TIMER_MS } from '../core/data/datetime.js';
import { HiveError, toHiveError } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import { sumOf } from '../core/lists.js';
import { redactText, secretsIn } from '../core/settings/redaction.js';
import { shortened } from '../core/shortened.js';
import type { Field } from '../core/data/types.js';
import { Activity, type Step } from '../driver/execution/activity.js';
import type { Command, StatementContext } from '../driver/command.js';
import { MAX_SHARED_LENGTH } from '../driver/compile.js';
import type { Admission } from './admission.js';
import { OperationLog } from './operation-log.js';
import { canBecome, isActive, type OperationState } from './operation-state.js';
import { ResultCursor, type Fetched } from './result-cursor.js';

export type OperationControls = Pick<StatementContext, 'signal' | 'log' | 'beginCommit' | 'activity' | 'watchProgress'>;

export interface OperationOrigin {
  readonly user: string;
  readonly sessionId: string;
  readonly database: string;
  /** The statement, or the name of a metadata call. */
  readonly text: string;
  readonly tag: string | undefined;
}

/** An operation as it stands, in plain data of a bounded size and with no secrets. Times are milliseconds since 1970. */
export interface OperationSummary extends OperationOrigin {
  readonly queryId: string;
  /** Closing keeps the state before it, or cancels what still runs. */
  readonly state: Exclude<OperationState, 'closed'>;
  readonly startedAt: number;
  readonly compiledAt: number | undefined;
  /** When it left the queue. */
  readonly runningAt: number | undefined;
  /** For a query, when its first rows were ready. */
  readonly completedAt: number | undefined;
  readonly error: string | undefined;
  /** Fetched so far; undefined with no result set. */
  readonly rowsReturned: number | undefined;
  readonly modifiedRows: number;
  /** From 0 to 1. */
  readonly progress: number;
  readonly steps: readonly Step[];
  readonly isCancellable: boolean;
}

const MAX_SHOWN_LENGTH = 10_000;

// One for all, since making an error costs more than the rest of closing.
const CLOSED = new HiveError('The operation was closed', 'HY008');

/** In Hive's form: a name, the time in UTC and a UUID. */
const queryIdAt = (time: number) =>
  `skep_${new Date(time).toISOString().replace(/\D/g, '').slice(0, 14)}_${randomUUID()}`;

/** One statement or metadata call, from compiling to closing. */
export class Operation {
  readonly id = randomUUID();
  readonly secret = randomUUID();
  readonly log = new OperationLog();
  readonly startedAt = Date.now();
  readonly queryId = queryIdAt(this.startedAt);
  readonly origin: OperationOrigin;
  completedAt: number | undefined;
  columns: readonly Field[] | undefined;
  modifiedRows = 0;
  error: HiveError | undefined;

  private currentState: OperationState = 'compiling';
  private outcome: OperationSummary['state'] = 'compiling';
  private compiledAt: number | undefined;
  private runningAt: number | undefined;
  private rowsReturned = 0;
  private readonly redact: (text: string) => string;
  private readonly activity: Activity;
  private readonly abort = new AbortController();
  private readonly watchers = new Set<() => void>();
  private cursor: ResultCursor | undefined;
  private timeout: NodeJS.Timeout | undefined;
  private isCommitting = false;
  private fetches = 0;
  private work: Promise<void> = Promise.resolve();

  constructor(
    origin: OperationOrigin,
    private readonly logger: Logger,
  ) {
    // A longer statement gets a thread of its own, which keeps the later secrets out of what it reports.
    const start = origin.text.slice(0, MAX_SHARED_LENGTH);
    const secrets = secretsIn(start);
    this.redact = (text) => redactText(text, secrets);
    this.activity = new Activity(this.redact);
    const text = secrets.length > 0 ? this.redact(start) : start;
    this.origin = { ...origin, text: shortened(text, MAX_SHOWN_LENGTH) };
  }

  get state(): OperationState {
    return this.currentState;
  }

  get isFetching(): boolean {
    return this.fetches > 0;
  }

  get isCancellable(): boolean {
    return !this.isCommitting && (isActive(this.state) || (this.state === 'finished' && !!this.cursor?.isStreaming));
  }

  summary(): OperationSummary {
    const { queryId, startedAt, compiledAt, runningAt, completedAt, modifiedRows, isCancellable, outcome } = this;
    const { steps, progress } = this.activity.report();
    return {
      ...this.origin,
      ...{ queryId, startedAt, compiledAt, runningAt, completedAt, modifiedRows, isCancellable },
      state: outcome,
      error:
        this.error && outcome !== 'finished' ? shortened(this.redact(this.error.message), MAX_SHOWN_LENGTH) : undefined,
      rowsReturned: this.columns && this.rowsReturned,
      progress: outcome === 'finished' ? 1 : progress,
      steps,
    };
  }

  /** Resolves once the statement is compiled and under way, with whether the client must wait for its end. */
  async start(
    compile: (controls: OperationControls) => Command | Promise<Command>,
    admission: Admission,
    timeoutMs: number,
  ): Promise<boolean> {
    const { signal } = this.abort;
    const { activity } = this;
    if (timeoutMs > 0 && timeoutMs <= MAX_TIMER_MS) {
      const error = new HiveError(`Query timed out after ${timeoutMs / 1000} seconds`, 'HYT00');
      this.timeout = setTimeout(() => this.stop('timed-out', error), timeoutMs);
    }
    try {
      const beginCommit = () => {
        signal.throwIfAborted();
        this.isCommitting = true;
      };
      const log: OperationControls['log'] = (level, message) => this.log.add(level, this.redact(message));
      const command = await compile({ signal, beginCommit, log, activity, watchProgress: activity.watchProgress });
      signal.throwIfAborted();
      this.columns = command.columns;
      this.compiledAt = Date.now();
      this.become('queued');
      const running = command.immediate
        ? this.run(command)
        : admission.run(signal, () => this.run(command), command.isLight);
      this.work = running.catch((error: unknown) => void this.fail(error));
      return command.immediate ?? false;
    } catch (error) {
      throw this.fail(error);
    }
  }

  /** Resolves the moment the work ends, or after `limitMs`. */
  async settled(limitMs = Infinity): Promise<void> {
    if (!isActive(this.state)) return;
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.watchers.delete(wake);
        resolve();
      };
      const timer = limitMs <= MAX_TIMER_MS ? setTimeout(wake, limitMs) : undefined;
      this.watchers.add(wake);
    });
  }

  async fetch(maxRows: number, fromStart: boolean): Promise<Fetched> {
    if (this.error) throw this.error;
    if (this.state !== 'finished')
      throw new HiveError(`Expected states: [FINISHED], but found ${isActive(this.state) ? 'RUNNING' : 'CLOSED'}`);
    this.fetches++;
    try {
      const fetched = (await this.cursor?.fetch(maxRows, fromStart)) ?? { slices: [], offset: 0, hasMore: false };
      const reached = fetched.offset + sumOf(fetched.slices, ({ start, end }) => end - start);
      this.rowsReturned = Math.max(this.rowsReturned, reached);
      return fetched;
    } catch (error) {
      throw this.fail(error);
    } finally {
      this.fetches--;
    }
  }

  cancel(reason = 'Query was cancelled'): void {
    if (this.isCancellable) this.stop('canceled', new HiveError(reason, '01000'));
  }

  /** Safe to repeat. Resolves once the engine has let go of the statement. */
  async close(): Promise<void> {
    if (this.isCommitting) await this.work;
    this.stop('closed', CLOSED);
    await this.work;
    await this.cursor?.close();
  }

  private async run(command: Command): Promise<void> {
    this.runningAt = Date.now();
    this.become('running');
    this.log.add('INFO', `Executing command(queryId=${this.queryId}): ${shortened(this.origin.text, 1000)}`);
    const { rows, modifiedRows = 0 } = await command.run().finally(() => (this.isCommitting = false));
    this.modifiedRows = modifiedRows;
    this.cursor = rows && new ResultCursor(rows);
    // The query is finished, for a client, when its first rows are ready.
    await this.cursor?.current();
    this.abort.signal.throwIfAborted();
    const seconds = (Date.now() - this.startedAt) / 1000;
    this.log.add('INFO', `Completed executing command(queryId=${this.queryId}); Time taken: ${seconds} seconds`);
    this.become('finished');
    void this.cursor?.readAhead();
  }

  private fail(cause: unknown): HiveError {
    const error = this.error ?? toHiveError(cause);
    if (error !== cause && !this.error)
      this.logger.error({ err: cause, operation: this.queryId }, 'Unexpected failure');
    this.stop('failed', error);
    return error;
  }

  private stop(state: OperationState, error: HiveError): void {
    if (this.isCommitting) return;
    if (canBecome(this.state, state)) {
      this.error ??= error;
      if (state !== 'closed') this.log.add('ERROR', error.message);
      if (state !== 'closed' || isActive(this.state)) this.activity.stop();
      this.become(state);
      this.abort.abort(error);
    }
    this.cursor?.close().catch((cause: unknown) => this.logger.error({ err: cause }, 'Closing a result failed'));
  }

  /** The one door for state changes. */
  private become(state: OperationState): void {
    if (!canBecome(this.state, state))
      throw new Error(`Illegal operation state transition from ${this.state} to ${state}`);
    const wasActive = isActive(this.state);
    this.currentState = state;
    if (state !== 'closed') this.outcome = state;
    else if (wasActive) this.outcome = 'canceled';
    if (!wasActive || isActive(state)) return;
    this.completedAt = Date.now();
    clearTimeout(this.timeout);
    const fields = {
      operation: this.queryId,
      state,
      ms: this.completedAt - this.startedAt,
      error: this.error?.message,
    };
    this.logger.info(fields, shortened(this.origin.text, 200));
    for (const wake of this.watchers) wake();
  }
}
