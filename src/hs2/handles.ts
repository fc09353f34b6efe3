import { HiveError } from '../core/errors.js';
import type { Operation } from '../session/operation.js';
import type { Handle, SessionManager } from '../session/session-manager.js';
import type { Session } from '../session/session.js';
import wire from './generated/TCLIService_types.js';

/** What a call knows besides its request. */
export interface Caller {
  readonly sessions: SessionManager;
  /** The user who logged in. Only with authentication off can there be none. */
  readonly user: string | undefined;
  readonly address?: string | undefined;
  /** The user that the URL asks to act as. */
  readonly doAs?: string | undefined;
  /** The sessions that were opened on this connection and are still open. */
  readonly opened: Set<Session>;
}

const uuidBytes = (uuid: string) => Buffer.from(uuid.replaceAll('-', ''), 'hex');

function uuidText(bytes: Buffer): string {
  const hex = bytes.toString('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-${hex.slice(12, 16)}-${hex.slice(16, 20)}-${hex.slice(20)}`;
}

export const identifierOf = ({ id, secret }: Handle): wire.THandleIdentifier => ({
  guid: uuidBytes(id),
  secret: uuidBytes(secret),
});

const handleOf = ({ guid, secret }: wire.THandleIdentifier): Handle => ({
  id: uuidText(guid),
  secret: uuidText(secret),
});

export const operationHandle = (
  operation: Handle & Pick<Operation, 'columns'>,
  operationType: wire.TOperationType,
): wire.TOperationHandle =>
  new wire.TOperationHandle({
    operationId: identifierOf(operation),
    operationType,
    hasResultSet: operation.columns !== undefined,
  });

const openers = new WeakMap<Session, string | undefined>();

/** From here on the session's handles are unknown to anyone who logged in under another name. */
export function bindSession(session: Session, { user, opened }: Caller): void {
  openers.set(session, user);
  opened.add(session);
}

const belongsTo = (session: Session, { user }: Caller) => openers.has(session) && openers.get(session) === user;

interface OnSession {
  readonly sessionHandle: wire.TSessionHandle;
}

interface OnOperation {
  readonly operationHandle: wire.TOperationHandle;
}

interface FoundOperation {
  readonly session: Session;
  readonly operation: Operation;
}

export function findSession({ sessionHandle }: OnSession, caller: Caller): Session | undefined {
  const session = caller.sessions.session(handleOf(sessionHandle.sessionId));
  return session && belongsTo(session, caller) ? session : undefined;
}

export function findOperation({ operationHandle }: OnOperation, caller: Caller): FoundOperation | undefined {
  const found = caller.sessions.operation(handleOf(operationHandle.operationId));
  return found && belongsTo(found.session, caller) ? found : undefined;
}

export function sessionOf(request: OnSession, caller: Caller): Session {
  const session = findSession(request, caller);
  if (session) return session;
  throw new HiveError(`Invalid SessionHandle: SessionHandle [${handleOf(request.sessionHandle.sessionId).id}]`);
}

export function operationOf(request: OnOperation, caller: Caller): FoundOperation {
  const found = findOperation(request, caller);
  if (found) return found;
  const { id } = handleOf(request.operationHandle.operationId);
  throw new HiveError(
    `Invalid OperationHandle: OperationHandle [opType=EXECUTE_STATEMENT, getHandleIdentifier()=${id}]`,
  );
}
