import { parseInSlices } from '../compiler/parser/parse.js';
import { withoutCommandComments } from '../compiler/parser/session-commands.js';
import type { Statement, StatementOf } from '../compiler/syntax/statements.js';
import { Workload } from '../compiler/workload.js';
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
import { bindParameters, type Parameter } from './statements/parameters.js';
import { checkReadOnly, isWrite } from './statements/read-only.js';
import { redacting, rethrowing, withRedactedErrors } from './statements/redacted-errors.js';
import { blameVanishedTable } from './analysis/vanished-tables.js';
import type { Compiled } from './threads/protocol.js';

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

export interface StatementSource {
  readonly text: string;
  readonly parameters?: readonly Parameter[] | undefined;
}

/** Merely searching a longer text would hold the main thread for too long. */
export const MAX_SHARED_LENGTH = 1_000_000;

const WITH_QUERIES = new Set<Statement['kind']>([
  'query',
  'insert',
  'execute',
  'change-rows',
  'create-table',
  'create-view',
  'create-macro',
  'prepare',
]);

/** Only these can run on another thread: other kinds change the session itself, or give the catalog functions to call. */
const mayHaveQuery = (statement: Statement): boolean =>
  statement.kind === 'explain' ? mayHaveQuery(statement.statement) : WITH_QUERIES.has(statement.kind);

function textOf({ text, parameters }: StatementSource, { session, workload, log }: StatementContext): string {
  if (parameters?.length) workload.add('character in one step', text.length);
  const bound = parameters?.length ? bindParameters(session.substitute(text), parameters) : text;
  const substituted = session.substitute(withoutCommandComments(bound));
  workload.add('character', substituted.length);
  if (substituted.includes('${env:'))
    log('WARN', 'An ${env:…} stays as text, since it is not set or not in skep.exposed.environment.');
  return substituted;
}

async function compileParsed(statement: Statement, text: string, context: StatementContext): Promise<Command> {
  const pacer = new Pacer(context.signal);
  checkReadOnly(statement, context.session);
  checkCommandWhitelist(statement, context.settings);
  const command = await rethrowing(
    () => compileStatement(statement, context),
    (error) => blameVanishedTable(error, context),
  );
  if (pacer.isOverdue()) await pacer.pause();
  const run = () =>
    isWrite(statement) ? command.run().finally(() => context.engine.forgetChangedFiles?.()) : command.run();
  return { ...command, run, isLight: isLight(statement, text) };
}

/** On the main thread. Gives undefined if the statement proves too large for that. */
async function compileSmall(source: StatementSource, context: StatementContext): Promise<Command | undefined> {
  const { session, settings, signal } = context;
  const workload = new Workload(settings.number('skep.statement.thread.threshold'));
  const metered = { ...context, workload };
  try {
    const text = textOf(source, metered);
    const command = await withRedactedErrors(text, session, async () => {
      const statement = await parseInSlices(text, settings, signal, workload);
      if (!mayHaveQuery(statement)) workload.lift();
      return compileParsed(statement, text, metered);
    });
    return workload.isExceeded ? undefined : command;
  } catch (error) {
    if (workload.isExceeded) return undefined;
    throw error;
  } finally {
    workload.lift();
  }
}

/** On a thread of the statement's own. */
export async function compileLarge(source: StatementSource, context: StatementContext): Promise<Compiled> {
  const { session, settings, signal, workload } = context;
  const text = textOf(source, context);
  const statement = await parseInSlices(text, settings, signal, workload).catch(redacting(text, session));
  if (!mayHaveQuery(statement)) return { statement };
  return withRedactedErrors(text, session, () => compileParsed(statement, text, context));
}

export async function compile(source: StatementSource, context: StatementContext): Promise<Command> {
  const { text } = source;
  const small = text.length <= MAX_SHARED_LENGTH ? await compileSmall(source, context) : undefined;
  const compiled = small ?? (await context.threads.compile(source, context));
  if (!('statement' in compiled)) return compiled;
  return withRedactedErrors(text, context.session, () => compileParsed(compiled.statement, text, context));
}
