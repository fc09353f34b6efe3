// What a session may do to its settings: by SET, in its URL or for one statement.
import { settingError } from '../errors.js';
import { protectionOf } from './access.js';
import { SETTINGS } from './definitions.js';
import { isHiddenSetting } from './redaction.js';
import { canonicalKey, definitionOf, refusalProblem, settingProblem, type Settings } from './settings.js';

const STRICT_CHECKS = Object.keys(SETTINGS).filter((key) => key.startsWith('hive.strict.checks.'));

/** The settings that a misspelling would switch off, each with the value under which it protects. */
const SAFEGUARDS = new Map([
  ...STRICT_CHECKS.map((key) => [key, 'true'] as const),
  ['hive.mapred.mode', 'strict'],
  ['hive.error.on.empty.partition', 'true'],
  ['hive.exec.dynamic.partition', 'false'],
  ['hive.exec.drop.ignorenonexistent', 'false'],
  ['hive.insert.into.external.tables', 'false'],
  ['hive.ctas.external.tables', 'false'],
]);

/** Hive does not check these values, so scripts with a misspelt one have always run. */
function toleratesMisspelling(settings: Settings, key: string): boolean {
  const affected = key === 'hive.mapred.mode' ? [key, ...STRICT_CHECKS] : [key];
  const isProtecting = (each: string) => settings.lookup(each)?.toLowerCase() === SAFEGUARDS.get(each);
  return definitionOf(key)?.uncheckedByHive === true && !key.startsWith('skep.') && !affected.some(isProtecting);
}

/** As in Hive, a change to such a key is passed over. */
export const isLocked = (settings: Settings, key: string): boolean =>
  settings.list('hive.conf.locked.list').map(canonicalKey).includes(key);

/** Scripts for Hive often state how S3 is to encrypt. A secret is left out, since this would confirm a guess at it. */
const repeatsS3Setting = (settings: Settings, key: string, value: string) =>
  key.startsWith('fs.s3a.') && settings.changed.get(key) === value && !isHiddenSetting(settings, key);

/** `settings` with a key set. `warn` is told of a change that does not do what it says. */
export function changeSetting(
  settings: Settings,
  name: string,
  value: string,
  warn?: (message: string) => void,
): Settings {
  const key = canonicalKey(name);
  if (isLocked(settings, key)) {
    warn?.(`${key} is in hive.conf.locked.list, and stays as it is.`);
    return settings;
  }
  if (repeatsS3Setting(settings, key, value)) return settings;
  const refusal = protectionOf(settings, key) ?? refusalProblem(key, value, settings);
  if (refusal) throw settingError(refusal);
  const problem = settingProblem(key, value);
  if (problem && !toleratesMisspelling(settings, key)) throw settingError(problem);
  if (problem) warn?.(`${problem} As in Hive, it counts as ${definitionOf(key)?.default || 'off'}.`);
  return settings.with(key, value);
}
