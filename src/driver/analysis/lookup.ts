// Finds databases and tables by the names that statements give.
import type { QualifiedName } from '../../compiler/syntax/query.js';
import { ErrorCode, invalid, semanticError, unsupported, type Position } from '../../core/errors.js';
import { fullName, type TableName } from '../../core/names.js';
import { isHiddenDatabase, type Database, isTable, type Relation, type Table } from '../../spi/catalog.js';
import type { OpenOptions, TableHandle } from '../../spi/storage-handler.js';
import type { StatementContext } from '../command.js';
import { noteOpened } from './vanished-tables.js';

export async function requireDatabase(name: string, { catalog }: StatementContext): Promise<Database> {
  const database = await catalog.database(name);
  if (database) return database;
  throw semanticError(ErrorCode.databaseNotFound, `Database does not exist: ${name}`);
}

export function tableName({ database, name, part, at }: QualifiedName, currentDatabase: string): TableName {
  if (part !== undefined) throw unsupported(`The three-part name ${database}.${name}.${part}`, undefined, at);
  return { database: database ?? currentDatabase, name };
}

/** A temporary table hides a lasting one of its name. */
export async function findRelation(
  name: QualifiedName,
  { catalog, session, database }: StatementContext,
): Promise<Relation | undefined> {
  const visible = tableName(name, database);
  if (isHiddenDatabase(visible.database)) return undefined;
  return catalog.relation(session.temporaryTables.get(fullName(visible)) ?? visible);
}

/** For DDL. SQLAlchemy recognizes the error only with the name as it was typed, unquoted. */
export async function requireRelation(name: QualifiedName, context: StatementContext): Promise<Relation> {
  const table = await findRelation(name, context);
  if (table) return table;
  throw semanticError(
    ErrorCode.tableNotFound,
    `Table not found ${name.database ? `${name.database}.` : ''}${name.name}`,
  );
}

/** For a `statement` that views do not have. */
export async function requireTable(name: QualifiedName, statement: string, context: StatementContext): Promise<Table> {
  const relation = await requireRelation(name, context);
  if (isTable(relation)) return relation;
  throw invalid(`${statement} is not supported for views`, name.at);
}

/** For queries and inserts, whose names may have a third part. */
export async function resolveRelation(name: QualifiedName, context: StatementContext): Promise<Relation> {
  const table = await findRelation({ ...name, part: undefined }, context);
  if (table) return table;
  throw semanticError(ErrorCode.tableNotFound, `Table not found '${name.name}'`, name.at);
}

/** For the target of an INSERT or LOAD DATA. */
export async function resolveTarget(name: QualifiedName, at: Position, context: StatementContext): Promise<Table> {
  const relation = await resolveRelation(name, context);
  if (isTable(relation)) return relation;
  throw invalid('A view cannot be used as target table for LOAD or INSERT', at);
}

export function checkHasHistory(relation: Relation, { handlers }: StatementContext): asserts relation is Table {
  if (!isTable(relation) || !handlers.named(relation.handler).hasHistory)
    throw invalid(`${fullName(relation)} has no snapshots, branches or metadata tables; an Iceberg table does`);
}

export function openTable(
  table: Table,
  context: StatementContext,
  version: Omit<OpenOptions, 'settings'> = {},
): Promise<TableHandle> {
  const { catalog, settings, engine } = context;
  if ((version.asOf ?? version.part) !== undefined) checkHasHistory(table, context);
  noteOpened(table, context);
  return catalog.open(table, { ...version, settings, readRows: (plan) => engine.values(plan, context) });
}
