import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { ddlError } from '../../../core/errors.js';
import type { Table } from '../../../spi/catalog.js';
import { refuseIndexTable } from '../../../storage/indexes/definitions.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { findTable, requireTable } from '../../analysis/lookup.js';
import { hideFromSession } from './temporary-tables.js';

export async function removeTable(table: Table, context: StatementContext): Promise<void> {
  await context.handlers.named(table.handler).drop(table, context);
  hideFromSession(table, context);
}

export function dropTable(
  { table: name, ifExists, isView }: StatementOf<'drop-table'>,
  context: StatementContext,
): Command {
  const mayBeMissing = ifExists || context.settings.flag('hive.exec.drop.ignorenonexistent');
  const table = (mayBeMissing ? findTable : requireTable)(name, context);
  return action(async () => {
    if (!table) return;
    refuseIndexTable(table, 'drop');
    if (isView === (table.view !== undefined)) {
      context.beginCommit();
      await removeTable(table, context);
    } else if (!ifExists) {
      throw ddlError(isView ? 'Cannot drop a base table with DROP VIEW' : 'Cannot drop a view with DROP TABLE');
    }
  });
}
