// Who may do what. It all follows from settings that no session can change.
import { OPEN_METHODS } from './areas/security.js';
import type { SettingKey } from './definitions.js';
import { canonicalKey, definitionOf, type Settings } from './settings.js';

/** In upper case; none when anyone may connect. */
export const authenticationMethods = (settings: Settings): string[] =>
  settings
    .list('hive.server2.authentication')
    .map((method) => method.toUpperCase())
    .filter((method) => !OPEN_METHODS.includes(method));

export const isAuthenticationOn = (settings: Settings): boolean => authenticationMethods(settings).length > 0;

/** A directory may take `Bob`, `böb` and `bob@domain` for `bob`, so a list that restricts must too. */
export const isReadOnlyUser = (settings: Settings, user: string): boolean =>
  settings
    .list('skep.users.readonly')
    .some((listed) =>
      [user, user.replace(/@.*/, '')].some((name) => name.localeCompare(listed, 'en', { sensitivity: 'base' }) === 0),
    );

/** Whether `user` may see and stop the sessions and queries of `owner`. */
export const mayManage = (settings: Settings, user: string, owner: string): boolean =>
  !isAuthenticationOn(settings) || user === owner || settings.list('hive.users.in.admin.role').includes(user);

/** Whether `user` may open sessions in the name of others. A read-only user could otherwise borrow a writer's. */
export const mayImpersonate = (settings: Settings, user: string): boolean =>
  settings.flag('hive.server2.allow.user.substitution') &&
  (!isAuthenticationOn(settings) ||
    (settings.list('skep.users.proxy').includes(user) && !isReadOnlyUser(settings, user)));

/** Whether statements may call the built-in function of this name, which is in lower case. */
export function mayCall(settings: Settings, name: string): boolean {
  const isIn = (list: SettingKey) => settings.list(list).some((listed) => listed.toLowerCase() === name);
  const whitelist = 'hive.server2.builtin.udf.whitelist';
  return !isIn('hive.server2.builtin.udf.blacklist') && (settings.text(whitelist) === '' || isIn(whitelist));
}

/** As in Hive, an entry of such a list covers every key that starts with it. */
export const isKeyListed = (settings: Settings, list: SettingKey, key: string): boolean =>
  settings.list(list).some((start) => key.startsWith(start) || key === canonicalKey(start));

/** Why a session cannot change `key`, as a sentence; undefined when it can. */
export function protectionOf(settings: Settings, key: string): string | undefined {
  const { serverOnly, guarded } = definitionOf(key) ?? {};
  if (serverOnly || isKeyListed(settings, 'hive.conf.restricted.list', key)) return `Cannot modify ${key} at runtime.`;
  return guarded && isAuthenticationOn(settings)
    ? `Cannot modify ${key} at runtime while authentication is on; set it in the server's configuration.`
    : undefined;
}
