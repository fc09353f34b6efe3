import type { IndexStatement } from '../../../compiler/syntax/index-statements.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { semanticError } from '../../../core/errors.js';
import type { IndexTable, Relation } from '../../../spi/catalog.js';
import { filterOf } from '../../../spi/partition-values.js';
import { findRelation, requireRelation, requireTable } from '../../analysis/lookup.js';
import { action, listing, type Command, type Compilers, type StatementContext } from '../../command.js';
import { partitionKey } from '../tables/partition-clauses.js';
import { asTableProperties, createIndex } from './create-index.js';
import { rebuild } from './rebuild.js';

const INVALID_INDEX = 10003;
const SHOWN = ['idx_name', 'tab_name', 'col_names', 'idx_tab_name', 'idx_type', 'comment'];

const findIndex = async (name: string, base: Relation, { catalog }: StatementContext) =>
  (await catalog.indexesOf(base)).find(({ index }) => index.name === name);

async function requireIndex(name: string, base: Relation, context: StatementContext): Promise<IndexTable> {
  const index = await findIndex(name, base, context);
  if (!index) throw semanticError(INVALID_INDEX, `Invalid index ${name}`);
  return index;
}

async function rebuildIndex(statement: StatementOf<'rebuild-index'>, context: StatementContext): Promise<Command> {
  const base = await requireTable(statement.table, 'ALTER INDEX', context);
  const index = await requireIndex(statement.name, base, context);
  const filter = filterOf(await partitionKey(statement.partition, base, context));
  return action(() => rebuild(base, index, filter, context));
}

async function setIndexProperties(
  statement: StatementOf<'set-index-properties'>,
  context: StatementContext,
): Promise<Command> {
  const index = await requireIndex(statement.name, await requireRelation(statement.table, context), context);
  return action(() => {
    context.beginCommit();
    return context.catalog.updateEntry(index, (current) => ({
      ...current,
      properties: new Map([...current.properties, ...asTableProperties(statement.properties)]),
    }));
  });
}

async function dropIndex(
  { name, table, ifExists }: StatementOf<'drop-index'>,
  context: StatementContext,
): Promise<Command> {
  const mayBeMissing = ifExists || context.settings.flag('hive.exec.drop.ignorenonexistent');
  const base = await (mayBeMissing ? findRelation : requireRelation)(table, context);
  const index = base && (await (mayBeMissing ? findIndex : requireIndex)(name, base, context));
  return action(async () => {
    context.beginCommit();
    if (index) await context.catalog.drop(index);
  });
}

async function showIndexes(
  { table, formatted }: StatementOf<'show-indexes'>,
  context: StatementContext,
): Promise<Command> {
  const base = await requireRelation(table, context);
  const blank = SHOWN.map((_, i) => (i === 0 ? '' : null));
  return listing(SHOWN, async () => [
    ...(formatted ? [SHOWN, blank, blank] : []),
    ...(await context.catalog.indexesOf(base)).map(({ index, name, properties }) => {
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
