// SHOW and DESCRIBE.
import type { Statement } from '../../syntax/statements.js';
import type { TokenStream } from '../token-stream.js';

function parsePattern(tokens: TokenStream): string | undefined {
  if (!tokens.accept('LIKE') && tokens.peek().kind !== 'string') return undefined;
  return tokens.seesName() ? tokens.name() : tokens.string();
}

function parseShow(tokens: TokenStream): Statement {
  if (tokens.acceptOneOf('DATABASES', 'SCHEMAS')) return { kind: 'show-databases', pattern: parsePattern(tokens) };
  if (!tokens.accept('TABLES')) throw tokens.unrecognized('ddl statement');
  const database = tokens.acceptOneOf('IN', 'FROM') && tokens.name('database name');
  return { kind: 'show-tables', database, pattern: parsePattern(tokens) };
}

function parseDescribe(tokens: TokenStream): Statement {
  if (tokens.acceptOneOf('DATABASE', 'SCHEMA')) {
    return { kind: 'describe-database', extended: tokens.accept('EXTENDED'), name: tokens.name('database name') };
  }
  const formatted = tokens.acceptOneOf('FORMATTED', 'EXTENDED') !== undefined;
  return { kind: 'describe-table', formatted, table: tokens.qualifiedName() };
}

export function parseInspection(tokens: TokenStream): Statement | undefined {
  if (tokens.accept('SHOW')) return parseShow(tokens);
  return tokens.acceptOneOf('DESCRIBE', 'DESC') && parseDescribe(tokens);
}
