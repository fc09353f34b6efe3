// Finds databases and tables by the names that statements give.
import type { QualifiedName } from '../compiler/syntax/query.js';
import { ErrorCode, semanticError, unsupported } from '../core/errors.js';
import type { TableName } from '../core/names.js';
import type { Database, Table } from '../spi/catalog.js';
import type { TableHandle } from '../spi/storage-handler.js';
import type { StatementContext } from './command.js';

export function requireDatabase(name: string, { catalog }: StatementContext): Database {
  const database = catalog.database(name);
  if (!database) throw semanticError(ErrorCode.databaseNotFound, `Database does not exist: ${name}`);
  return database;
}

export function tableName({ database, name, part, at }: QualifiedName, currentDatabase: string): TableName {
  if (part !== undefined) throw unsupported(`The three-part name ${database}.${name}.${part}`, undefined, at);
  return { database: database ?? currentDatabase, name };
}

export const findTable = (name: QualifiedName, context: StatementContext): Table | undefined =>
  context.catalog.table(tableName(name, context.database));

/** For DDL. SQLAlchemy recognizes the error only with the name as it was typed, unquoted. */
export function requireTable(name: QualifiedName, context: StatementContext): Table {
  const table = findTable(name, context);
  if (table) return table;
  throw semanticError(
    ErrorCode.tableNotFound,
    `Table not found ${name.database ? `${name.database}.` : ''}${name.name}`,
  );
}

/** For queries and inserts. */
export function resolveTable(name: QualifiedName, context: StatementContext): Table {
  const table = findTable(name, context);
  if (table) return table;
  throw semanticError(ErrorCode.tableNotFound, `Table not found '${name.name}'`, name.at);
}

export const openTable = (table: Table, { handlers }: StatementContext): Promise<TableHandle> =>
  handlers.named(table.handler).open(table);
