import { randomUUID } from 'node:crypto';
import { HiveError, toHiveError } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import type { Field } from '../core/types.js';
import type { Command, StatementContext } from '../driver/command.js';
import type { Admission } from './admission.js';
import { OperationLog } from './operation-log.js';
import { canBecome, isActive, type OperationState } from './operation-state.js';
import { ResultCursor, type Fetched } from './result-cursor.js';

export type OperationControls = Pick<StatementContext, 'signal' | 'log' | 'beginCommit'>;

const MAX_TIMER_MS = 2 ** 31 - 1;

/** One statement or metadata call, from compiling to closing. */
export class Operation {
  readonly id = randomUUID();
  readonly secret = randomUUID();
  readonly log = new OperationLog();
  readonly startedAt = Date.now();
  completedAt: number | undefined;
  columns: readonly Field[] | undefined;
  modifiedRows = 0;
  error: HiveError | undefined;

  private currentState: OperationState = 'compiling';
  private readonly abort = new AbortController();
  private readonly watchers = new Set<() => void>();
  private cursor: ResultCursor | undefined;
  private timeout: NodeJS.Timeout | undefined;
  private isCommitting = false;
  private work: Promise<void> = Promise.resolve();

  constructor(
    readonly description: string,
    private readonly logger: Logger,
  ) {}

  get state(): OperationState {
    return this.currentState;
  }

  /** Resolves once the statement is compiled and under way, with whether the client must wait for its end. */
  async start(
    compile: (controls: OperationControls) => Command | Promise<Command>,
    admission: Admission,
    timeoutMs: number,
  ): Promise<boolean> {
    const { signal } = this.abort;
    if (timeoutMs > 0 && timeoutMs <= MAX_TIMER_MS) {
      const error = new HiveError(`Query timed out after ${timeoutMs / 1000} seconds`, 'HYT00');
      this.timeout = setTimeout(() => this.stop('timed-out', error), timeoutMs);
    }
    try {
      const beginCommit = () => {
        signal.throwIfAborted();
        this.isCommitting = true;
      };
      const command = await compile({ signal, beginCommit, log: (level, message) => this.log.add(level, message) });
      signal.throwIfAborted();
      this.columns = command.columns;
      this.become('queued');
      const running = command.immediate ? this.run(command) : admission.run(signal, () => this.run(command));
      this.work = running.catch((error: unknown) => void this.fail(error));
      return command.immediate ?? false;
    } catch (error) {
      throw this.fail(error);
    }
  }

  /** Resolves the moment the work ends, or after `limitMs`. */
  async settled(limitMs = MAX_TIMER_MS): Promise<void> {
    if (!isActive(this.state)) return;
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.watchers.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(limitMs, MAX_TIMER_MS));
      this.watchers.add(wake);
    });
  }

  async fetch(maxRows: number, fromStart: boolean): Promise<Fetched> {
    if (this.error) throw this.error;
    if (this.state !== 'finished')
      throw new HiveError(`Expected states: [FINISHED], but found ${isActive(this.state) ? 'RUNNING' : 'CLOSED'}`);
    try {
      return (await this.cursor?.fetch(maxRows, fromStart)) ?? { slices: [], offset: 0, hasMore: false };
    } catch (error) {
      throw this.fail(error);
    }
  }

  cancel(): void {
    if (isActive(this.state) || this.cursor) this.stop('canceled', new HiveError('Query was cancelled', '01000'));
  }

  /** Safe to repeat. Resolves once the engine has let go of the statement. */
  async close(): Promise<void> {
    if (this.isCommitting) await this.work;
    this.stop('closed', new HiveError('The operation was closed', 'HY008'));
    await this.work;
    await this.cursor?.close();
  }

  private async run(command: Command): Promise<void> {
    this.become('running');
    this.log.add('INFO', `Executing command(queryId=${this.id}): ${this.description.slice(0, 1000)}`);
    const { rows, modifiedRows = 0 } = await command.run().finally(() => (this.isCommitting = false));
    this.modifiedRows = modifiedRows;
    this.cursor = rows && new ResultCursor(rows);
    // The query is finished, for a client, when its first rows are ready.
    await this.cursor?.current();
    this.abort.signal.throwIfAborted();
    const seconds = (Date.now() - this.startedAt) / 1000;
    this.log.add('INFO', `Completed executing command(queryId=${this.id}); Time taken: ${seconds} seconds`);
    this.become('finished');
  }

  private fail(cause: unknown): HiveError {
    const error = this.error ?? toHiveError(cause);
    if (error !== cause && !this.error) this.logger.error({ err: cause, operation: this.id }, 'Unexpected failure');
    this.stop('failed', error);
    return error;
  }

  private stop(state: OperationState, error: HiveError): void {
    if (this.isCommitting) return;
    if (canBecome(this.state, state)) {
      this.error ??= error;
      if (state !== 'closed') this.log.add('ERROR', error.message);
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
    if (!wasActive || isActive(state)) return;
    this.completedAt = Date.now();
    clearTimeout(this.timeout);
    const fields = { operation: this.id, state, ms: this.completedAt - this.startedAt, error: this.error?.message };
    this.logger.info(fields, this.description.slice(0, 200));
    for (const wake of this.watchers) wake();
  }
}
