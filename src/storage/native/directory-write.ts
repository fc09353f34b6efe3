// INSERT OVERWRITE DIRECTORY.
import path from 'node:path';
import { invalid, permissionError } from '../../core/errors.js';
import { mapConcurrently } from '../../core/lists.js';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { flush } from '../../fs/durable.js';
import { isRemote } from '../../fs/location.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import { visibleEntries, writtenFileName } from './data-files.js';
import type { Placement } from './object-changes.js';
import { checkUntracked, describeUse, usesUnder } from './ownership.js';
import type { NativeStore } from './store.js';
import type { Transaction } from './transaction.js';

async function replaceableDirectory(location: string, store: NativeStore): Promise<string> {
  const directory = store.guard.replaceable(location);
  if ((await store.fileStore.kindOf(directory)) === 'file') throw invalid(`${directory} is not a directory`);
  const [held] = usesUnder(directory, store);
  if (held) throw permissionError(`${directory} holds ${describeUse(held)}, so its files cannot be replaced`);
  checkUntracked(directory, store);
  return directory;
}

async function replaceContents(directory: string, placements: readonly Placement[], transaction: Transaction) {
  if (isRemote(directory)) {
    await transaction.objects.empty(directory);
    for (const placement of placements) transaction.objects.add(placement);
  } else {
    for (const { name } of await visibleEntries(directory)) await transaction.discard(path.join(directory, name));
    for (const { source, name } of placements) transaction.move(source, path.join(directory, name));
  }
}

export async function beginDirectoryWrite(
  location: string,
  storage: StorageFormat,
  request: WriteRequest,
  store: NativeStore,
): Promise<PendingWrite> {
  const directory = await replaceableDirectory(location, store);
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
      const placements = files.map((file, i) => ({ source: file.path, directory, name: writtenFileName(file, i) }));
      if (isRemote(directory)) await transaction.objects.sendAhead(placements);
      else await mapConcurrently(files, (file) => flush(file.path));
      await store.commit(transaction, async () => {
        await replaceableDirectory(location, store);
        await replaceContents(directory, placements, transaction);
        return () => undefined;
      });
    },
    close,
  };
}
