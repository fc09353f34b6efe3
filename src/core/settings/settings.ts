import { SETTINGS, type SettingKey } from './definitions.js';
import type { SettingDefinition } from './kinds.js';
import { parseDuration, parseList, resolveTimeZone } from './values.js';

const isFamily = (key: string) => /[<*]/.test(key);
const literalLength = (family: string) => family.replace(/<\w+>|\*/g, '').length;
const patternOf = (family: string) =>
  new RegExp(`^${family.replaceAll('.', '\\.').replaceAll('*', '[^]*').replace(/<\w+>/g, '[^.]+')}$`);

const DECLARED: readonly (readonly [string, SettingDefinition])[] = Object.entries(SETTINGS);
const DEFINITIONS = new Map(DECLARED.filter(([key]) => !isFamily(key)));
const FAMILIES = DECLARED.filter(([key]) => isFamily(key))
  .sort(([a], [b]) => literalLength(b) - literalLength(a))
  .map(([family, definition]) => ({ pattern: patternOf(family), definition }));

export const definitionOf = (key: string): SettingDefinition | undefined =>
  DEFINITIONS.get(key) ?? FAMILIES.find(({ pattern }) => pattern.test(key))?.definition;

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
    const found = [...this.changed].filter(([key]) => key.startsWith(prefix));
    return new Map(found.map(([key, value]) => [key.slice(prefix.length), value]));
  }

  text(key: SettingKey): string {
    return this.changed.get(key) ?? SETTINGS[key].default;
  }

  flag(key: SettingKey): boolean {
    return this.text(key).toLowerCase() === 'true';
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
