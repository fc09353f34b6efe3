// The statements that define databases and tables.
import type { Column } from '../../../spi/catalog.js';
import type { Statement } from '../../syntax/statements.js';
import type { TokenStream } from '../token-stream.js';
import { parseType } from '../types.js';

export const acceptDatabase = (tokens: TokenStream) => tokens.acceptOneOf('DATABASE', 'SCHEMA');

function parseProperties(tokens: TokenStream, ...words: string[]): Map<string, string> {
  const property = (): [string, string] => {
    const key = tokens.string();
    tokens.expect('=');
    return [key, tokens.string()];
  };
  return new Map(tokens.accept(...words) ? tokens.parenthesizedList(property) : []);
}

const parseColumns = (tokens: TokenStream): Column[] =>
  tokens.parenthesizedList(() => ({
    name: tokens.name('column name'),
    type: parseType(tokens),
    comment: tokens.stringAfter('COMMENT'),
  }));

function parseCreate(tokens: TokenStream): Statement {
  if (acceptDatabase(tokens)) {
    return {
      kind: 'create-database',
      ifNotExists: tokens.accept('IF', 'NOT', 'EXISTS'),
      name: tokens.name('database name'),
      comment: tokens.stringAfter('COMMENT'),
      location: tokens.stringAfter('LOCATION'),
      properties: parseProperties(tokens, 'WITH', 'DBPROPERTIES'),
    };
  }
  const external = tokens.accept('EXTERNAL');
  if (!tokens.accept('TABLE')) throw tokens.unrecognized('ddl statement');
  const handler = () => (tokens.peek().kind === 'string' ? tokens.string() : tokens.name('storage handler'));
  return {
    kind: 'create-table',
    external,
    ifNotExists: tokens.accept('IF', 'NOT', 'EXISTS'),
    table: tokens.qualifiedName(),
    columns: parseColumns(tokens),
    comment: tokens.stringAfter('COMMENT'),
    partitionColumns: tokens.accept('PARTITIONED', 'BY') ? parseColumns(tokens) : [],
    storedBy: tokens.accept('STORED', 'BY') ? handler() : undefined,
    storedAs: tokens.accept('STORED', 'AS') ? tokens.name('file format') : undefined,
    location: tokens.stringAfter('LOCATION'),
    properties: parseProperties(tokens, 'TBLPROPERTIES'),
  };
}

function parseDrop(tokens: TokenStream): Statement {
  if (acceptDatabase(tokens)) {
    const [ifExists, name] = [tokens.accept('IF', 'EXISTS'), tokens.name('database name')];
    return { kind: 'drop-database', ifExists, name, cascade: tokens.acceptOneOf('CASCADE', 'RESTRICT') === 'CASCADE' };
  }
  if (!tokens.accept('TABLE')) throw tokens.unrecognized('ddl statement');
  const [ifExists, table] = [tokens.accept('IF', 'EXISTS'), tokens.qualifiedName()];
  // PURGE only skips Hadoop's trash.
  tokens.accept('PURGE');
  return { kind: 'drop-table', ifExists, table };
}

/** Undefined, with nothing consumed, when the statement is of another family. */
export function parseTableStatement(tokens: TokenStream): Statement | undefined {
  if (tokens.accept('USE')) return { kind: 'use', name: tokens.name('database name') };
  if (tokens.accept('CREATE')) return parseCreate(tokens);
  return tokens.accept('DROP') ? parseDrop(tokens) : undefined;
}
