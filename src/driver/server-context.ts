import type { Logger } from '../core/logger.js';
import { DEFAULT_DATABASE } from '../core/names.js';
import { redactText } from '../core/settings/redaction.js';
import type { Settings } from '../core/settings/settings.js';
import { onThisMachine, type Services, type StatementContext } from './command.js';
import { Activity } from './execution/activity.js';
import { SessionState } from './session-state.js';

/** The context of work that the server does for itself, outside any session. Its plans run on this machine. */
export function serverContext(services: Services, settings: Settings, logger: Logger): StatementContext {
  const user = 'skep';
  return onThisMachine({
    ...services,
    catalog: services.catalog.for({ name: user, isReadOnly: false }),
    session: new SessionState(user, settings),
    settings,
    database: DEFAULT_DATABASE,
    user,
    startedAt: Date.now(),
    readablePath: (location) => services.guard.readableLocal(location),
    signal: new AbortController().signal,
    activity: new Activity(redactText),
    log: (level, message) => (level === 'WARN' ? logger.warn({}, message) : undefined),
    beginCommit: () => undefined,
    cancelQuery: () => 0,
  });
}
