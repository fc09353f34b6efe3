import type { StatementOf } from '../../compiler/syntax/statements.js';
import { settingProblem } from '../../core/settings.js';
import { action, listing, oneColumn, type Command, type StatementContext } from '../command.js';

export function set({ key, value, all }: StatementOf<'set'>, { session }: StatementContext): Command {
  if (key !== undefined && value !== undefined) return { ...action(() => session.set(key, value)), immediate: true };
  const lines = () => {
    if (key !== undefined)
      return [session.lookup(key) === undefined ? `${key} is undefined` : `${key}=${session.lookup(key)}`];
    const settings = all ? session.settings.all() : session.settings.changed;
    return [...settings, ...session.variables].map(([name, text]) => `${name}=${text}`).sort();
  };
  return { ...listing(['set'], () => oneColumn(lines())), immediate: true };
}

export function reset({ keys, toDefault }: StatementOf<'reset'>, { session }: StatementContext): Command {
  const { serverSettings } = session;
  const restore = () => {
    if (keys.length === 0) session.settings = serverSettings;
    for (const key of keys) {
      const isServerOnly = settingProblem(key, session.settings.lookup(key) ?? '', 'session') !== undefined;
      session.settings = session.settings.with(
        key,
        toDefault && !isServerOnly ? undefined : serverSettings.changed.get(key),
      );
    }
  };
  return { ...action(restore), immediate: true };
}
