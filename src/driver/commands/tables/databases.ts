import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { ddlError, ErrorCode } from '../../../core/errors.js';
import { DEFAULT_DATABASE } from '../../../core/names.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { locationOf } from '../../../fs/location.js';
import { isTable, ownsFiles, type Relation } from '../../../spi/catalog.js';
import { requireDatabase } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { removeRelation } from './drop-table.js';
import { temporaryTablesIn } from './temporary-tables.js';

const writableLocation = (location: string | undefined, { guard }: StatementContext) =>
  location === undefined ? undefined : locationOf(guard.writable(location));

export function createDatabase(statement: StatementOf<'create-database'>, context: StatementContext): Command {
  const { name, comment, properties, ifNotExists } = statement;
  const usual = context.catalog.usualDatabaseLocation(name);
  const directory = context.guard.writable(statement.location ?? usual);
  const managedLocation = writableLocation(statement.managedLocation, context);
  return action(async () => {
    context.beginCommit();
    const created = await context.catalog.createDatabase({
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

export async function alterDatabase(
  statement: StatementOf<'alter-database'>,
  context: StatementContext,
): Promise<Command> {
  await requireDatabase(statement.name, context);
  const location = writableLocation(statement.location, context);
  const managedLocation = writableLocation(statement.managedLocation, context);
  return action(async () => {
    const isAltered = await context.catalog.alterDatabase(statement.name, (database) => ({
      ...database,
      ...statement.owner,
      location: location ?? database.location,
      managedLocation: managedLocation ?? database.managedLocation,
      properties: new Map([...database.properties, ...statement.properties]),
    }));
    if (!isAltered) await requireDatabase(statement.name, context);
  });
}

export async function dropDatabase(
  { name, ifExists, cascade }: StatementOf<'drop-database'>,
  context: StatementContext,
): Promise<Command> {
  const { catalog } = context;
  if (!(await catalog.database(name)) && (ifExists || context.settings.flag('hive.exec.drop.ignorenonexistent')))
    return action(() => undefined);
  const database = await requireDatabase(name, context);
  return action(async () => {
    if (name === DEFAULT_DATABASE) throw ddlError('MetaException(message:Can not drop default database)');
    context.beginCommit();
    const temporary = () => temporaryTablesIn(name, context);
    const relations = cascade ? [...(await temporary()), ...(await catalog.relations(name))] : [];
    // External tables first, since the files that one of them reads stay on disk.
    const rank = (relation: Relation) => Number(isTable(relation) && ownsFiles(relation));
    const ordered = relations.sort((a, b) => rank(a) - rank(b));
    await new Pacer().mapConcurrently(ordered, (relation) => removeRelation(relation, context), 1);
    if ((await temporary()).length > 0 || !(await catalog.dropDatabase(database))) {
      throw ddlError(`InvalidOperationException(message:Database ${name} is not empty. One or more tables exist.)`);
    }
  });
}

export async function use({ name }: StatementOf<'use'>, context: StatementContext): Promise<Command> {
  await requireDatabase(name, context);
  return { ...action(() => void (context.session.database = name)), immediate: true };
}
