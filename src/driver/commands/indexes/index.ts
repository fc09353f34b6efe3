import type { IndexStatement } from '../../../compiler/syntax/index-statements.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { semanticError } from '../../../core/errors.js';
import type { IndexTable, Table } from '../../../spi/catalog.js';
import { filterOf } from '../../../storage/native/holders.js';
import { action, listing, type Command, type Compilers, type StatementContext } from '../../command.js';
import { findTable, requireTable } from '../../analysis/lookup.js';
import { partitionKey } from '../tables/partition-clauses.js';
import { asTableProperties, createIndex } from './create-index.js';
import { rebuild } from './rebuild.js';

const INVALID_INDEX = 10003;
const SHOWN = ['idx_name', 'tab_name', 'col_names', 'idx_tab_name', 'idx_type', 'comment'];

const findIndex = (name: string, base: Table, { catalog }: StatementContext) =>
  catalog.indexesOf(base).find(({ index }) => index.name === name);

function requireIndex(name: string, base: Table, context: StatementContext): IndexTable {
  const index = findIndex(name, base, context);
  if (!index) throw semanticError(INVALID_INDEX, `Invalid index ${name}`);
  return index;
}

async function rebuildIndex(statement: StatementOf<'rebuild-index'>, context: StatementContext): Promise<Command> {
  const base = requireTable(statement.table, context);
  const index = requireIndex(statement.name, base, context);
  const filter = filterOf(await partitionKey(statement.partition, base, context));
  return action(() => rebuild(base, index, filter, context));
}

function setIndexProperties(statement: StatementOf<'set-index-properties'>, context: StatementContext): Command {
  const index = requireIndex(statement.name, requireTable(statement.table, context), context);
  return action(() => {
    context.beginCommit();
    return context.handlers.native.store.redefine(index, (current) => ({
      ...current,
      properties: new Map([...current.properties, ...asTableProperties(statement.properties)]),
    }));
  });
}

function dropIndex({ name, table, ifExists }: StatementOf<'drop-index'>, context: StatementContext): Command {
  const mayBeMissing = ifExists || context.settings.flag('hive.exec.drop.ignorenonexistent');
  const base = (mayBeMissing ? findTable : requireTable)(table, context);
  const index = base && (mayBeMissing ? findIndex : requireIndex)(name, base, context);
  return action(async () => {
    context.beginCommit();
    if (index) await context.handlers.native.drop(index);
  });
}

function showIndexes({ table, formatted }: StatementOf<'show-indexes'>, context: StatementContext): Command {
  const base = requireTable(table, context);
  const blank = SHOWN.map((_, i) => (i === 0 ? '' : null));
  return listing(SHOWN, () => [
    ...(formatted ? [SHOWN, blank, blank] : []),
    ...context.catalog.indexesOf(base).map(({ index, name, properties }) => {
      return [index.name, base.name, index.columns.join(', '), name, 'compact', properties.get('comment') ?? ''];
    }),
  ]);
}

export const INDEX_COMMANDS: Compilers<IndexStatement> = {
  'create-index': createIndex,
  'rebuild-index': rebuildIndex,
  'set-index-properties': setIndexProperties,
  'drop-index': dropIndex,
  'show-indexes': showIndexes,
};
