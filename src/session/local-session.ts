// Sessions that the server opens for itself: those of the web UI and of init scripts.
import { cellAt, encodingOf } from '../core/data/column-batch.js';
import { at } from '../core/lists.js';
import type { Field } from '../core/data/types.js';
import type { Value } from '../core/data/values.js';
import type { SessionManager } from './session-manager.js';
import type { Session } from './session.js';

export interface LocalSession {
  readonly user: string;
  readonly database?: string;
  /** Aborting closes the session, which cancels its statement. */
  readonly signal?: AbortSignal;
}

export async function withSession<T>(
  sessions: SessionManager,
  { user, database, signal }: LocalSession,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const session = await sessions.open({ user, database, assignments: [], protocolVersion: 0, strictDescribe: false });
  const close = () => void sessions.close(session);
  signal?.addEventListener('abort', close);
  try {
    signal?.throwIfAborted();
    return await work(session);
  } finally {
    signal?.removeEventListener('abort', close);
    await sessions.close(session);
  }
}

export interface StatementResult {
  readonly queryId: string;
  readonly columns: readonly Field[] | undefined;
  /** Cells are as clients get them. */
  readonly rows: readonly (readonly Value[])[];
  readonly hasMore: boolean;
  readonly modifiedRows: number;
}

/** Gives at most `maxRows` rows, and fewer when they are very large. */
export async function runStatement(session: Session, text: string, maxRows: number): Promise<StatementResult> {
  const operation = await session.execute(text, { runAsync: false, overlay: {}, timeoutMs: 0 });
  try {
    const { queryId, columns, modifiedRows } = operation;
    const { slices, hasMore } = await operation.fetch(maxRows, false);
    const encodings = (columns ?? []).map(({ type }) => encodingOf(type));
    const rows = slices.flatMap(({ batch, start, end }) =>
      Array.from({ length: end - start }, (_, row) =>
        encodings.map((encoding, i) => cellAt(at(batch.columns, i), encoding, start + row)),
      ),
    );
    return { queryId, columns, rows, hasMore, modifiedRows };
  } finally {
    await session.closeOperation(operation);
  }
}
