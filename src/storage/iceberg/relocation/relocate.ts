// Rewrites a table's files in place after its data directory was moved or copied.
import type { Table } from '../../../spi/catalog.js';
import type { Relocation } from '../../../spi/relocation.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import type { StorageContext } from '../../context.js';
import { newestVersionFile } from '../catalogs/hadoop.js';
import { isOverlay, pointerOf } from '../entry.js';
import { writePathsOf } from '../outer-directories.js';
import { relocateVectors } from './deletion-vectors.js';
import { takeInventory } from './inventory.js';
import { relocateList, relocateManifest } from './manifests.js';
import { relocateMetadata } from './metadata-files.js';
import { PositionDeletes } from './position-deletes.js';
import { TableFiles } from './table-files.js';

/**
 * Every file is read before the first is written, so a table that is refused stays as it was. Then they are written
 * from the bottom up, since manifests and their lists record the sizes of the files below them. No step trusts that an
 * earlier run finished, so running it again repairs an interrupted one. Nothing else may write in the table's
 * directories meanwhile, not even another call of this.
 */
async function relocateFiles(
  metadataLocation: string,
  table: Table,
  relocation: Relocation,
  context: Pick<StorageContext, 'fileStore' | 'guard' | 'scratchDirectory'>,
  runner: PlanRunner,
): Promise<void> {
  const files = new TableFiles(context.fileStore, relocation, runner);
  const relocated = { sizes: new Map<string, bigint>(), targets: new Map<string, string[]>() };
  const rewrites = {
    vectors: (file: Buffer) => relocateVectors(file, relocation),
    manifests: (file: Buffer) => relocateManifest(file, relocation, relocated),
    lists: (file: Buffer) => relocateList(file, relocation, relocated),
    metadata: (file: Buffer) => relocateMetadata(file, relocation),
  };
  const recordSizes = async (locations: readonly string[]) => {
    for (const [location, bytes] of await files.sizesOf(locations)) relocated.sizes.set(location, bytes);
  };

  const inventory = await takeInventory(metadataLocation, files, relocation, rewrites);
  const positionDeletes = new PositionDeletes(table, files, relocation, context, runner);
  const scanned = await positionDeletes.scan(inventory.positionDeletes);
  await files.removeDrafts();

  await positionDeletes.rewrite(scanned);
  for (const { location, targets } of scanned)
    relocated.targets.set(
      location,
      targets.map((target) => relocation.move(target)),
    );
  await files.rewriteAll(inventory.vectors, rewrites.vectors);
  await recordSizes([...relocated.targets.keys(), ...inventory.vectors]);
  await files.rewriteAll(inventory.manifests, rewrites.manifests);
  await recordSizes(inventory.manifests);
  await files.rewriteAll(inventory.lists, rewrites.lists);
  await files.rewriteAll(inventory.metadata.slice(1), rewrites.metadata);
  await files.rewriteAll([metadataLocation], rewrites.metadata);
}

/** A table that lies wholly outside the data directory names nothing that has moved. */
export async function relocateTable(
  table: Table,
  relocation: Relocation,
  context: StorageContext,
  runner: PlanRunner,
): Promise<void> {
  const directories = [table, ...(table.outerDirectories ?? [])].map(({ location }) => location);
  const written = writePathsOf({ properties: Object.fromEntries(table.properties) });
  if (![...directories, ...written].some(relocation.isInside)) return;
  // An overlay's entry may lag behind a table that is found by its location.
  const newest = isOverlay(table) ? await newestVersionFile(table.location, context.fileStore) : undefined;
  await relocateFiles(newest ?? pointerOf(table), table, relocation, context, runner);
}
