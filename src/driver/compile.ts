import { parseInSlices } from '../compiler/parser/parse.js';
import { withoutCommandComments } from '../compiler/parser/session-commands.js';
import type { Statement, StatementOf } from '../compiler/syntax/statements.js';
import { Pacer } from '../core/runtime/pacer.js';
import {
  action,
  listing,
  oneColumn,
  type Command,
  type Compiler,
  type Compilers,
  type StatementContext,
} from './command.js';
import { CALL_COMMANDS } from './commands/calls/index.js';
import { VERSIONED_COMMANDS } from './commands/versioned/index.js';
import { INDEX_COMMANDS } from './commands/indexes/index.js';
import { insert } from './commands/insert.js';
import { INSPECTION_COMMANDS } from './commands/inspection/index.js';
import { execute, prepare } from './commands/prepared.js';
import { query } from './commands/query.js';
import { createMacro, dropFunction, dropMacro, resource } from './commands/session-objects.js';
import { reset, set } from './commands/settings.js';
import { TABLE_COMMANDS } from './commands/tables/index.js';
import { checkCommandWhitelist } from './statements/command-whitelist.js';
import { isLight } from './statements/light-statements.js';
import { checkReadOnly, isWrite } from './statements/read-only.js';
import { rethrowing, withRedactedErrors } from './statements/redacted-errors.js';
import { blameVanishedTable } from './analysis/vanished-tables.js';

const COMPILERS: Compilers<Statement> = {
  query,
  insert,
  explain,
  set,
  reset,
  resource,
  'create-macro': createMacro,
  'drop-macro': dropMacro,
  'drop-function': dropFunction,
  'reload-functions': () => action(() => undefined),
  prepare,
  execute,
  ...TABLE_COMMANDS,
  ...INSPECTION_COMMANDS,
  ...VERSIONED_COMMANDS,
  ...INDEX_COMMANDS,
  ...CALL_COMMANDS,
};

const compileStatement: Compiler<Statement> = (statement, context) =>
  (COMPILERS[statement.kind] as Compiler<Statement>)(statement, context);

async function explain({ statement, analyze }: StatementOf<'explain'>, context: StatementContext): Promise<Command> {
  const command = await compileStatement(statement, context);
  const title = statement.kind.replaceAll('-', ' ').toUpperCase();
  return listing(['Explain'], async () => oneColumn((await command.explain?.(analyze)) ?? [title]));
}

export function compile(text: string, context: StatementContext): Promise<Command> {
  const { session, settings } = context;
  const substituted = session.substitute(withoutCommandComments(text));
  if (substituted.includes('${env:'))
    context.log('WARN', 'An ${env:…} stays as text, since it is not set or not in skep.exposed.environment.');
  return withRedactedErrors(substituted, session, async () => {
    const pacer = new Pacer(context.signal);
    const statement = await parseInSlices(substituted, settings, context.signal);
    checkReadOnly(statement, session);
    checkCommandWhitelist(statement, settings);
    const command = await rethrowing(
      () => compileStatement(statement, context),
      (error) => blameVanishedTable(error, context),
    );
    if (pacer.isOverdue()) await pacer.pause();
    const run = () =>
      isWrite(statement) ? command.run().finally(() => context.engine.forgetChangedFiles?.()) : command.run();
    return { ...command, run, isLight: isLight(statement, substituted) };
  });
}
