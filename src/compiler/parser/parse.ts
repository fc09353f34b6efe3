import { isStackOverflow, nestedTooDeeply } from '../../core/errors.js';
import { Pacer } from '../../core/runtime/pacer.js';
import type { Settings } from '../../core/settings/settings.js';
import { checkSyntaxSize } from '../limits.js';
import type { Expression, Query } from '../syntax/query.js';
import type { Statement } from '../syntax/statements.js';
import type { Workload } from '../workload.js';
import { parseCall } from './call.js';
import { parseExpression } from './expressions.js';
import { parseIcebergStatement } from './iceberg/index.js';
import { parseIndexStatement } from './indexes.js';
import { parseInspection } from './inspection/index.js';
import { parseTableStatement } from './tables/index.js';
import { parseQueryOrInsert } from './inserts.js';
import { withBackQuotes, type Token } from './lexer.js';
import { tokenizeInSlices } from './long-values.js';
import { parseMacroStatement } from './macros.js';
import { parsePreparedStatement } from './prepared.js';
import { parseQuery } from './queries.js';
import { parseSessionCommand } from './session-commands.js';
import { TokenStream } from './token-stream.js';

/** Each returns undefined for a statement of another family. The more specific come first. */
const FAMILIES = [
  parseMacroStatement,
  parsePreparedStatement,
  parseIcebergStatement,
  parseTableStatement,
  parseInspection,
];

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
  if (tokens.accept('EXPLAIN')) return parseExplain(tokens);
  if (tokens.word() === 'CALL') return parseCall(tokens);
  const index = parseIndexStatement(tokens);
  if (index) return index;
  for (const parse of FAMILIES) {
    const statement = tokens.attempt(() => parse(tokens));
    if (statement) return statement;
  }
  throw tokens.unrecognized('statement');
}

function parseWhole<T>(source: string, parse: (tokens: TokenStream) => T, lexed?: readonly Token[]): T {
  const tokens = new TokenStream(source, lexed);
  try {
    const result = parse(tokens);
    tokens.expectEnd();
    checkSyntaxSize(result);
    return result;
  } catch (error) {
    // The stack holds several times the limit.
    throw isStackOverflow(error) ? nestedTooDeeply() : error;
  }
}

/** Spelled with back quotes, the text that a view or a constraint keeps means the same in every session. */
const respelled = (source: string, settings?: Settings) =>
  settings?.text('hive.support.quoted.identifiers').toLowerCase() === 'standard' ? withBackQuotes(source) : source;

export const parseStatement = (source: string, settings?: Settings): Statement =>
  parseSessionCommand(source) ?? parseWhole(respelled(source, settings), parseAnyStatement);

const MIN_PACED_LENGTH = 50_000;

/** Lets the event loop run while it reads a long statement. */
export async function parseInSlices(
  source: string,
  settings: Settings,
  signal: AbortSignal,
  workload: Workload,
): Promise<Statement> {
  if (source.length < MIN_PACED_LENGTH) return parseStatement(source, settings);
  const command = parseSessionCommand(source);
  if (command) return command;
  const text = respelled(source, settings);
  const pacer = new Pacer(signal);
  const statement = parseWhole(text, parseAnyStatement, await tokenizeInSlices(text, pacer, workload));
  await pacer.pause();
  return statement;
}

export const parseQueryText = (source: string): Query => parseWhole(source, (tokens) => parseQuery(tokens));

export const parseExpressionText = (source: string): Expression => parseWhole(source, parseExpression);
