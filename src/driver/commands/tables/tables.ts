import { randomUUID } from 'node:crypto';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { ddlError, ErrorCode, semanticError, unsupported } from '../../../core/errors.js';
import { firstDuplicate } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import { locationOf } from '../../../fs/location.js';
import type { Table } from '../../../spi/catalog.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { findTable, requireDatabase, requireTable, tableName } from '../../lookup.js';
import { directoryName } from './databases.js';

export function createTable(statement: StatementOf<'create-table'>, context: StatementContext): Command {
  const { columns, partitionColumns, comment, storedBy } = statement;
  const name = tableName(statement.table, context.database);
  const defaultLocation = `${requireDatabase(name.database, context).location}/${directoryName(name.name)}`;
  const repeated = firstDuplicate([...columns, ...partitionColumns].map((column) => column.name));
  if (repeated !== undefined) throw semanticError(ErrorCode.duplicateColumn, `Duplicate column name: ${repeated}`);
  if (storedBy === undefined) throw unsupported('A table without a storage handler', 'Add STORED BY ICEBERG.');
  const handler = context.handlers.named(storedBy);
  const table: Table = {
    ...name,
    id: randomUUID(),
    partitionColumns: [],
    constraints: [],
    kind: statement.external ? 'external' : 'managed',
    handler: handler.name,
    columns,
    location: locationOf(context.guard.replaceable(statement.location ?? defaultLocation)),
    owner: context.user,
    createdAt: context.startedAt,
    properties: comment === undefined ? statement.properties : new Map(statement.properties).set('comment', comment),
  };
  return action(async () => {
    const definition = {
      table,
      partitionColumns,
      partitionTransforms: [],
      fileFormat: statement.storedAs,
      settings: context.settings,
    };
    const created = !context.catalog.table(name) && (await handler.create(definition));
    if (!created && !statement.ifNotExists)
      throw ddlError(`AlreadyExistsException(message:Table hive.${fullName(name)} already exists)`);
  });
}

export function dropTable({ table: name, ifExists }: StatementOf<'drop-table'>, context: StatementContext): Command {
  const mayBeMissing = ifExists || context.settings.flag('hive.exec.drop.ignorenonexistent');
  const table = (mayBeMissing ? findTable : requireTable)(name, context);
  return action(() => table && context.handlers.named(table.handler).drop(table));
}
