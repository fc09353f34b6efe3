import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { nameMatcher } from '../../../core/names.js';
import { listing, oneColumn, type Command, type StatementContext } from '../../command.js';
import { requireDatabase } from '../../lookup.js';

export const showDatabases = ({ pattern }: StatementOf<'show-databases'>, { catalog }: StatementContext): Command =>
  listing(['database_name'], () => oneColumn(catalog.databaseNames().filter(nameMatcher(pattern))));

export function describeDatabase(
  { name, extended }: StatementOf<'describe-database'>,
  context: StatementContext,
): Command {
  const { comment = '', location, owner, properties } = requireDatabase(name, context);
  const columns = [
    'db_name',
    'comment',
    'location',
    'managedLocation',
    'owner_name',
    'owner_type',
    'connector_name',
    'remote_dbname',
  ];
  const pairs = [...properties].map(([key, value]) => `${key}=${value}`).sort();
  const row = [name, comment, location, '', owner, 'USER', '', '', pairs.length > 0 ? `{${pairs.join(', ')}}` : ''];
  return listing(extended ? [...columns, 'parameters'] : columns, () => [row]);
}

export function showTables({ database, pattern }: StatementOf<'show-tables'>, context: StatementContext): Command {
  const { name } = requireDatabase(database ?? context.database, context);
  const names = () => context.catalog.tables(name).map((table) => table.name);
  return listing(['tab_name'], () => oneColumn(names().filter(nameMatcher(pattern))));
}
