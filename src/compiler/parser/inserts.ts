import type { CommonTable, Relation } from '../syntax/query.js';
import type { DirectoryClause, InsertClause, PartitionSpec, Statement } from '../syntax/statements.js';
import { parsePartitionValue } from './partition-values.js';
import { parseQuery, parseWith, seesParenthesizedQuery } from './queries.js';
import { parseFrom, parseLateralViews } from './relations.js';
import { parseFormatClauses } from './tables/formats.js';
import type { TokenStream } from './token-stream.js';

export function parsePartitionSpec(tokens: TokenStream): PartitionSpec {
  if (!tokens.accept('PARTITION')) return [];
  return tokens.parenthesizedList(() => ({
    column: tokens.name('partition column'),
    value: tokens.acceptOneOf('=', '==') ? parsePartitionValue(tokens) : undefined,
  }));
}

function parseTarget(tokens: TokenStream): Omit<InsertClause, 'query'> | Omit<DirectoryClause, 'query'> {
  tokens.expect('INSERT');
  const overwrite = tokens.expectOneOf('INTO', 'OVERWRITE') === 'OVERWRITE';
  if (overwrite && (tokens.accept('DIRECTORY') || tokens.accept('LOCAL', 'DIRECTORY'))) {
    return { at: tokens.position, directory: tokens.string(), format: parseFormatClauses(tokens) };
  }
  if (overwrite) tokens.expect('TABLE');
  else tokens.accept('TABLE');
  const table = tokens.qualifiedName();
  const partition = parsePartitionSpec(tokens);
  const ifNotExists = overwrite && tokens.accept('IF', 'NOT', 'EXISTS');
  const columns = seesParenthesizedQuery(tokens) ? undefined : tokens.optionalNames();
  return { at: table.at, overwrite, ifNotExists, table, partition, columns };
}

const parseInsertClause = (tokens: TokenStream, commonTables: CommonTable[], from?: Relation) => ({
  ...parseTarget(tokens),
  query: from
    ? parseQuery(tokens, commonTables, parseLateralViews(tokens, from))
    : parseQuery(tokens, [...commonTables, ...parseWith(tokens)]),
});

/** A query or an insert; they can begin alike, with WITH or FROM. */
export function parseQueryOrInsert(tokens: TokenStream): Statement {
  const commonTables = parseWith(tokens);
  const from = tokens.accept('FROM') ? parseFrom(tokens) : undefined;
  if (!tokens.sees('INSERT')) return parseQuery(tokens, commonTables, from);
  const clauses = [parseInsertClause(tokens, commonTables, from)];
  while (from && tokens.sees('INSERT')) clauses.push(parseInsertClause(tokens, commonTables, from));
  return { kind: 'insert', from, clauses };
}
