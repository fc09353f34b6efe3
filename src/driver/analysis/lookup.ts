// Finds databases and tables by the names that statements give.
import type { QualifiedName } from '../../compiler/syntax/query.js';
import { ErrorCode, invalid, semanticError, unsupported } from '../../core/errors.js';
import { fullName, type TableName } from '../../core/names.js';
import { isHiddenDatabase, type Database, type Table } from '../../spi/catalog.js';
import type { OpenOptions, TableHandle } from '../../spi/storage-handler.js';
import type { StatementContext } from '../command.js';
import { noteOpened } from './vanished-tables.js';

export function requireDatabase(name: string, { catalog }: StatementContext): Database {
  const database = catalog.database(name);
  if (!database || isHiddenDatabase(name))
    throw semanticError(ErrorCode.databaseNotFound, `Database does not exist: ${name}`);
  return database;
}

export function tableName({ database, name, part, at }: QualifiedName, currentDatabase: string): TableName {
  if (part !== undefined) throw unsupported(`The three-part name ${database}.${name}.${part}`, undefined, at);
  return { database: database ?? currentDatabase, name };
}

/** A temporary table hides a lasting one of its name. */
export function findTable(name: QualifiedName, { catalog, session, database }: StatementContext): Table | undefined {
  const visible = tableName(name, database);
  if (isHiddenDatabase(visible.database)) return undefined;
  const table = catalog.table(session.temporaryTables.get(fullName(visible)) ?? visible);
  return table?.unfinished ? undefined : table;
}

/** For DDL. SQLAlchemy recognizes the error only with the name as it was typed, unquoted. */
export function requireTable(name: QualifiedName, context: StatementContext): Table {
  const table = findTable(name, context);
  if (table) return table;
  throw semanticError(
    ErrorCode.tableNotFound,
    `Table not found ${name.database ? `${name.database}.` : ''}${name.name}`,
  );
}

/** For queries and inserts, whose names may have a third part. */
export function resolveTable(name: QualifiedName, context: StatementContext): Table {
  const table = findTable({ ...name, part: undefined }, context);
  if (table) return table;
  throw semanticError(ErrorCode.tableNotFound, `Table not found '${name.name}'`, name.at);
}

export function openTable(
  table: Table,
  context: StatementContext,
  version: Omit<OpenOptions, 'settings'> = {},
): Promise<TableHandle> {
  const { handlers, settings, engine } = context;
  const handler = handlers.named(table.handler);
  if ((version.asOf ?? version.part) !== undefined && !handler.hasHistory) {
    throw invalid(`${fullName(table)} has no snapshots, branches or metadata tables; an Iceberg table does`);
  }
  noteOpened(table, context);
  return handler.open(table, { ...version, settings, readRows: (plan) => engine.values(plan, context) });
}
