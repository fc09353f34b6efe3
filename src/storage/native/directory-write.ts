// INSERT OVERWRITE DIRECTORY.
import { statSync } from 'node:fs';
import path from 'node:path';
import { invalid, permissionError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import type { StorageFormat } from '../../core/storage-format.js';
import { flush } from '../../fs/durable.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { visibleEntries, writtenFileName } from './data-files.js';
import { checkUntracked, describeUse, usesUnder } from './ownership.js';
import type { NativeStore } from './store.js';

function replaceableDirectory(location: string, store: NativeStore): string {
  const directory = store.guard.replaceable(location);
  if (statSync(directory, { throwIfNoEntry: false })?.isDirectory() === false)
    throw invalid(`${directory} is not a directory`);
  const [held] = usesUnder(directory, store);
  if (held) throw permissionError(`${directory} holds ${describeUse(held)}, so its files cannot be replaced`);
  checkUntracked(directory, store);
  return directory;
}

export async function beginDirectoryWrite(
  location: string,
  storage: StorageFormat,
  request: WriteRequest,
  store: NativeStore,
): Promise<PendingWrite> {
  const directory = replaceableDirectory(location, store);
  const columns = request.columns.map((expr, i) => ({ name: `_col${i}`, expr }));
  const transaction = store.begin();
  const close = () => store.close(transaction);
  const scratch = await transaction.scratchPath(directory).catch(async (error: unknown) => {
    await close();
    throw error;
  });
  return {
    target: { directory: scratch, output: { format: 'hive', storage }, columns, partitionBy: [] },
    async commit(files) {
      await mapConcurrently(files, (file) => flush(file.path));
      await store.commit(transaction, async () => {
        replaceableDirectory(location, store);
        for (const { name } of await visibleEntries(directory)) await transaction.discard(path.join(directory, name));
        files.forEach((file, i) => transaction.move(file.path, path.join(directory, writtenFileName(file, i))));
        return () => undefined;
      });
    },
    close,
  };
}
