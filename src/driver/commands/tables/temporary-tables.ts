// A session keeps its temporary tables in hidden databases, one for each database that it sees some in.
import { fullName } from '../../../core/names.js';
import { visibleName, type Database, isTemporary, type Relation, type Table } from '../../../spi/catalog.js';
import type { StatementContext } from '../../command.js';

/** It is in the catalog only once `openHiddenDatabase` has put it there. */
export function hiddenDatabase(database: string, { session, warehouse, user }: StatementContext): Database {
  const { id } = session.temporaryTables;
  // Each table gets a directory of a random name, so one for the session is enough.
  return { name: `${database}.${id}`, location: `${warehouse}/.temporary-${id}`, owner: user, properties: new Map() };
}

export async function openHiddenDatabase(database: string, context: StatementContext): Promise<Database> {
  const { catalog, session } = context;
  const hidden = hiddenDatabase(database, context);
  await session.temporaryTables.openDatabase(hidden, catalog);
  return hidden;
}

export const temporaryTablesIn = (database: string, context: StatementContext): Promise<Relation[]> =>
  context.catalog.relations(hiddenDatabase(database, context).name);

export function showToSession(table: Table, { session }: StatementContext): void {
  if (table.temporaryIn === undefined) return;
  session.temporaryTables.set(fullName(visibleName(table)), { database: table.database, name: table.name });
}

export function hideFromSession(table: Relation, { session }: StatementContext): void {
  if (isTemporary(table)) session.temporaryTables.delete(fullName(visibleName(table)));
}
