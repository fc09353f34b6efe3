// ALTER TABLE … EXECUTE, and compaction.
import { invalid } from '../../../core/errors.js';
import type { Curve } from '../../../spi/versioned-tables.js';
import type { TableProcedure } from '../../syntax/iceberg-statements.js';
import type { PartitionSpec } from '../../syntax/statements.js';
import { parseArithmetic, parseExpression } from '../expressions.js';
import { parseOrderItems } from '../ordering.js';
import type { TokenStream } from '../token-stream.js';

function parseExpiry(tokens: TokenStream): TableProcedure {
  if (tokens.accept('RETAIN', 'LAST')) return { kind: 'expire', retainLast: tokens.integer() };
  if (!tokens.accept('BETWEEN'))
    return { kind: 'expire', argument: tokens.sees('(') ? parseArithmetic(tokens) : undefined };
  const from = parseArithmetic(tokens);
  tokens.expect('AND');
  return { kind: 'expire-between', from, to: parseArithmetic(tokens) };
}

export function parseExecute(tokens: TokenStream): TableProcedure {
  const version = (by: 'version' | 'time-or-id') => ({ by, value: parseArithmetic(tokens) });
  if (tokens.accept('ROLLBACK')) return { kind: 'rollback', version: version('time-or-id') };
  if (tokens.accept('SET_CURRENT_SNAPSHOT')) return { kind: 'set-current', version: version('version') };
  if (tokens.accept('CHERRY', '-', 'PICK')) return { kind: 'cherry-pick', version: version('version') };
  if (tokens.accept('EXPIRE_SNAPSHOTS')) return parseExpiry(tokens);
  if (tokens.accept('REWRITE_MANIFESTS')) return { kind: 'rewrite-manifests' };
  if (tokens.accept('DELETE', 'ORPHAN', '-', 'FILES')) {
    return { kind: 'delete-orphans', olderThan: tokens.accept('OLDER', 'THAN') ? parseArithmetic(tokens) : undefined };
  }
  if (!tokens.accept('FAST', '-', 'FORWARD')) throw tokens.unrecognized('execute statement');
  // Not `string()`, which would join the two names.
  const name = () => (tokens.peek().kind === 'string' ? tokens.next().value : undefined);
  const [first, second] = [name(), name()];
  if (first === undefined) throw tokens.mismatch('a branch name in quotes');
  return second === undefined
    ? { kind: 'fast-forward', to: first }
    : { kind: 'fast-forward', branch: first, to: second };
}

/** `ZORDER BY (a, b)` or `ORDER BY ZORDER (a, b)`, and the same with HILBERT. */
function parseCurve(tokens: TokenStream): Curve | undefined {
  const isInOrderBy = tokens.accept('ORDER', 'BY');
  const word = tokens.acceptOneOf('ZORDER', 'HILBERT');
  if (!word || !(isInOrderBy ? tokens.sees('(') : tokens.accept('BY'))) return undefined;
  const columns = tokens.optionalNames() ?? tokens.list(() => tokens.name('column name'));
  return { curve: word === 'ZORDER' ? 'zorder' : 'hilbert', columns };
}

/** The clauses after COMPACT's type or after REWRITE DATA, in any order. Every compaction is waited for. */
export function parseCompaction(tokens: TokenStream, type: string, partition: PartitionSpec): TableProcedure {
  if (!['major', 'minor', 'smart_optimize'].includes(type.toLowerCase())) {
    throw invalid(`Invalid compaction type '${type}': use 'major', 'minor' or 'smart_optimize'`);
  }
  let compaction: TableProcedure = { kind: 'compact', minor: type.toLowerCase() === 'minor', partition, orderBy: [] };
  for (;;) {
    const curve = tokens.attempt(() => parseCurve(tokens));
    if (curve) compaction = { ...compaction, curve };
    else if (tokens.accept('WHERE')) compaction = { ...compaction, where: parseExpression(tokens) };
    else if (tokens.accept('ORDER', 'BY')) compaction = { ...compaction, orderBy: parseOrderItems(tokens) };
    else if (!tokens.accept('AND', 'WAIT') && tokens.stringAfter('POOL') === undefined) return compaction;
  }
}
