// LOAD DATA into a native table.
import { mkdir, stat } from 'node:fs/promises';
import path from 'node:path';
import type { StorageFormat } from '../../core/data/storage-format.js';
import { executionError, invalid } from '../../core/errors.js';
import { firstDuplicate, mapConcurrently } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { classify, hasManifests } from '../../formats/hive-formats.js';
import { flush, linkOrCopy } from '../../fs/durable.js';
import type { FileStore } from '../../fs/file-store.js';
import { isWithin, pathOf } from '../../fs/location.js';
import { supports } from '../../fs/schemes.js';
import type { Table } from '../../spi/catalog.js';
import { storageOf, type TableOrPartition } from '../../spi/native-tables.js';
import { keyTexts, partitionIndex } from '../../spi/partition-values.js';
import type { LoadRequest, RunningContext } from '../../spi/table-definition.js';
import { bucketOfFile } from './data-files.js';
import { containerOfFile } from './file-signatures.js';
import { install, uploadAhead, type StagedFile } from './install.js';
import { partFor } from './partition-lookup.js';
import type { NativeStore } from './store.js';

async function checkFormat(
  files: readonly string[],
  storage: StorageFormat,
  settings: Settings,
  fileStore: FileStore,
): Promise<void> {
  if (!settings.flag('hive.fileformat.check')) return;
  const container = hasManifests(storage) ? 'text' : classify(storage).container;
  await mapConcurrently(files, async (file) => {
    const found = (await containerOfFile(file, fileStore)) ?? container;
    if (found === container) return;
    throw invalid(
      `Unable to load data to destination table. Error: The file that you are trying to load does not match the file format of the destination table. ${file} is ${found} and the table is ${container}.`,
    );
  });
}

/** Hive trusts files that are named as buckets to be those buckets. */
function areBucketed(files: readonly string[], { buckets }: TableOrPartition): boolean {
  if (!buckets) return true;
  const numbers = files.map((file) => bucketOfFile(path.basename(file)) ?? Infinity);
  return numbers.every((number) => number < buckets.count) && firstDuplicate(numbers) === undefined;
}

export async function load(
  table: Table,
  request: LoadRequest,
  { settings, runner }: RunningContext,
  store: NativeStore,
): Promise<boolean> {
  const { files, keepSource, overwrite, partition } = request;
  for (const column of partition.keys()) partitionIndex(table, column);
  const values = partition.size === table.partitionColumns.length ? keyTexts(table, partition) : undefined;
  const part = values ? await partFor(table, values, store) : table;
  await checkFormat(files, storageOf(part), settings, store.fileStore);
  if (!values || !areBucketed(files, part)) return false;

  // As they are before they are copied, so that an object which is replaced meanwhile stays.
  const moved = await mapConcurrently(keepSource ? [] : files, (file) => store.fileStore.existing(file));
  const renames = supports(part.location, 'atomic-rename');
  const transaction = store.begin();
  try {
    const scratch = await store.stage(table, transaction);
    await mkdir(scratch);
    const staged = await mapConcurrently(files, async (file, i): Promise<StagedFile> => {
      const name = path.basename(file);
      if (!renames) return { path: file, name, bytes: (await store.fileStore.existing(file)).bytes };
      const copy = path.join(scratch, String(i));
      await (keepSource || !supports(file, 'links') ? store.fileStore.download(file, copy) : linkOrCopy(file, copy));
      await flush(copy);
      return { path: copy, name, bytes: (await stat(copy)).size };
    });
    await uploadAhead([{ part, files: staged, overwrite }], transaction);
    runner.beginCommit();
    await store.commit(table, transaction, async (current) => {
      const receiver = await partFor(current, values, store);
      const sources = moved.map((source) => source.path);
      await transaction.lock([receiver.location, ...sources]);
      await store.catalog.ownership.checkTakeable(sources, current);
      if (receiver.location !== part.location && !renames)
        throw executionError(`${part.name} was given another location while the statement ran`);
      const isOwn = (file: string) => isWithin(file, pathOf(receiver.location));
      const change = await install(current, [{ part: receiver, files: staged, overwrite }], transaction, store);
      for (const source of moved.filter(({ path: file }) => !(overwrite && isOwn(file)))) {
        if (!supports(source.path, 'atomic-rename')) transaction.objects.discardFile(source);
        else await transaction.discard(source.path);
      }
      return change;
    });
  } finally {
    await store.close(transaction);
  }
  return true;
}
