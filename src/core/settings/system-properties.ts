// What stands in for the standard properties of Hive's JVM, as in `${system:user.name}`. None of them is a secret.
import os from 'node:os';
import path from 'node:path';
import { serverTimeZone } from './values.js';

/** Undefined for a container's user that has no name. */
export function systemUser(): string | undefined {
  try {
    return os.userInfo().username;
  } catch {
    return undefined;
  }
}

const PROPERTIES = new Map<string, () => string | undefined>([
  ['user.name', () => systemUser() ?? 'hive'],
  ['user.home', os.homedir],
  ['user.dir', () => process.cwd()],
  ['user.timezone', serverTimeZone],
  ['java.io.tmpdir', os.tmpdir],
  ['os.name', os.type],
  ['file.encoding', () => 'UTF-8'],
  ['file.separator', () => path.sep],
  ['path.separator', () => path.delimiter],
  ['line.separator', () => os.EOL],
]);

export const systemProperty = (name: string): string | undefined => PROPERTIES.get(name)?.();

/** `${name}`, in a statement or in a setting's value. */
export const VARIABLE = /\$\{([^}$ ]+)\}/g;
