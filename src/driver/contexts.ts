import { columnFactory } from '../compiler/analyzer/analysis.js';
import { Workload } from '../compiler/workload.js';
import type { Logger } from '../core/logger.js';
import { redactText } from '../core/settings/redaction.js';
import type { Settings } from '../core/settings/settings.js';
import { callSite } from '../functions/resolve.js';
import { onThisMachine, type PlanBuilder, type Services, type StatementContext } from './command.js';
import { Activity } from './execution/activity.js';
import { SessionState } from './session-state.js';

/** What follows in the same way for every statement from who runs it, and where. */
export function baseContext(services: Services, session: SessionState, settings: Settings, startedAt: number) {
  const { user, database, isReadOnly } = session;
  const readablePath = (location: string) => services.guard.readableLocal(location);
  const environment = { settings, database, user, startedAt, readablePath };
  const planBuilder = (lastColumnId?: number): PlanBuilder => {
    const { call, cast } = callSite('storage handler', environment);
    return { call, cast, newColumn: columnFactory(lastColumnId) };
  };
  const catalog = services.catalog.for({ name: user, isReadOnly });
  return { ...services, ...environment, catalog, session, planBuilder, workload: new Workload() };
}

/** The context of work that the server does for itself, outside any session. Its plans run on this machine. */
export function serverContext(services: Services, settings: Settings, logger: Logger): StatementContext {
  const user = 'skep';
  return onThisMachine({
    ...baseContext(services, new SessionState(user, settings), settings, Date.now()),
    catalog: services.catalog.for({ name: user, isReadOnly: false }),
    signal: new AbortController().signal,
    activity: new Activity(redactText),
    log: (level, message) => (level === 'WARN' ? logger.warn({}, message) : undefined),
    beginCommit: () => undefined,
    cancelQuery: () => 0,
  });
}
