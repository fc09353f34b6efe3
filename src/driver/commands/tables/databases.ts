import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { ddlError, ErrorCode, invalid } from '../../../core/errors.js';
import { DEFAULT_DATABASE } from '../../../core/names.js';
import { escapePathName, locationOf } from '../../../fs/location.js';
import type { Database, Table } from '../../../spi/catalog.js';
import { action, type Command, type Services, type StatementContext } from '../../command.js';
import { requireDatabase } from '../../analysis/lookup.js';
import { removeTable } from './drop-table.js';
import { temporaryTablesIn } from './temporary-tables.js';

/** The directory name of a database or table. A dot would make its name ambiguous, here and in SQL. */
export function directoryName(name: string): string {
  if (/[.\p{Cc}]/u.test(name) || Buffer.byteLength(escapePathName(name)) > 250)
    throw invalid(`Invalid name: [${name}]`);
  return escapePathName(name);
}

/** Where a table goes when its statement gives no LOCATION. */
export function defaultLocation({ location, managedLocation }: Database, name: string, kind: Table['kind']): string {
  return `${(kind === 'managed' ? managedLocation : undefined) ?? location}/${directoryName(name)}`;
}

export const usualDirectory = (name: string, { warehouse }: Services): string =>
  `${warehouse}/${directoryName(name)}.db`;

/** For a database that has been dropped. */
export async function removeOwnDirectory({ name, location }: Database, services: Services): Promise<void> {
  if (location === usualDirectory(name, services) && services.catalog.tablesUnder(location).length === 0)
    await services.fileStore.removeEmptyDirectories(location);
}

const writableLocation = (location: string | undefined, { guard }: StatementContext) =>
  location === undefined ? undefined : locationOf(guard.writable(location));

export function createDatabase(statement: StatementOf<'create-database'>, context: StatementContext): Command {
  const { name, comment, properties, ifNotExists } = statement;
  const usual = usualDirectory(name, context);
  const directory = context.guard.writable(statement.location ?? usual);
  const managedLocation = writableLocation(statement.managedLocation, context);
  return action(async () => {
    if (!context.catalog.database(name)) await context.fileStore.makeDirectory(directory);
    context.beginCommit();
    const created = context.catalog.createDatabase({
      name,
      comment,
      properties,
      location: locationOf(directory),
      managedLocation,
      owner: context.user,
    });
    if (!created && !ifNotExists) throw ddlError(`Database ${name} already exists`, ErrorCode.databaseExists);
  });
}

export function alterDatabase(statement: StatementOf<'alter-database'>, context: StatementContext): Command {
  requireDatabase(statement.name, context);
  const location = writableLocation(statement.location, context);
  const managedLocation = writableLocation(statement.managedLocation, context);
  return action(() => {
    const database = requireDatabase(statement.name, context);
    context.catalog.updateDatabase({
      ...database,
      ...statement.owner,
      location: location ?? database.location,
      managedLocation: managedLocation ?? database.managedLocation,
      properties: new Map([...database.properties, ...statement.properties]),
    });
  });
}

export function dropDatabase(
  { name, ifExists, cascade }: StatementOf<'drop-database'>,
  context: StatementContext,
): Command {
  const { catalog } = context;
  if (!catalog.database(name) && (ifExists || context.settings.flag('hive.exec.drop.ignorenonexistent')))
    return action(() => undefined);
  const database = requireDatabase(name, context);
  return action(async () => {
    if (name === DEFAULT_DATABASE) throw ddlError('MetaException(message:Can not drop default database)');
    context.beginCommit();
    const tables = () => [...temporaryTablesIn(name, context), ...catalog.tables(name)];
    for (const table of cascade ? tables() : []) await removeTable(table, context);
    if (tables().length > 0 || !catalog.dropDatabase(name)) {
      throw ddlError(`InvalidOperationException(message:Database ${name} is not empty. One or more tables exist.)`);
    }
    await removeOwnDirectory(database, context);
  });
}

export function use({ name }: StatementOf<'use'>, context: StatementContext): Command {
  requireDatabase(name, context);
  return { ...action(() => void (context.session.database = name)), immediate: true };
}
