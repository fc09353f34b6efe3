import type { Query } from '../syntax/query.js';
import type { Statement } from '../syntax/statements.js';
import { parseCreate, parseDescribe, parseDrop, parseShow } from './definitions.js';
import { parseQueryOrInsert } from './inserts.js';
import { parseQuery } from './queries.js';
import { parseSessionCommand } from './session-commands.js';
import { TokenStream } from './token-stream.js';

/** Each parser starts after its word. */
const BY_FIRST_WORD: Readonly<Record<string, (tokens: TokenStream) => Statement>> = {
  CREATE: parseCreate,
  DROP: parseDrop,
  SHOW: parseShow,
  DESCRIBE: parseDescribe,
  DESC: parseDescribe,
  USE: (tokens) => ({ kind: 'use', name: tokens.name('database name') }),
  EXPLAIN: parseExplain,
};

// They choose among Hive's views of a plan; Skep has one.
const EXPLAIN_OPTIONS = `EXTENDED FORMATTED DEPENDENCY CBO COST JOINCOST LOGICAL AUTHORIZATION REOPTIMIZATION LOCKS AST
  VECTORIZATION ONLY SUMMARY OPERATOR EXPRESSION DETAIL DEBUG DDL`.split(/\s+/);

function parseExplain(tokens: TokenStream): Statement {
  let analyze = false;
  for (let option; (option = tokens.acceptOneOf('ANALYZE', ...EXPLAIN_OPTIONS));) analyze ||= option === 'ANALYZE';
  return { kind: 'explain', analyze, statement: parseAnyStatement(tokens) };
}

function parseAnyStatement(tokens: TokenStream): Statement {
  if (['SELECT', 'INSERT', 'WITH', 'FROM', 'VALUES', '('].includes(tokens.word())) return parseQueryOrInsert(tokens);
  const parse = BY_FIRST_WORD[tokens.word()];
  if (!parse) throw tokens.unrecognized('statement');
  tokens.next();
  return parse(tokens);
}

function parseWhole<T>(source: string, parse: (tokens: TokenStream) => T): T {
  const tokens = new TokenStream(source);
  const result = parse(tokens);
  tokens.expectEnd();
  return result;
}

export const parseStatement = (source: string): Statement =>
  parseSessionCommand(source) ?? parseWhole(source, parseAnyStatement);

export const parseQueryText = (source: string): Query => parseWhole(source, (tokens) => parseQuery(tokens));
