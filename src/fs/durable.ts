// File operations that survive a crash or a power cut once they return, unless they say otherwise.
import { closeSync, fsync, lstatSync, openSync, statSync, type Dirent } from 'node:fs';
import {
  copyFile,
  link,
  mkdir,
  open,
  opendir,
  readdir,
  realpath,
  rename,
  rm,
  rmdir,
  unlink,
  writeFile,
} from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { systemCodeOf } from '../core/errors.js';
import { mapConcurrently } from '../core/lists.js';
import { unlessMissing } from './file-system.js';
import { ancestorsOf, isWithin } from './location.js';

const flushDescriptor = promisify(fsync);

/** Flushes a file's contents, or a directory's list of names. Opening what was just written does not wait for the disk. */
export async function flush(fileOrDirectory: string): Promise<void> {
  const descriptor = openSync(fileOrDirectory, 'r');
  try {
    await flushDescriptor(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export async function makeDirectory(directory: string): Promise<void> {
  if (statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return;
  const firstCreated = await mkdir(directory, { recursive: true });
  if (firstCreated === undefined) return;
  for (let created = directory; created.length >= firstCreated.length; created = path.dirname(created)) {
    await flush(path.dirname(created));
  }
}

/** Fails if the file exists, and leaves no part of a new one. Its directory is not flushed. */
export async function writeFlushed(file: string, contents: Uint8Array | string): Promise<void> {
  const handle = await open(file, 'wx');
  try {
    await handle.writeFile(contents);
    await handle.sync();
  } catch (error) {
    await rm(file, { force: true });
    throw error;
  } finally {
    await handle.close();
  }
}

/** Gives a file a second name, or a copy where the file system cannot. It is not flushed. */
export async function linkOrCopy(from: string, to: string): Promise<void> {
  await link(await realpath(from), to).catch(() => copyFile(from, to));
}

type Move = { readonly from: string; readonly to: string };

const directoriesOf = (files: readonly string[]) => [...new Set(files.map((file) => path.dirname(file)))];

/** Flushes files and moves them, within one file system. */
export async function moveFiles(moves: readonly Move[]): Promise<void> {
  const directories = directoriesOf(moves.map(({ to }) => to));
  await mapConcurrently(directories, makeDirectory);
  await mapConcurrently(moves, async ({ from, to }) => {
    await flush(from);
    await rename(from, to);
  });
  await mapConcurrently(directories, flush);
}

/** New files that are flushed side by side at the end. Until then a crash can leave a part of one. */
export class UnflushedFiles {
  private readonly files: string[] = [];

  async move(moves: readonly Move[]): Promise<void> {
    await mapConcurrently(directoriesOf(moves.map(({ to }) => to)), makeDirectory);
    await mapConcurrently(moves, async ({ from, to }) => {
      await rename(from, to);
      this.files.push(to);
    });
  }

  async write(file: string, contents: Uint8Array): Promise<void> {
    await makeDirectory(path.dirname(file));
    await writeFile(file, contents, { flag: 'wx' });
    this.files.push(file);
  }

  async flush(): Promise<void> {
    const files = this.files.splice(0);
    await mapConcurrently([...files, ...directoriesOf(files)], flush);
  }
}

const REMOVALS_AT_ONCE = 4;
/** Past this size of its own file, a directory has some thousands of entries. */
const LARGE_DIRECTORY_BYTES = 256 * 1024;

/** In no order. A missing directory is an empty one, and a large one is read in parts, between which others are served. */
export async function entriesIn(directory: string): Promise<Dirent[]> {
  const read = async () => {
    if (statSync(directory).size < LARGE_DIRECTORY_BYTES) return readdir(directory, { withFileTypes: true });
    const entries: Dirent[] = [];
    for await (const entry of await opendir(directory, { bufferSize: 1024 })) entries.push(entry);
    return entries;
  };
  return unlessMissing(read(), []);
}

/** Removes a file, or a directory with all that it holds. Node's `rm` would queue every entry ahead of other clients' calls. */
export async function removeTree(entry: string): Promise<void> {
  const status = lstatSync(entry, { throwIfNoEntry: false });
  const remove = async (each: string, isDirectory: boolean, limit: number): Promise<void> => {
    if (!isDirectory) return unlessMissing(unlink(each), undefined);
    const entries = await entriesIn(each);
    const inner = entries.length < limit ? limit : 1;
    await mapConcurrently(entries, (child) => remove(path.join(each, child.name), child.isDirectory(), inner), limit);
    await unlessMissing(rmdir(each), undefined);
  };
  if (status) await remove(entry, status.isDirectory(), REMOVALS_AT_ONCE);
}

/** Removes `directory` and those below it, as far as they hold no files. */
export async function removeEmptyDirectories(directory: string): Promise<void> {
  try {
    for (const entry of await readdir(directory, { withFileTypes: true })) {
      if (entry.isDirectory()) await removeEmptyDirectories(path.join(directory, entry.name));
    }
    await rmdir(directory);
  } catch (error) {
    if (!['ENOENT', 'ENOTEMPTY', 'EEXIST'].includes(String(systemCodeOf(error)))) throw error;
  }
}

/** Removes the directories between `entry` and `root`, as far as they are empty. */
export async function removeEmptyParents(entry: string, root: string): Promise<void> {
  const between = ancestorsOf(path.dirname(entry)).filter((parent) => parent !== root && isWithin(parent, root));
  for (const parent of between) await rmdir(parent).catch(() => undefined);
}
