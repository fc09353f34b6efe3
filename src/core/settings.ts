import { SETTINGS, type SettingKey } from './setting-definitions.js';
import type { SettingDefinition } from './setting-kinds.js';
import { parseDuration, resolveTimeZone } from './setting-values.js';

const DEFINITIONS: ReadonlyMap<string, SettingDefinition> = new Map(Object.entries(SETTINGS));

/** Why `value` cannot be given to `key`, as a sentence; undefined when it can. */
export function settingProblem(key: string, value: string, scope: 'server' | 'session'): string | undefined {
  const definition = DEFINITIONS.get(key);
  if (!definition) return key.startsWith('skep.') ? `There is no setting named ${key}.` : undefined;
  if (definition.serverOnly && scope === 'session') return `Cannot modify ${key} at runtime.`;
  const expected = definition.check?.(value);
  return expected && `The setting ${key} must be ${expected}, not '${value}'.`;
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

  text(key: SettingKey): string {
    return this.changed.get(key) ?? SETTINGS[key].default;
  }

  flag(key: SettingKey): boolean {
    return this.text(key).toLowerCase() === 'true';
  }

  number(key: SettingKey): number {
    return Number(this.text(key));
  }

  millis(key: SettingKey): number {
    return parseDuration(this.text(key), key.endsWith('.seconds') ? 1000 : 1) ?? 0;
  }

  get timeZone(): string {
    return resolveTimeZone(this.text('hive.local.time.zone')) ?? 'UTC';
  }
}
