import { HiveError, messageOf } from '../core/errors.js';
import type { Logger } from '../core/logger.js';
import type { Settings } from '../core/settings/settings.js';
import type { Services } from '../driver/command.js';
import { SessionState } from '../driver/session-state.js';
import { Admission, defaultSlots } from './admission.js';
import { runStatement } from './local-session.js';
import { OperationRegister } from './operation-register.js';
import type { Operation } from './operation.js';
import { checkSessionLimits, type Opener } from './session-limits.js';
import { Session, type SessionHost } from './session.js';

export interface SessionRequest extends Opener {
  readonly database: string | undefined;
  /** Each as SET would take it. */
  readonly assignments: readonly (readonly [name: string, value: string])[];
  readonly protocolVersion: number;
  readonly strictDescribe: boolean;
}

/** What a client holds to name a session or an operation. */
export interface Handle {
  readonly id: string;
  readonly secret: string;
}

const MAX_IDLE_CHECK_MS = 60_000;

/** The open sessions. Handles are valid server-wide, since a client may use several connections. */
export class SessionManager {
  readonly register: OperationRegister;
  readonly settings: Settings;
  private readonly sessions = new Map<string, Session>();
  /** Of those being opened too. */
  private readonly openers = new Map<Session, Opener>();
  private readonly host: SessionHost;
  private readonly idleCheck: NodeJS.Timeout | undefined;

  constructor(
    services: Services,
    settings: Settings,
    logger: Logger,
    /** Each session starts with these. */
    private readonly initStatements: readonly string[] = [],
  ) {
    const warehouse = 'hive.metastore.warehouse.dir';
    // Scripts build locations from it.
    this.settings = settings.with(warehouse, settings.text(warehouse) || services.warehouse.replace(/^file:/, ''));
    this.register = new OperationRegister(settings);
    this.host = {
      register: this.register,
      services,
      logger,
      admission: new Admission(
        settings.number('hive.server2.async.exec.threads') || defaultSlots(),
        settings.number('hive.server2.async.exec.wait.queue.size'),
      ),
      owners: new Map(),
    };
    const idleMs = settings.millis('hive.server2.idle.session.timeout');
    if (idleMs > 0)
      this.idleCheck = setInterval(() => this.closeIdle(idleMs), Math.min(idleMs, MAX_IDLE_CHECK_MS)).unref();
  }

  get openSessions(): Session[] {
    return [...this.sessions.values()];
  }

  /** How many statements wait for their turn. */
  get queueLength(): number {
    return this.host.admission.queueLength;
  }

  async open(request: SessionRequest): Promise<Session> {
    const { user, address, database, assignments, protocolVersion, strictDescribe } = request;
    const state = new SessionState(user, this.settings, strictDescribe);
    const session = new Session(state, protocolVersion, this.host);
    try {
      checkSessionLimits(request, this.openers, this.settings);
      this.openers.set(session, { user, address });
      await this.initialize(session);
      for (const [name, value] of assignments) state.set(name, value);
      if (database) state.database = database.toLowerCase();
      if (!(await this.host.services.catalog.database(state.database)))
        throw new Error(`Database ${database} does not exist`);
    } catch (error) {
      await this.close(session);
      throw new HiveError(`Failed to open new session: ${messageOf(error)}`, '08S01');
    }
    this.sessions.set(session.id, session);
    this.host.logger.debug({ session: session.id, user }, 'Session opened');
    return session;
  }

  session({ id, secret }: Handle): Session | undefined {
    const session = this.sessions.get(id);
    if (session?.secret !== secret) return undefined;
    session.lastUsedAt = Date.now();
    return session;
  }

  operation({ id, secret }: Handle): { session: Session; operation: Operation } | undefined {
    const session = this.host.owners.get(id);
    const operation = session?.operations.get(id);
    if (!session || operation?.secret !== secret) return undefined;
    session.lastUsedAt = Date.now();
    session.touch(operation);
    return { session, operation };
  }

  /** Safe to repeat. */
  async close(session: Session): Promise<void> {
    this.openers.delete(session);
    if (this.sessions.delete(session.id)) this.host.logger.debug({ session: session.id }, 'Session closed');
    await session.close();
  }

  async closeAll(): Promise<void> {
    clearInterval(this.idleCheck);
    await Promise.all([...this.sessions.values()].map((session) => this.close(session)));
  }

  /** As in Hive, a statement that fails is logged, and keeps nobody out. */
  private async initialize(session: Session): Promise<void> {
    for (const [index, text] of this.initStatements.entries())
      await runStatement(session, text, 1).catch((error: unknown) =>
        this.host.logger.warn({}, `Statement ${index + 1} of the global init file failed: ${messageOf(error)}`),
      );
  }

  private closeIdle(idleMs: number): void {
    for (const session of this.sessions.values()) {
      if (!session.isBusy && Date.now() - session.lastUsedAt > idleMs) void this.close(session);
    }
  }
}
