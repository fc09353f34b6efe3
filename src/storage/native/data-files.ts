// Which files of a directory hold rows, and what new ones are called.
import type { Dirent } from 'node:fs';
import path from 'node:path';
import { refuseForeignEntry } from '../../catalog/foreign-tables.js';
import { systemCodeOf } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { compareText } from '../../core/data/values.js';
import type { Settings } from '../../core/settings/settings.js';
import { codecOfFile } from '../../formats/hadoop-codecs.js';
import { isHidden } from '../../fs/globs.js';
import type { PathGuard } from '../../fs/path-guard.js';
import { quickEntries, quickStat } from '../../fs/quick-calls.js';

export interface DataFile {
  /** Its path below the directory that was listed. */
  readonly name: string;
  readonly bytes: number;
  /** Changes when the contents do. */
  readonly version: string;
}

/** Sorted by name. A missing directory is an empty one. */
async function entriesOf(directory: string): Promise<Dirent[]> {
  try {
    return (await quickEntries(directory)).sort((a, b) => compareText(a.name, b.name));
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Throws if the entries show a foreign table, in `directory` or in the one that is `below` it. */
export async function visibleEntries(directory: string, below = ''): Promise<Dirent[]> {
  const entries = await entriesOf(path.join(directory, below));
  for (const entry of entries)
    refuseForeignEntry(directory, `${below && `${below}/`}${entry.name}${entry.isFile() ? '' : '/'}`);
  return entries.filter(({ name }) => !isHidden(name));
}

/** What `listDataFiles` gives for a local directory, from the objects of one in S3. */
export const dataFilesAmong = (objects: readonly DataFile[], directory: string): DataFile[] =>
  objects.flatMap(({ name, bytes, version }) => {
    refuseForeignEntry(directory, name);
    return bytes > 0 && !name.split('/').some(isHidden) ? [{ name, bytes, version }] : [];
  });

/** The files at any depth that are neither hidden nor empty, in order of name. */
export async function listDataFiles(directory: string, guard: PathGuard, below = ''): Promise<DataFile[]> {
  if (below === '') guard.listable(directory);
  const lists = await mapConcurrently(await visibleEntries(directory, below), async (entry) => {
    const name = path.join(below, entry.name);
    const file = path.join(directory, name);
    if (entry.isSymbolicLink()) guard.listable(file);
    const status = await quickStat(file);
    const version = `${status.size} ${status.mtimeMs} ${status.ctimeMs}`;
    if (!status.isDirectory()) return status.isFile() && status.size > 0 ? [{ name, bytes: status.size, version }] : [];
    return listDataFiles(directory, guard, name);
  });
  return lists.flat();
}

/** The name that Hive gives to the file of a bucket, or of an unbucketed write as bucket 0. A codec's ending stays. */
export function writtenFileName(file: { readonly path: string }, bucket: number, settings?: Settings): string {
  const codecEnding = (name: string) => (codecOfFile(name) ? path.extname(name) : '');
  const name = `${String(bucket).padStart(6, '0')}_0${settings?.text('hive.output.file.extension') ?? ''}`;
  // Readers choose a codec by the ending, so only the true one may stand there.
  return name.slice(0, name.length - codecEnding(name).length) + codecEnding(file.path);
}

export function bucketOfFile(name: string): number | undefined {
  const digits = /^(\d+)_\d+/.exec(name)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Adds to `taken`, and returns, `name` or else the first free `name_copy_N`, with the extension kept last. */
export function claimName(name: string, taken: Set<string>): string {
  const { name: stem, ext } = path.parse(name);
  let free = name;
  for (let copy = 1; taken.has(free); copy++) free = `${stem}_copy_${copy}${ext}`;
  taken.add(free);
  return free;
}
