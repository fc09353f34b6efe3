// INSERT OVERWRITE DIRECTORY.
import path from 'node:path';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { invalid } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import { flush } from '../../fs/durable.js';
import { supports } from '../../fs/schemes.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { visibleEntries, writtenFileName } from './data-files.js';
import type { Placement } from './object-changes.js';
import type { NativeStore } from './store.js';
import type { Transaction } from './transaction.js';

async function replaceableDirectory(location: string, store: NativeStore): Promise<string> {
  const directory = store.guard.replaceable(location);
  if ((await store.fileStore.kindOf(directory)) === 'file') throw invalid(`${directory} is not a directory`);
  await store.catalog.ownership.checkOverwritable(directory);
  return directory;
}

async function replaceContents(directory: string, placements: readonly Placement[], transaction: Transaction) {
  if (!supports(directory, 'atomic-rename')) {
    await transaction.objects.empty(directory);
    for (const placement of placements) transaction.objects.add(placement);
  } else {
    for (const { name } of await visibleEntries(directory)) await transaction.discard(path.join(directory, name));
    const taken = new Set<string>();
    for (const { source, name } of placements) transaction.place(source, directory, name, taken);
  }
}

export async function beginDirectoryWrite(
  location: string,
  storage: StorageFormat,
  request: WriteRequest,
  store: NativeStore,
): Promise<PendingWrite> {
  const directory = await replaceableDirectory(location, store);
  await store.catalog.foreignTables.checkLocation(directory);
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
      const placements = files.map((file, i) => ({
        source: file.path,
        directory,
        name: writtenFileName(file, i, request.settings),
      }));
      if (supports(directory, 'atomic-rename')) await mapConcurrently(files, (file) => flush(file.path));
      else await transaction.objects.sendAhead(placements);
      try {
        await transaction.lock([directory]);
        await replaceableDirectory(location, store);
        await replaceContents(directory, placements, transaction);
        await transaction.commit(undefined, {});
      } finally {
        transaction.unlock();
      }
    },
    close,
  };
}
