import { parseDuration } from './values.js';

/**
 * Its key may stand for a family of keys: `<name>` is one part with no dot, and `*` is any text. A key takes its own
 * definition, or else that of the family with the most literal text.
 */
export interface SettingDefinition {
  readonly default: string;
  readonly description: string;
  /** Returns what a valid value looks like, when `value` is not one. */
  readonly check?: (value: string) => string | undefined;
  /** A session may give it a value that fails the check, as Hive lets it. */
  readonly uncheckedByHive?: boolean;
  /** Of a duration: the milliseconds in the unit of a number that names none. */
  readonly bareUnit?: number | undefined;
  /** Fixed when the server starts; a session cannot change it. */
  readonly serverOnly?: boolean;
  /** A session can change it only while authentication is off, as it says where the server connects, or as whom. */
  readonly guarded?: boolean;
  /** Its value is never shown or logged. */
  readonly secret?: boolean;
}

/** Any text; empty by default. */
export const freeText = (description: string): SettingDefinition => ({ default: '', description });

export const flag = (value: boolean, description: string): SettingDefinition => ({
  default: String(value),
  description,
  check: (text) => (/^(true|false)$/i.test(text) ? undefined : 'true or false'),
  uncheckedByHive: true,
});

export const integer = (value: number, min: number, max: number, description: string): SettingDefinition => ({
  default: String(value),
  description,
  check: (text) =>
    /^[-+]?\d+$/.test(text) && Number(text) >= min && Number(text) <= max
      ? undefined
      : `a whole number from ${min} to ${max}`,
});

/** Hive's and Hadoop's keys each have a unit for a bare number. Without one, only 0 may be bare. */
export const duration = (value: string, description: string, bare?: 'ms' | 's'): SettingDefinition => ({
  default: value,
  description: bare ? `${description} A bare number is in ${bare === 's' ? 'seconds' : 'milliseconds'}.` : description,
  bareUnit: bare && parseDuration(`1${bare}`),
  check: (text) => (parseDuration(text, bare && 1) === undefined ? 'a duration such as 30s, 5m or 2h' : undefined),
});

export const choice = (values: readonly [string, ...string[]], description: string): SettingDefinition => ({
  default: values[0],
  description,
  check: (text) => (values.some((v) => v.toLowerCase() === text.toLowerCase()) ? undefined : values.join(' or ')),
});

export const server = (definition: SettingDefinition): SettingDefinition => ({ ...definition, serverOnly: true });

export const guarded = (definition: SettingDefinition): SettingDefinition => ({ ...definition, guarded: true });

export const secret = (definition: SettingDefinition): SettingDefinition => ({ ...definition, secret: true });

export const MAX_INT = 2 ** 31 - 1;
