// The functions and settings that the server has.
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { invalid } from '../../../core/errors.js';
import { nameMatcher } from '../../../core/names.js';
import { SETTINGS } from '../../../core/settings/definitions.js';
import { listing, oneColumn, type Command, type StatementContext } from '../../command.js';

export const showFunctions = ({ pattern }: StatementOf<'show-functions'>, { session }: StatementContext): Command =>
  listing(['tab_name'], () => oneColumn(session.functions.names().filter(nameMatcher(pattern))));

export const describeFunction = (
  { name, extended }: StatementOf<'describe-function'>,
  { session }: StatementContext,
): Command =>
  listing(['tab_name'], () => {
    const { definition, scope } = session.functions.resolve(name) ?? {};
    if (!definition) return [[`Function '${name}' does not exist.`]];
    const synonyms = definition.names.filter((each) => each !== name);
    const details = [
      ...(synonyms.length > 0 ? [`Synonyms: ${synonyms.join(', ')}`] : []),
      `Function type:${scope === 'session' ? 'TEMPORARY' : 'BUILTIN'}`,
    ];
    return oneColumn([`${name}(${definition.usage}) - ${definition.description}`, ...(extended ? details : [])]);
  });

export function showConf({ key }: StatementOf<'show-conf'>): Command {
  const setting = Object.entries(SETTINGS).find(([name]) => name === key)?.[1];
  if (!setting) throw invalid(`${key} is not a setting that Skep acts on`);
  const type = /^(true|false)$/.test(setting.default) ? 'BOOLEAN' : /^\d+$/.test(setting.default) ? 'INT' : 'STRING';
  return listing(['default', 'type', 'desc'], () => [[setting.default, type, setting.description]]);
}
