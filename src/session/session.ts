import { randomUUID } from 'node:crypto';
import type { Logger } from '../core/logger.js';
import type { Settings } from '../core/settings.js';
import type { Command, Services, StatementContext } from '../driver/command.js';
import { compile } from '../driver/compile.js';
import type { MetadataCall } from '../driver/metadata.js';
import { changeSetting, type SessionState } from '../driver/session-state.js';
import type { Admission } from './admission.js';
import { isActive } from './operation-state.js';
import { Operation } from './operation.js';

export interface SessionHost {
  readonly services: Services;
  readonly admission: Admission;
  readonly logger: Logger;
  /** The session of each open operation, by the operation's id. */
  readonly owners: Map<string, Session>;
}

export interface ExecuteOptions {
  readonly runAsync: boolean;
  /** Settings for this statement only. */
  readonly overlay: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
}

export class Session {
  readonly id = randomUUID();
  readonly secret = randomUUID();
  readonly operations = new Map<string, Operation>();
  lastUsedAt = Date.now();

  /** `protocolVersion` is the front end's; the session only keeps it. */
  constructor(
    readonly state: SessionState,
    readonly protocolVersion: number,
    private readonly host: SessionHost,
  ) {}

  get isBusy(): boolean {
    return [...this.operations.values()].some((operation) => isActive(operation.state));
  }

  execute(text: string, { runAsync, overlay, timeoutMs }: ExecuteOptions): Promise<Operation> {
    const settings = Object.entries(overlay).reduce(
      (all, [key, value]) => changeSetting(all, key, value),
      this.state.settings,
    );
    const limits = [timeoutMs, settings.millis('hive.query.timeout.seconds')].filter((limit) => limit > 0);
    return this.start(text, (context) => compile(text, context), settings, runAsync, Math.min(...limits));
  }

  metadata(name: string, call: MetadataCall): Promise<Operation> {
    return this.start(name, (context) => ({ ...call(context), immediate: true }), this.state.settings, false, 0);
  }

  async closeOperation(operation: Operation): Promise<void> {
    this.operations.delete(operation.id);
    this.host.owners.delete(operation.id);
    await operation.close();
  }

  /** Closes every operation and runs every cleanup, even if one fails. */
  async close(): Promise<void> {
    const report = (error: unknown) => this.host.logger.error({ err: error }, 'Closing a session failed in part');
    await Promise.all([...this.operations.values()].map((operation) => this.closeOperation(operation).catch(report)));
    for (const cleanup of this.state.cleanups.splice(0)) await cleanup().catch(report);
  }

  private async start(
    description: string,
    build: (context: StatementContext) => Command | Promise<Command>,
    settings: Settings,
    runAsync: boolean,
    timeoutMs: number,
  ): Promise<Operation> {
    const { services, admission, logger, owners } = this.host;
    const operation = new Operation(description, logger);
    const { database, user } = this.state;
    const readablePath = (location: string) => services.guard.readable(location);
    const context = {
      ...services,
      session: this.state,
      settings,
      database,
      user,
      startedAt: operation.startedAt,
      readablePath,
    };
    this.operations.set(operation.id, operation);
    owners.set(operation.id, this);
    try {
      const isImmediate = await operation.start((controls) => build({ ...context, ...controls }), admission, timeoutMs);
      if (runAsync && !isImmediate) return operation;
      await operation.settled();
      if (operation.error) throw operation.error;
      return operation;
    } catch (error) {
      await this.closeOperation(operation);
      throw error;
    }
  }
}
