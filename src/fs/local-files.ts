import { randomUUID } from 'node:crypto';
import type { Stats } from 'node:fs';
import { link, lstat, open, readFile, rename, rm, unlink } from 'node:fs/promises';
import path from 'node:path';
import { systemCodeOf } from '../core/errors.js';
import { mapConcurrently } from '../core/lists.js';
import { Pacer } from '../core/runtime/pacer.js';
import {
  entriesIn,
  flush,
  makeDirectory,
  moveFiles,
  removeEmptyDirectories,
  removeTree,
  writeFlushed,
} from './durable.js';
import { unlessMissing, type Contents, type FileSystem, type ListedFile } from './file-system.js';
import { quickStat } from './quick-calls.js';

const NO_HARD_LINKS = ['EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'ENOSYS', 'EXDEV', 'EINVAL', 'EISDIR'];

const statusOf = ({ size, mtimeMs }: Stats) => ({
  bytes: size,
  modifiedMillis: mtimeMs,
  version: `${size} ${mtimeMs}`,
});

export const isDraft = (file: string): boolean => /^\.[\da-f-]{36}\.tmp$/.test(path.basename(file));

/** Writes the file under a hidden name first, so that nobody sees a part of it, even after a crash. */
async function writeWhole(file: string, contents: Contents, install: (draft: string) => Promise<void>): Promise<void> {
  const draft = path.join(path.dirname(file), `.${randomUUID()}.tmp`);
  await makeDirectory(path.dirname(file));
  try {
    await writeFlushed(draft, contents);
    await install(draft);
  } finally {
    await unlessMissing(unlink(draft), undefined);
  }
  await flush(path.dirname(file));
}

async function walk(directory: string, below = ''): Promise<ListedFile[]> {
  const files: ListedFile[][] = [];
  const entries = await entriesIn(path.join(directory, below));
  await mapConcurrently(
    entries.filter((entry) => entry.isFile()),
    async (entry) => {
      const name = path.join(below, entry.name);
      const status = await unlessMissing(lstat(path.join(directory, name)), undefined);
      if (status) files.push([{ name, ...statusOf(status) }]);
    },
  );
  for (const entry of entries) if (entry.isDirectory()) files.push(await walk(directory, path.join(below, entry.name)));
  return files.flat();
}

export const localFiles: FileSystem = {
  async read(file, range) {
    if (!range) return readFile(file);
    const handle = await open(file, 'r');
    try {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(range.bytes), 0, range.bytes, range.offset);
      return buffer.subarray(0, bytesRead);
    } finally {
      await handle.close();
    }
  },
  async stat(file) {
    const status = await unlessMissing(quickStat(file), undefined);
    return status?.isFile() ? statusOf(status) : undefined;
  },
  async kindOf(entry) {
    const status = await unlessMissing(quickStat(entry), undefined);
    return status && (status.isDirectory() ? 'directory' : 'file');
  },
  async list(directory) {
    const entries = await entriesIn(directory);
    const isLinkedDirectory = async (name: string) =>
      (await localFiles.kindOf(path.join(directory, name))) === 'directory';
    return new Pacer().mapConcurrently(entries, async (entry) => ({
      name: entry.name,
      isDirectory: entry.isSymbolicLink() ? await isLinkedDirectory(entry.name) : entry.isDirectory(),
    }));
  },
  walk,
  create: (file, contents) =>
    writeWhole(file, contents, (draft) =>
      link(draft, file).catch((error: unknown) => {
        if (!NO_HARD_LINKS.includes(String(systemCodeOf(error)))) throw error;
        return writeFlushed(file, contents);
      }),
    ),
  replace: (file, contents) => writeWhole(file, contents, (draft) => rename(draft, file)),
  publish: moveFiles,
  async remove(files) {
    await mapConcurrently(files, (file) => rm(file, { force: true }));
  },
  removeTree,
  makeDirectory,
  removeEmptyDirectories,
};
