// The clauses of ALTER TABLE for branches and tags.
import { invalid } from '../../../core/errors.js';
import { STRING } from '../../../core/data/types.js';
import type { HistoryChange, RefType, Retention } from '../../../spi/versioned-tables.js';
import type { VersionExpression } from '../../syntax/iceberg-statements.js';
import { parseArithmetic } from '../expressions.js';
import type { TokenStream } from '../token-stream.js';

const UNIT_MILLIS = { DAY: 86_400_000, HOUR: 3_600_000, MINUTE: 60_000, SECOND: 1000 };

/** Unlike other names, it keeps its case. */
function parseRefName(tokens: TokenStream): string {
  const { kind, value, text } = tokens.peek();
  tokens.anyName('branch or tag name');
  return kind === 'quoted-name' ? value : text;
}

function parseDuration(tokens: TokenStream): number {
  const count = tokens.integer();
  const unit = Object.entries(UNIT_MILLIS).find(([word]) => tokens.acceptOneOf(word, `${word}S`));
  if (!unit) throw tokens.mismatch('DAYS or HOURS or MINUTES');
  return count * unit[1];
}

function parseRetention(tokens: TokenStream, type: RefType): Retention {
  const refMillis = tokens.accept('RETAIN') ? parseDuration(tokens) : undefined;
  if (type === 'tag' || !tokens.accept('WITH', 'SNAPSHOT', 'RETENTION')) return { refMillis };
  const minSnapshots = tokens.integer();
  tokens.expect('SNAPSHOTS');
  return {
    refMillis,
    minSnapshots,
    snapshotMillis: tokens.peek().kind === 'number' ? parseDuration(tokens) : undefined,
  };
}

function parseVersion(tokens: TokenStream, ...between: string[]): VersionExpression {
  const word = tokens.expectOneOf('SYSTEM_VERSION', 'SYSTEM_TIME', 'TAG', 'BRANCH');
  tokens.expect(...between);
  if (word.startsWith('SYSTEM'))
    return { by: word === 'SYSTEM_TIME' ? 'time' : 'version', value: parseArithmetic(tokens) };
  return { by: 'version', value: { kind: 'literal', at: tokens.position, value: parseRefName(tokens), type: STRING } };
}

export function parseRefChange(tokens: TokenStream): HistoryChange<VersionExpression> | undefined {
  if (tokens.accept('RENAME', 'BRANCH')) {
    const name = parseRefName(tokens);
    tokens.expect('TO');
    return { kind: 'rename-branch', name, to: parseRefName(tokens) };
  }
  const verb = tokens.acceptOneOf('CREATE', 'REPLACE', 'DROP');
  const orReplace = verb === 'CREATE' && tokens.accept('OR', 'REPLACE');
  const word = verb && tokens.acceptOneOf('BRANCH', 'TAG');
  if (!word) return undefined;
  const type = word === 'TAG' ? 'tag' : 'branch';
  if (verb === 'DROP')
    return { kind: 'drop-ref', type, ifExists: tokens.accept('IF', 'EXISTS'), name: parseRefName(tokens) };
  const ifNotExists = verb === 'CREATE' && tokens.accept('IF', 'NOT', 'EXISTS');
  if (orReplace && ifNotExists) throw invalid('OR REPLACE and IF NOT EXISTS exclude each other', tokens.position);
  const mode =
    verb === 'REPLACE' ? 'replace' : orReplace ? 'create-or-replace' : ifNotExists ? 'if-not-exists' : 'create';
  const name = parseRefName(tokens);
  if (verb === 'REPLACE') tokens.expect('AS', 'OF');
  const version =
    verb === 'REPLACE' ? parseVersion(tokens) : tokens.accept('FOR') ? parseVersion(tokens, 'AS', 'OF') : undefined;
  return { kind: 'set-ref', type, name, mode, version, retention: parseRetention(tokens, type) };
}
