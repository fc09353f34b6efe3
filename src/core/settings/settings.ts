import { entriesUnder } from '../lists.js';
import { SETTINGS, type SettingKey } from './definitions.js';
import type { SettingDefinition } from './kinds.js';
import { REFUSALS } from './refused.js';
import { parseDuration, parseList, resolveTimeZone } from './values.js';

const isFamily = (key: string) => /[<*]/.test(key);
const literalLength = (family: string) => family.replace(/<\w+>|\*/g, '').length;
const patternOf = (family: string, flags = '') =>
  new RegExp(`^${family.replaceAll('.', '\\.').replaceAll('*', '[^]*').replace(/<\w+>/g, '[^.]+')}$`, flags);

/** Gives the function that finds the entry of a key, or else that of its narrowest family. */
function indexByKey<T>(entries: readonly (readonly [string, T])[]): (key: string) => T | undefined {
  const exact = new Map(entries.filter(([key]) => !isFamily(key)));
  const families = entries
    .filter(([key]) => isFamily(key))
    .sort(([a], [b]) => literalLength(b) - literalLength(a))
    .map(([family, value]) => ({ pattern: patternOf(family), value }));
  return (key) => exact.get(key) ?? families.find(({ pattern }) => pattern.test(key))?.value;
}

const DECLARED: readonly (readonly [string, SettingDefinition])[] = Object.entries(SETTINGS);
const DEFINITIONS = new Map(DECLARED.filter(([key]) => !isFamily(key)));

export const definitionOf = indexByKey(DECLARED);

const forEachBucket = (key: string) => (key.startsWith('fs.s3a.') ? [key.replace('fs.s3a.', '$&bucket.*.')] : []);

export const refusalOf = indexByKey(
  REFUSALS.flatMap((refusal) =>
    [...refusal.keys, ...refusal.keys.flatMap(forEachBucket)].map((key) => [key, refusal] as const),
  ),
);

const OTHER_NAMES = new Map([
  ['fs.default.name', 'fs.defaultFS'],
  ['metastore.thrift.uris', 'hive.metastore.uris'],
  ['metastore.default.partition.name', 'hive.exec.default.partition.name'],
  ['metastore.msck.path.validation', 'hive.msck.path.validation'],
]);

/** The name under which Skep knows a key that Hadoop or the metastore also has another name for. */
export function canonicalKey(key: string): string {
  const inHive = `hive.${key}`;
  const isMetastores = key.startsWith('metastore.') && (DEFINITIONS.has(inHive) || refusalOf(inHive));
  return OTHER_NAMES.get(key) ?? (isMetastores ? inHive : key);
}

/** Why Skep cannot do as `value` asks, as sentences; undefined when it can. The value may hold a secret, so is left out. */
export function refusalProblem(key: string, value: string, { changed }: Settings): string | undefined {
  const { takes = [], takesIf, reason } = refusalOf(key) ?? {};
  const text = value.trim();
  if (reason === undefined || text === '' || takesIf?.test(text, changed)) return undefined;
  if (takes.some((taken) => patternOf(taken, 'i').test(text))) return undefined;
  return `The setting ${key} is not supported${takes.length > 0 || takesIf ? ' with this value' : ''}. ${reason}`;
}

/** Why `value` is not one that `key` takes, as a sentence; undefined when it is. */
export function settingProblem(key: string, value: string): string | undefined {
  const definition = definitionOf(key);
  if (!definition) return key.startsWith('skep.') ? `There is no setting named ${key}.` : undefined;
  const expected = definition.check?.(value);
  return expected && `The setting ${key} must be ${expected}${definition.secret ? '' : `, not '${value}'`}.`;
}

/** An immutable set of values over the defaults, so a running statement is not affected by a later SET. */
export class Settings {
  constructor(readonly changed: ReadonlyMap<string, string> = new Map()) {}

  /** The caller has checked the value with `settingProblem`. Undefined returns the key to its default. */
  with(key: string, value: string | undefined): Settings {
    const changed = new Map(this.changed);
    if (value === undefined) changed.delete(key);
    else changed.set(key, value);
    return new Settings(changed);
  }

  lookup(key: string): string | undefined {
    return this.changed.get(key) ?? DEFINITIONS.get(key)?.default;
  }

  /** Every value, defaults included. */
  all(): Map<string, string> {
    return new Map([...[...DEFINITIONS].map(([key, { default: value }]) => [key, value] as const), ...this.changed]);
  }

  /** The values that were set under a prefix such as `fs.s3a.`, by the rest of their keys. */
  under(prefix: string): Map<string, string> {
    return entriesUnder(this.changed, prefix);
  }

  text(key: SettingKey): string {
    return this.changed.get(key) ?? SETTINGS[key].default;
  }

  /** As in Hadoop, a value that is neither true nor false means the default. */
  flag(key: SettingKey): boolean {
    const text = this.text(key).trim().toLowerCase();
    return (text === 'true' || text === 'false' ? text : SETTINGS[key].default) === 'true';
  }

  number(key: SettingKey): number {
    return Number(this.text(key));
  }

  list(key: SettingKey): string[] {
    return parseList(this.text(key));
  }

  millis(key: SettingKey): number {
    return parseDuration(this.text(key), DEFINITIONS.get(key)?.bareUnit) ?? 0;
  }

  get timeZone(): string {
    return resolveTimeZone(this.text('hive.local.time.zone')) ?? 'UTC';
  }
}
