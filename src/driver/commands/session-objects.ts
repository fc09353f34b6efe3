// Macros and resources, which live as long as their session.
import { analyzeMacro } from '../../compiler/analyzer/macros.js';
import type { StatementOf } from '../../compiler/syntax/statements.js';
import { ErrorCode, invalid, semanticError } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import { builtInFunction } from '../../functions/registry.js';
import { beginAnalysis } from '../analysis/analysis.js';
import { action, listing, oneColumn, type Command, type StatementContext } from '../command.js';

export async function createMacro(
  { name, macro }: StatementOf<'create-macro'>,
  context: StatementContext,
): Promise<Command> {
  const repeated = firstDuplicate(macro.parameters.map((parameter) => parameter.name));
  if (repeated !== undefined) throw invalid(`At least one parameter name was used more than once: ${repeated}`);
  const analyzed = analyzeMacro(macro, await beginAnalysis(macro, context));
  return action(() => context.session.original.defineMacro(name, analyzed));
}

export function dropMacro(
  { name, ifExists }: StatementOf<'drop-macro'>,
  { session, settings }: StatementContext,
): Command {
  if (
    session.functions.resolve(name)?.scope !== 'session' &&
    !ifExists &&
    !settings.flag('hive.exec.drop.ignorenonexistent')
  ) {
    throw semanticError(ErrorCode.invalidFunction, `Invalid function ${name}`);
  }
  return action(() => session.dropMacro(name));
}

export function dropFunction(
  { name, ifExists }: StatementOf<'drop-function'>,
  { settings }: StatementContext,
): Command {
  if (builtInFunction(name)) throw invalid(`Cannot drop native function ${name}`);
  if (!ifExists && !settings.flag('hive.exec.drop.ignorenonexistent'))
    throw semanticError(ErrorCode.invalidFunction, `Invalid function ${name}`);
  return action(() => undefined);
}

export function resource({ verb, type, paths }: StatementOf<'resource'>, { session, log }: StatementContext): Command {
  const known = session.resources.get(type) ?? [];
  if (verb === 'list') return listing(['resource'], () => oneColumn(known));
  if (verb === 'add' && paths.length === 0) throw invalid(`ADD ${type.toUpperCase()} needs a path`);
  return action(() => {
    const others = paths.length === 0 ? [] : known.filter((path) => !paths.includes(path));
    session.resources.set(type, verb === 'add' ? [...others, ...paths] : others);
    if (verb === 'add')
      log(
        'WARN',
        `Skep runs no Java and no scripts, so ${paths.join(', ')} was not loaded. Its table formats are built in.`,
      );
  });
}
