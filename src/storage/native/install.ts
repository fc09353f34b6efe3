// The commit that INSERT and LOAD DATA share: staged files go into the directories of a table.
import path from 'node:path';
import { executionError } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { flush, linkOrCopy } from '../../fs/durable.js';
import { comparablePath, locationOf, pathOf } from '../../fs/location.js';
import { supports } from '../../fs/schemes.js';
import type { Table } from '../../spi/catalog.js';
import type { TableOrPartition } from '../../spi/native-tables.js';
import { addAmounts, amountsOf, recordedAmounts, withAmounts } from '../../spi/statistics.js';
import { visibleEntries } from './data-files.js';
import { stagingHome } from './directory-steps.js';
import { recording, type EntryChange } from './entry-changes.js';
import { refusePattern } from './sources.js';
import type { NativeStore } from './store.js';
import type { Transaction } from './transaction.js';

/** A flushed file in the transaction's scratch directory under the table. For a directory in S3, any file. */
export interface StagedFile {
  readonly path: string;
  /** What to call it, if that name is free. */
  readonly name: string;
  readonly bytes: number;
  readonly rows?: number;
}

export interface Delivery {
  /** As it is to be recorded. */
  readonly part: TableOrPartition;
  readonly files: readonly StagedFile[];
  readonly overwrite: boolean;
}

const placementsOf = ({ part, files }: Delivery) =>
  files.map(({ path: source, name }) => ({ source, name, directory: pathOf(part.location) }));

/** Call before the commit, with the deliveries as they would be now. */
export const uploadAhead = (deliveries: readonly Delivery[], { objects }: Transaction): Promise<void> =>
  objects.sendAhead(deliveries.filter(({ part }) => !supports(part.location, 'atomic-rename')).flatMap(placementsOf));

/** Tells whether the directory keeps files from before. */
async function deliverObjects(table: Table, delivery: Delivery, { objects }: Transaction, store: NativeStore) {
  const { part, overwrite } = delivery;
  const directory = store.guard.writable(part.location);
  const hasFiles = overwrite ? await objects.empty(directory) : (await store.dataFiles(directory)).length > 0;
  if (overwrite && hasFiles) await store.catalog.ownership.checkReplaceable(table, part.location);
  objects.makeDirectory(directory);
  for (const placement of placementsOf(delivery)) objects.add(placement);
  return hasFiles && !overwrite;
}

/** Tells whether the directory keeps files from before. */
async function deliverFiles(table: Table, delivery: Delivery, transaction: Transaction, store: NativeStore) {
  const { part, files, overwrite } = delivery;
  const directory = store.guard.writable(part.location);
  const home = stagingHome(table, directory);
  const entries = await visibleEntries(directory);
  const present = entries.map(({ name }) => name);
  transaction.makeDirectory(directory);
  if (overwrite && present.length > 0) {
    await store.catalog.ownership.checkReplaceable(table, part.location);
    // A directory that is about to go may hold a foreign table at any depth.
    if (entries.some((entry) => entry.isDirectory())) await store.dataFiles(directory);
    for (const name of present) await transaction.discard(path.join(directory, name), home);
  }
  const taken = new Set(overwrite ? [] : present);
  for (const file of files) {
    let staged = file.path;
    if (home !== pathOf(table.location)) {
      // The partition may be on another file system.
      staged = await transaction.scratchPath(home);
      await linkOrCopy(file.path, staged);
      await flush(staged);
    }
    transaction.place(staged, directory, file.name, taken);
  }
  return present.length > 0 && !overwrite;
}

async function deliver(table: Table, delivery: Delivery, transaction: Transaction, store: NativeStore) {
  const { part, files } = delivery;
  await refusePattern(table, part.location, store);
  const keepsFiles = await (supports(part.location, 'atomic-rename') ? deliverFiles : deliverObjects)(
    table,
    delivery,
    transaction,
    store,
  );
  const before = keepsFiles ? [recordedAmounts(part.properties)] : [];
  return { ...part, properties: withAmounts(part.properties, addAmounts([...before, amountsOf(files)])) };
}

/** Plans the steps. `table` is the current one. */
export async function install(
  table: Table,
  deliveries: readonly Delivery[],
  transaction: Transaction,
  store: NativeStore,
): Promise<EntryChange> {
  const pacer = new Pacer();
  const locations = await pacer.map(deliveries, ({ part }) => locationOf(comparablePath(part.location)));
  const shared = firstDuplicate(locations);
  if (shared !== undefined) throw executionError(`One statement cannot write two partitions that share ${shared}`);
  await transaction.lock(locations);
  await store.catalog.foreignTables.checkPartitions(locations);
  // Local steps depend on those before them. In S3 each directory costs a request.
  const atOnce = locations.some((location) => supports(location, 'atomic-rename')) ? 1 : undefined;
  return recording(await pacer.mapConcurrently(deliveries, (each) => deliver(table, each, transaction, store), atOnce));
}
