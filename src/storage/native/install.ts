// The commit that INSERT and LOAD DATA share: staged files go into the directories of a table.
import path from 'node:path';
import { executionError } from '../../core/errors.js';
import { linkOrCopy, flush } from '../../fs/durable.js';
import { localPath } from '../../fs/location.js';
import type { Partition, Table } from '../../spi/catalog.js';
import { claimName, visibleEntries } from './data-files.js';
import { isPartition, type Holder } from './layouts.js';
import { emptiable, stagingHome } from './ownership.js';
import { addAmounts, amountsOf, recordedAmounts, withAmounts } from './statistics.js';
import type { NativeStore } from './store.js';
import type { CatalogChange, Transaction } from './transaction.js';

/** A flushed file in the transaction's scratch directory under the table. */
export interface StagedFile {
  readonly path: string;
  /** What to call it, if that name is free. */
  readonly name: string;
  readonly bytes: number;
  readonly rows?: number;
}

export interface Delivery {
  /** As it is to be recorded. */
  readonly holder: Holder;
  readonly files: readonly StagedFile[];
  readonly overwrite: boolean;
}

async function deliver(table: Table, delivery: Delivery, transaction: Transaction, store: NativeStore) {
  const { holder, files, overwrite } = delivery;
  const directory = store.guard.writable(holder.location);
  const home = stagingHome(table, directory);
  const present = (await visibleEntries(directory)).map(({ name }) => name);
  transaction.makeDirectory(directory);
  if (overwrite && present.length > 0) {
    emptiable(table, holder, store);
    for (const name of present) await transaction.discard(path.join(directory, name), home);
  }
  const taken = new Set(overwrite ? [] : present);
  const before = taken.size > 0 ? [recordedAmounts(holder.properties)] : [];
  for (const file of files) {
    let staged = file.path;
    if (home !== localPath(table.location)) {
      // The partition may be on another file system.
      staged = await transaction.scratchPath(home);
      await linkOrCopy(file.path, staged);
      await flush(staged);
    }
    transaction.move(staged, path.join(directory, claimName(file.name, taken)));
  }
  return { ...holder, properties: withAmounts(holder.properties, addAmounts([...before, amountsOf(files)])) };
}

/** Plans the steps. `table` is the current one. */
export async function install(
  table: Table,
  deliveries: readonly Delivery[],
  transaction: Transaction,
  store: NativeStore,
): Promise<CatalogChange> {
  const holders: Holder[] = [];
  const locations = new Set<string>();
  for (const delivery of deliveries) {
    const { location } = delivery.holder;
    if (locations.has(location))
      throw executionError(`One statement cannot write two partitions that share ${location}`);
    locations.add(location);
    holders.push(await deliver(table, delivery, transaction, store));
  }
  return () => recordHolders(table, holders, store);
}

/** Stores changed partitions, or the changed properties of the table itself. */
export function recordHolders(table: Table, holders: readonly Holder[], { catalog }: NativeStore): void {
  const partitions: Partition[] = holders.filter(isPartition);
  catalog.putPartitions(table, partitions);
  const own = holders.find((holder) => !isPartition(holder));
  if (own) catalog.updateTable(table, (current) => ({ ...current, properties: own.properties }));
}
