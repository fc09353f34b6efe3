// The steps that remove and move whole directories, as far as the rules of ownership allow.
import { compareText } from '../../core/data/values.js';
import { ddlError } from '../../core/errors.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { isWithin, locationOf, pathOf } from '../../fs/location.js';
import { PathSet } from '../../fs/path-set.js';
import { schemeOf, supports } from '../../fs/schemes.js';
import { nameOf, type Table } from '../../spi/catalog.js';
import type { LocationUse } from '../../spi/metastore.js';
import { isPresent } from './steps.js';
import type { NativeStore } from './store.js';
import type { Transaction } from './transaction.js';

/** Where a transaction keeps the files on their way to or from `directory`. */
export function stagingHome(table: Table, directory: string): string {
  const root = pathOf(table.location);
  return isWithin(directory, root) ? root : directory;
}

/**
 * Removes the directories of something that is dropped, when the uses that pass `goes` go with it. One that is a root, or
 * has files of something that stays, is left on disk with a tombstone.
 */
export async function discardDirectories(
  locations: readonly string[],
  { table, goes }: { readonly table: Table; readonly goes: (use: LocationUse) => boolean },
  transaction: Transaction,
  { catalog }: NativeStore,
): Promise<void> {
  await transaction.lock(locations);
  const [root, discarded, pacer] = [pathOf(table.location), new PathSet(), new Pacer()];
  const kept: string[] = [];
  // In this order a directory comes before those in it.
  for (const directory of await pacer.sort(await pacer.map(locations, pathOf), compareText)) {
    if (pacer.isDue()) await pacer.pause();
    const renames = supports(directory, 'atomic-rename');
    if (discarded.covers(directory) || (renames && !isPresent(directory))) continue;
    if (!(await catalog.ownership.isRemovable(directory, goes))) {
      kept.push(directory);
      continue;
    }
    if (!renames) await transaction.objects.discardDirectory(directory);
    else await transaction.discard(directory, directory !== root && isWithin(directory, root) ? root : undefined);
    discarded.add(directory);
  }
  await catalog.droppedFiles.record(kept, { isDeleted: true });
}

export interface DirectoryMove {
  readonly from: string;
  readonly to: string;
  /** The table that the directory belongs to, or one of whose partitions it does. */
  readonly table: Table;
}

/** The caller has locked both directories, and made sure that nothing else uses them. */
export async function moveDirectory(
  { from, to, table }: DirectoryMove,
  transaction: Transaction,
  store: NativeStore,
): Promise<void> {
  for (const directory of [from, to]) store.guard.replaceable(directory);
  await store.catalog.foreignTables.checkPartitions([from, to]);
  if (store.isBeingWritten(from, transaction))
    throw ddlError(`Another statement is writing to ${from}. Try again later.`);
  if (schemeOf(from) !== schemeOf(to))
    throw ddlError(`${from} cannot be moved to ${to}, which is on another file system`);
  // A copy could take the name of an object that is about to be deleted.
  if (store.hidden.hasAnyIn(to)) throw ddlError(`Files in ${to} are still being written or deleted. Try again later.`);
  const renames = supports(from, 'atomic-rename');
  if (renames ? isPresent(to) : await store.fileStore.kindOf(to))
    throw ddlError(`New location ${locationOf(to)} for ${nameOf(table)} already exists`);
  store.catalog.droppedFiles.follow(from, to);
  if (!renames) await transaction.objects.discardDirectory(from, to);
  if (renames && isPresent(from)) transaction.move(from, to);
  else transaction.makeDirectory(to);
}
