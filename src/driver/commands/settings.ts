import type { StatementOf } from '../../compiler/syntax/statements.js';
import { protectionOf } from '../../core/settings/access.js';
import { isLocked } from '../../core/settings/changes.js';
import { isHiddenSetting, redactText } from '../../core/settings/redaction.js';
import { action, listing, oneColumn, type Command, type StatementContext } from '../command.js';
import { keyOf } from '../session-state.js';

export function set({ key, value, all }: StatementOf<'set'>, { session, log }: StatementContext): Command {
  const warn = (message: string) => log('WARN', message);
  if (key !== undefined && value !== undefined)
    return { ...action(() => session.set(key, value, warn)), immediate: true };
  const isHidden = (name: string) => isHiddenSetting(session.serverSettings, keyOf(name));
  const valueOf = (name: string) => {
    const text = session.lookup(name);
    return text === undefined || name.startsWith('hivevar:') ? text : session.substitute(text);
  };
  const line = (name: string, text: string | undefined) =>
    text === undefined ? `${name} is undefined` : `${name}=${redactText(text)}`;
  const lines = () => {
    if (key !== undefined) return [isHidden(key) ? `${key} is a hidden config` : line(key, valueOf(key))];
    const settings = all ? session.settings.all() : session.settings.changed;
    return [...settings, ...session.variables]
      .flatMap(([name, text]) => (isHidden(name) ? [] : line(name, text)))
      .sort();
  };
  return { ...listing(['set'], () => oneColumn(lines())), immediate: true };
}

export function reset({ keys, toDefault }: StatementOf<'reset'>, { session }: StatementContext): Command {
  const { serverSettings } = session;
  const restore = () => {
    if (keys.length === 0) session.settings = serverSettings;
    for (const key of keys.map(keyOf)) {
      const isProtected = protectionOf(serverSettings, key) !== undefined || isLocked(serverSettings, key);
      session.settings = session.settings.with(
        key,
        toDefault && !isProtected ? undefined : serverSettings.changed.get(key),
      );
    }
  };
  return { ...action(restore), immediate: true };
}
