import { randomUUID } from 'node:crypto';
import { MAX_TIMER_MS } from '../core/data/datetime.js';
import { HiveError } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import { changeSetting } from '../core/settings/changes.js';
import type { Settings } from '../core/settings/settings.js';
import type { Command, Services, StatementContext } from '../driver/command.js';
import { compile } from '../driver/compile.js';
import type { MetadataCall } from '../driver/metadata/calls.js';
import { baseContext } from '../driver/contexts.js';
import type { Parameter } from '../driver/statements/parameters.js';
import type { SessionState } from '../driver/session-state.js';
import type { Admission } from './admission.js';
import type { OperationRegister } from './operation-register.js';
import { isActive } from './operation-state.js';
import { Operation } from './operation.js';

export interface SessionHost {
  readonly services: Services;
  readonly admission: Admission;
  readonly logger: Logger;
  readonly register: OperationRegister;
  /** The session of each open operation, by the operation's id. */
  readonly owners: Map<string, Session>;
}

export interface ExecuteOptions {
  /** Whether to return while the statement runs. With `queries`, only if it has a result set. */
  readonly runAsync: boolean | 'queries';
  /** Settings for this statement only. */
  readonly overlay: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
  readonly parameters?: readonly Parameter[] | undefined;
}

export class Session {
  readonly id = randomUUID();
  readonly secret = randomUUID();
  readonly operations = new Map<string, Operation>();
  readonly openedAt = Date.now();
  lastUsedAt = this.openedAt;
  private readonly idleTimers = new Map<Operation, NodeJS.Timeout>();

  /** `protocolVersion` is the front end's; the session only keeps it. */
  constructor(
    readonly state: SessionState,
    readonly protocolVersion: number,
    private readonly host: SessionHost,
  ) {}

  get isBusy(): boolean {
    return [...this.operations.values()].some((operation) => isActive(operation.state));
  }

  execute(text: string, { runAsync, overlay, timeoutMs, parameters }: ExecuteOptions): Promise<Operation> {
    if (this.host.register.isDraining)
      throw new HiveError('The server is stopping, and runs no new statement', '08S01');
    const settings = Object.entries(overlay).reduce(
      (all, [key, value]) => changeSetting(all, key, value),
      this.state.settings,
    );
    const limits = [timeoutMs, settings.millis('hive.query.timeout.seconds')].filter((limit) => limit > 0);
    const operation = this.open(text, settings);
    this.host.register.add(operation);
    const build = (context: StatementContext) => compile({ text, parameters }, context);
    return this.start(operation, build, settings, runAsync, Math.min(...limits));
  }

  metadata(name: string, call: MetadataCall): Promise<Operation> {
    const { settings } = this.state;
    return this.start(
      this.open(name, settings),
      (context) => ({ ...call(context), immediate: true }),
      settings,
      false,
      0,
    );
  }

  /** Puts off the idle timeout of an operation that its client is using. */
  touch(operation: Operation): void {
    this.idleTimers.get(operation)?.refresh();
  }

  async closeOperation(operation: Operation): Promise<void> {
    this.operations.delete(operation.id);
    this.host.owners.delete(operation.id);
    clearTimeout(this.idleTimers.get(operation));
    this.idleTimers.delete(operation);
    await operation.close().finally(() => this.host.register.retire(operation));
  }

  /** Closes every operation and runs every cleanup, even if one fails. */
  async close(): Promise<void> {
    const { report } = this;
    await Promise.all([...this.operations.values()].map((operation) => this.closeOperation(operation).catch(report)));
    for (const cleanup of this.state.temporaryTables.cleanups.splice(0)) await cleanup().catch(report);
  }

  private readonly report = (error: unknown) => this.host.logger.error({ err: error }, 'Closing failed in part');

  private open(text: string, settings: Settings): Operation {
    const { user, database } = this.state;
    const tag = settings.text('hive.query.tag') || undefined;
    const operation = new Operation({ user, database, text, tag, sessionId: this.id }, this.host.logger);
    this.operations.set(operation.id, operation);
    this.host.owners.set(operation.id, this);
    return operation;
  }

  /** The time starts when the work ends, so a statement that runs long is never closed for it. */
  private async closeWhenIdle(operation: Operation, idleMs: number): Promise<void> {
    if (idleMs <= 0 || idleMs > MAX_TIMER_MS) return;
    await operation.settled();
    if (!this.operations.has(operation.id)) return;
    const close = () => {
      if (operation.isFetching) this.touch(operation);
      else this.closeOperation(operation).catch(this.report);
    };
    this.idleTimers.set(operation, setTimeout(close, idleMs).unref());
  }

  private async start(
    operation: Operation,
    build: (context: StatementContext) => Command | Promise<Command>,
    settings: Settings,
    runAsync: ExecuteOptions['runAsync'],
    timeoutMs: number,
  ): Promise<Operation> {
    const { services, admission, register } = this.host;
    const context = {
      ...baseContext(services, this.state, settings, operation.startedAt),
      cancelQuery: (idOrTag: string) => register.cancel(idOrTag, this.state.user, operation),
    };
    void this.closeWhenIdle(operation, settings.millis('hive.server2.idle.operation.timeout'));
    try {
      const isImmediate = await operation.start((controls) => build({ ...context, ...controls }), admission, timeoutMs);
      const mayRunOn = runAsync === 'queries' ? operation.columns !== undefined : runAsync;
      if (mayRunOn && !isImmediate) return operation;
      await operation.settled();
      if (operation.error) throw operation.error;
      return operation;
    } catch (error) {
      await this.closeOperation(operation);
      throw error;
    }
  }
}
