import { nodesIn } from '../../compiler/syntax/query.js';
import type { Statement } from '../../compiler/syntax/statements.js';

const MAX_LIGHT_LENGTH = 1000;

/** Whether it is likely to end at once: it describes something, or is a short query with nothing to read. */
export function isLight(statement: Statement, text: string): boolean {
  if (statement.kind === 'query')
    return text.length <= MAX_LIGHT_LENGTH && nodesIn(statement, ['table', 'derived', 'lateral-view']).length === 0;
  // A column's statistics take a scan.
  if (statement.kind === 'describe-table') return statement.detail !== 'FORMATTED' || statement.path.length === 0;
  return /^(show|describe)-/.test(statement.kind);
}
