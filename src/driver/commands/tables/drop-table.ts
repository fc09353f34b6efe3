import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { ddlError } from '../../../core/errors.js';
import { isTable, type Relation } from '../../../spi/catalog.js';
import { refuseIndexTable } from '../../../spi/native-tables.js';
import { findRelation, requireRelation } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { hideFromSession } from './temporary-tables.js';

export async function removeRelation(table: Relation, context: StatementContext): Promise<void> {
  await context.catalog.drop(table, context);
  hideFromSession(table, context);
  // The table is gone by now, even if its location is one that Skep cannot read.
  if (isTable(table) && table.location !== '')
    await context.engine.forgetFiles?.([table.location]).catch(() => undefined);
}

export async function dropTable(
  { table: name, ifExists, isView }: StatementOf<'drop-table'>,
  context: StatementContext,
): Promise<Command> {
  const mayBeMissing = ifExists || context.settings.flag('hive.exec.drop.ignorenonexistent');
  const table = await (mayBeMissing ? findRelation : requireRelation)(name, context);
  return action(async () => {
    if (!table) return;
    refuseIndexTable(table, 'drop');
    if (isView !== isTable(table)) {
      context.beginCommit();
      await removeRelation(table, context);
    } else if (!ifExists) {
      throw ddlError(isView ? 'Cannot drop a base table with DROP VIEW' : 'Cannot drop a view with DROP TABLE');
    }
  });
}
