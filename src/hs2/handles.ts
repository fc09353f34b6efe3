import { HiveError } from '../core/errors.js';
import type { Operation } from '../session/operation.js';
import type { Handle, SessionManager } from '../session/session-manager.js';
import type { Session } from '../session/session.js';
import wire from './generated/TCLIService_types.js';

/** What a call knows besides its request. */
export interface Caller {
  readonly sessions: SessionManager;
  /** The user that the transport authenticated. */
  readonly user: string | undefined;
  /** The sessions that were opened on this connection and are still open. */
  readonly opened: Set<Session>;
}

const uuidBytes = (uuid: string) => Buffer.from(uuid.replaceAll('-', ''), 'hex');
const uuidText = (bytes: Buffer) => bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

export const identifierOf = ({ id, secret }: Handle): wire.THandleIdentifier => ({
  guid: uuidBytes(id),
  secret: uuidBytes(secret),
});

export const handleOf = ({ guid, secret }: wire.THandleIdentifier): Handle => ({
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

export function sessionOf({ sessionHandle }: { sessionHandle: wire.TSessionHandle }, { sessions }: Caller): Session {
  const handle = handleOf(sessionHandle.sessionId);
  const session = sessions.session(handle);
  if (!session) throw new HiveError(`Invalid SessionHandle: SessionHandle [${handle.id}]`);
  return session;
}

export function operationOf(
  { operationHandle: { operationId } }: { operationHandle: wire.TOperationHandle },
  { sessions }: Caller,
): { session: Session; operation: Operation } {
  const handle = handleOf(operationId);
  const found = sessions.operation(handle);
  if (!found)
    throw new HiveError(
      `Invalid OperationHandle: OperationHandle [opType=EXECUTE_STATEMENT, getHandleIdentifier()=${handle.id}]`,
    );
  return found;
}
