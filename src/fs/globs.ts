// Hadoop's path patterns.
import { readdir, stat } from 'node:fs/promises';
import path from 'node:path';
import { invalid, systemCodeOf } from '../core/errors.js';
import { compareText } from '../core/values.js';
import { localPath } from './location.js';
import type { PathGuard } from './path-guard.js';

const MAX_ALTERNATIVES = 10_000;
const TOKEN = /\\.|\[[!^]?[^\]]+\]|./gsu;

/** Hive passes over these wherever it lists files. */
export const isHidden = (name: string): boolean => name.startsWith('.') || name.startsWith('_');

/** `a{b,c}` is `ab` and `ac`. */
function expandBraces(pattern: string): string[] {
  const done: string[] = [];
  for (const pending = [pattern]; pending.length > 0;) {
    const next = pending.pop() ?? '';
    const group = /(?<!\\)\{([^{}]*)\}/.exec(next);
    if (!group) done.push(next);
    else pending.push(...(group[1] ?? '').split(',').map((choice) => next.replace(group[0], () => choice)));
    if (done.length + pending.length > MAX_ALTERNATIVES)
      throw invalid(`The pattern ${pattern} has too many alternatives`);
  }
  return done;
}

function tokenMatches(token: string, character: string): boolean {
  if (token === '?') return true;
  const [, negation, members] = /^\[([!^]?)(.+)\]$/su.exec(token) ?? [];
  if (members === undefined) return character === token.replace(/^\\(?=.)/s, '');
  const ranges = [...members.matchAll(/(.)(?:-(.))?/gsu)];
  return ranges.some(([, low = '', high = low]) => character >= low && character <= high) === (negation === '');
}

// Not a regular expression: many stars in a row would make one backtrack for ever.
function nameMatches(pattern: string, name: string): boolean {
  const characters = [...name];
  let reached = [true, ...characters.map(() => false)];
  for (const token of pattern.match(TOKEN) ?? []) {
    const [before, first] = [reached, reached.indexOf(true)];
    if (first < 0) return false;
    reached = before.map((_, i) =>
      token === '*' ? i >= first : before[i - 1] === true && tokenMatches(token, characters[i - 1] ?? ''),
    );
  }
  return reached.at(-1) === true;
}

function absentAs<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (['ENOENT', 'ENOTDIR'].includes(String(systemCodeOf(error)))) return fallback;
    throw error;
  };
}

async function visibleIn(directory: string, guard: PathGuard): Promise<string[]> {
  const names = await readdir(guard.readable(directory)).catch(absentAs([]));
  return names.filter((name) => !isHidden(name)).map((name) => path.join(directory, name));
}

async function expand(pattern: string, guard: PathGuard): Promise<string[]> {
  let found: string[] = [path.sep];
  for (const part of pattern.split(path.sep)) {
    if (!/[*?[\\]/.test(part)) found = found.map((directory) => path.join(directory, part));
    else {
      const entries = await Promise.all(found.map((directory) => visibleIn(directory, guard)));
      found = entries.flat().filter((entry) => nameMatches(part, path.basename(entry)));
    }
  }
  return found;
}

/** Undefined when there is nothing at `entry`. */
async function filesAt(entry: string, guard: PathGuard): Promise<string[] | undefined> {
  const status = await stat(guard.readable(entry)).catch(absentAs(undefined));
  if (!status) return undefined;
  if (status.isFile()) return isHidden(path.basename(entry)) ? [] : [entry];
  if (!status.isDirectory()) throw invalid(`${entry} is neither a file nor a directory`);
  const files: string[] = [];
  for (const inner of await visibleIn(entry, guard)) files.push(...((await filesAt(inner, guard)) ?? []));
  return files;
}

/** The files that a path or pattern names, with those in the directories that it names, sorted. Undefined if none. */
export async function findFiles(location: string, guard: PathGuard): Promise<string[] | undefined> {
  const local = localPath(location);
  const isPattern = /[*?[{\\]/.test(local) && !(await stat(local).catch(() => undefined));
  const entries = isPattern ? await Promise.all(expandBraces(local).map((each) => expand(each, guard))) : [[local]];
  const files = new Set<string>();
  for (const entry of entries.flat()) for (const file of (await filesAt(entry, guard)) ?? []) files.add(file);
  return files.size > 0 ? [...files].sort(compareText) : undefined;
}
