// The script that each session starts with, `.hiverc`.
import { existsSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { statementsOf } from '../compiler/parser/split-script.js';
import type { Settings } from '../core/settings/settings.js';
import { configurationFile } from './configuration.js';

export const readScript = (file: string): string[] => statementsOf(readFileSync(file, 'utf8').replace(/^\ufeff/, ''));

/** It need not exist. */
export function globalInitFile(settings: Settings): string | undefined {
  const location = settings.text('hive.server2.global.init.file.location');
  if (location === '') return configurationFile('.hiverc');
  return path.resolve(location, statSync(location, { throwIfNoEntry: false })?.isDirectory() ? '.hiverc' : '');
}

export function globalInitStatements(settings: Settings): string[] {
  const file = globalInitFile(settings);
  return file !== undefined && existsSync(file) ? readScript(file) : [];
}
