import { parseStatement } from '../compiler/parser/parse.js';
import type { Statement, StatementOf } from '../compiler/syntax/statements.js';
import { listing, oneColumn, type Command, type StatementContext } from './command.js';
import * as databases from './commands/databases.js';
import { describeTable } from './commands/describe-table.js';
import { insert } from './commands/insert.js';
import { query } from './commands/query.js';
import { reset, set } from './commands/settings.js';
import * as tables from './commands/tables.js';

type Compiler<S> = (statement: S, context: StatementContext) => Command | Promise<Command>;

const COMPILERS: { readonly [Kind in Statement['kind']]: Compiler<StatementOf<Kind>> } = {
  query,
  insert,
  explain,
  set,
  reset,
  use: databases.use,
  'create-database': databases.createDatabase,
  'drop-database': databases.dropDatabase,
  'show-databases': databases.showDatabases,
  'describe-database': databases.describeDatabase,
  'create-table': tables.createTable,
  'drop-table': tables.dropTable,
  'show-tables': tables.showTables,
  'describe-table': describeTable,
};

const compileStatement: Compiler<Statement> = (statement, context) =>
  (COMPILERS[statement.kind] as Compiler<Statement>)(statement, context);

async function explain({ statement, analyze }: StatementOf<'explain'>, context: StatementContext): Promise<Command> {
  const command = await compileStatement(statement, context);
  const title = statement.kind.replaceAll('-', ' ').toUpperCase();
  return listing(['Explain'], async () => oneColumn((await command.explain?.(analyze)) ?? [title]));
}

export const compile = async (text: string, context: StatementContext): Promise<Command> =>
  compileStatement(parseStatement(context.session.substitute(text)), context);
