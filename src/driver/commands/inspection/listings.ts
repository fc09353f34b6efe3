import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { fullName, nameMatcher } from '../../../core/names.js';
import { redactValue } from '../../../core/settings/redaction.js';
import { compareText } from '../../../core/data/values.js';
import { visibleName } from '../../../spi/catalog.js';
import { listing, oneColumn, type Command, type StatementContext } from '../../command.js';
import { requireDatabase } from '../../analysis/lookup.js';
import { asJson, shownProperties } from './json.js';
import { factsLater, sortedEntries, tableType, visibleTables } from './table-facts.js';

export function showDatabases({ pattern }: StatementOf<'show-databases'>, context: StatementContext): Command {
  const names = async () => (await context.catalog.databaseNames()).filter(nameMatcher(pattern));
  return (
    asJson(context, async () => ({ databases: await names() })) ??
    listing(['database_name'], async () => oneColumn(await names()))
  );
}

const DATABASE_COLUMNS =
  'db_name comment location managedLocation owner_name owner_type connector_name remote_dbname'.split(' ');

export async function describeDatabase(
  { name, extended }: StatementOf<'describe-database'>,
  context: StatementContext,
): Promise<Command> {
  const {
    comment = '',
    location,
    managedLocation = '',
    owner,
    ownerType = 'USER',
    properties,
  } = await requireDatabase(name, context);
  const pairs = sortedEntries(properties).map(([key, value]) => `${key}=${value}`);
  const row = [
    name,
    comment,
    location,
    managedLocation,
    owner,
    ownerType,
    '',
    '',
    pairs.length > 0 ? `{${pairs.join(', ')}}` : '',
  ];
  const document = () => ({
    ...{ database: name, comment: comment || undefined, location, managedLocation: managedLocation || undefined },
    ...{ owner, ownerType, connector_name: '', remote_dbname: '' },
    params: extended && pairs.length > 0 ? shownProperties(properties) : undefined,
  });
  return (
    asJson(context, document) ?? listing(extended ? [...DATABASE_COLUMNS, 'parameters'] : DATABASE_COLUMNS, () => [row])
  );
}

export async function showTables(
  { database, pattern, type, extended }: StatementOf<'show-tables'>,
  context: StatementContext,
): Promise<Command> {
  const { name } = await requireDatabase(database ?? context.database, context);
  const matches = nameMatcher(pattern);
  const rows = async () =>
    (await visibleTables(name, context))
      .filter((table) => matches(table.name) && (type === undefined || type === tableType(table)))
      .map((table) => [table.name, tableType(table)]);
  const document = async () => ({
    tables: (await rows()).map(([table, kind]) => (extended ? { 'Table Name': table, 'Table Type': kind } : table)),
  });
  return asJson(context, document) ?? listing(extended ? ['tab_name', 'table_type'] : ['tab_name'], rows);
}

export async function showColumns(
  { table, pattern, sorted }: StatementOf<'show-columns'>,
  context: StatementContext,
): Promise<Command> {
  const facts = await factsLater(table, context);
  return listing(['field'], async () => {
    const names = (await facts()).columns.map(({ name }) => name).filter(nameMatcher(pattern));
    return oneColumn(sorted ? names.sort(compareText) : names);
  });
}

export async function showProperties(
  { table: name, key }: StatementOf<'show-properties'>,
  context: StatementContext,
): Promise<Command> {
  const facts = await factsLater(name, context);
  return listing(['prpt_name', 'prpt_value'], async () => {
    const { table, properties } = await facts();
    if (key === undefined) return sortedEntries(properties);
    const value = properties.get(key);
    return [
      value === undefined
        ? [`Table ${fullName(visibleName(table))} does not have property: ${key}`]
        : [key, redactValue(key, value)],
    ];
  });
}
