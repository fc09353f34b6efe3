import type { Statement } from '../../compiler/syntax/statements.js';
import { permissionError } from '../../core/errors.js';
import type { SessionState } from '../session-state.js';

/**
 * The statements that change nothing outside their session. Any other kind is a write until it is listed here. A
 * temporary table is not listed, as it has files and may name a location.
 */
const READS = new Set<Statement['kind']>([
  'query',
  'use',
  'set',
  'reset',
  'resource',
  'create-macro',
  'drop-macro',
  'drop-function',
  'reload-functions',
  'prepare',
  'execute',
  'kill-query',
  'describe-database',
  'describe-function',
  'describe-table',
  'show-columns',
  'show-compactions',
  'show-conf',
  'show-create-database',
  'show-create-table',
  'show-databases',
  'show-functions',
  'show-indexes',
  'show-nothing',
  'show-partitions',
  'show-properties',
  'show-table-status',
  'show-tables',
]);

export const isWrite = ({ kind }: Statement): boolean => !READS.has(kind);

/** As in Hive, EXPLAIN needs the rights of the statement that it explains. */
export function checkReadOnly(statement: Statement, session: SessionState): void {
  if (statement.kind === 'explain') return checkReadOnly(statement.statement, session);
  if (!isWrite(statement) || !session.isReadOnly) return;
  const action = statement.kind.replaceAll('-', ' ').toUpperCase();
  throw permissionError(`user ${session.user} is read-only, and cannot run ${action}`);
}
