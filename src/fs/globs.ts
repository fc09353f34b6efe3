// Hadoop's path patterns.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import { compareText } from '../core/data/values.js';
import { invalid } from '../core/errors.js';
import { mapConcurrently } from '../core/lists.js';
import type { FileStore } from './file-store.js';
import { unlessMissing } from './file-system.js';
import { ancestorsOf, joinPath, pathOf } from './location.js';
import { supports } from './schemes.js';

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

async function visibleIn(directory: string, fileStore: FileStore): Promise<string[]> {
  const entries = await fileStore.list(directory);
  return entries.filter(({ name }) => !isHidden(name)).map(({ name }) => joinPath(directory, name));
}

async function expand(root: string, pattern: string, fileStore: FileStore): Promise<string[]> {
  let found = [root];
  for (const part of pattern.split(path.sep)) {
    if (!/[*?[\\]/.test(part)) found = found.map((directory) => joinPath(directory, part));
    else {
      const entries = await Promise.all(found.map((directory) => visibleIn(directory, fileStore)));
      found = entries.flat().filter((entry) => nameMatches(part, path.basename(entry)));
    }
  }
  return found;
}

export const isPattern = (given: string): boolean => /[*?[{\\]/.test(given);

/** The files and directories that a path matches, sorted. `root` is a start of it that is taken as it is. */
export async function expandPattern(
  pattern: string,
  fileStore: FileStore,
  root = ancestorsOf(pattern).at(-1) ?? path.sep,
): Promise<string[]> {
  const lists = await mapConcurrently(expandBraces(pattern.slice(root.length)), (each) =>
    expand(root, each, fileStore),
  );
  const entries = [...new Set(lists.flat())].sort(compareText);
  const kinds = await mapConcurrently(entries, (entry) => fileStore.kindOf(entry));
  return entries.filter((_, i) => kinds[i]);
}

async function objectsAt(entry: string, fileStore: FileStore): Promise<string[]> {
  if (await fileStore.stat(entry)) return isHidden(path.basename(entry)) ? [] : [entry];
  const visible = (await fileStore.walk(entry)).filter(({ name }) => !name.split('/').some(isHidden));
  return visible.map(({ name }) => joinPath(entry, name));
}

/** Undefined when there is nothing at `entry`. */
async function filesAt(entry: string, fileStore: FileStore): Promise<string[] | undefined> {
  if (!supports(entry, 'direct-access')) return objectsAt(entry, fileStore);
  const status = await unlessMissing(stat(fileStore.guard.readable(entry)), undefined);
  if (!status) return undefined;
  if (status.isFile()) return isHidden(path.basename(entry)) ? [] : [entry];
  if (!status.isDirectory()) throw invalid(`${entry} is neither a file nor a directory`);
  const files: string[] = [];
  for (const inner of await visibleIn(entry, fileStore)) files.push(...((await filesAt(inner, fileStore)) ?? []));
  return files;
}

/** The files that a path or pattern names, with those in the directories that it names, sorted. Undefined if none. */
export async function findFiles(location: string, fileStore: FileStore): Promise<string[] | undefined> {
  const given = pathOf(location);
  const isThere = () =>
    (supports(given, 'direct-access') ? stat(given) : fileStore.kindOf(given)).catch(() => undefined);
  const entries = isPattern(given) && !(await isThere()) ? await expandPattern(given, fileStore) : [given];
  const files = new Set<string>();
  for (const entry of entries) for (const file of (await filesAt(entry, fileStore)) ?? []) files.add(file);
  return files.size > 0 ? [...files].sort(compareText) : undefined;
}
