import { unlessDiskIsFull } from '../../../catalog/intent-log.js';
import type { Settings } from '../../../core/settings/settings.js';
import { checksumFileOf, comparablePath } from '../../../fs/location.js';
import { supports } from '../../../fs/schemes.js';
import type { Table } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import { isOverlay, pointerOf } from '../entry.js';
import { newIntent } from '../intents.js';
import { findMetadata, type OpenedTable } from '../pointer.js';
import { deletableAmong, earlierVersions, filesOf, reasonToKeepFiles, withDirectoriesLocked } from './reachable.js';
import { unusedByOthers } from './shared-files.js';

const checksumOf = (file: string) => (supports(file, 'direct-access') ? [checksumFileOf(file)] : []);

/** Deletes the files that the metadata names, and no others. `begin` is told of them first. */
async function deleteFiles(opened: OpenedTable, begin?: (files: string[]) => Promise<void>): Promise<void> {
  const { table, metadata, context } = opened;
  const { catalog, guard, fileStore } = context;
  const root = guard.replaceable(table.location);
  const named = [
    ...(await filesOf(metadata.snapshots, metadata, fileStore)),
    ...(await earlierVersions(metadata, fileStore)).keys(),
    comparablePath(pointerOf(table)),
  ];
  const files = await unusedByOthers(named, opened);
  await withDirectoriesLocked(opened, async () => {
    const deletable = await deletableAmong([...files, ...files.flatMap(checksumOf)], opened);
    await begin?.(deletable);
    await fileStore.remove(deletable);
    await catalog.directories.removeIfEmpty(root, table);
  });
}

async function purge(table: Table, context: StorageContext, settings: Settings): Promise<void> {
  if (context.guard.isForeign(table.location)) return;
  const opened = await findMetadata(table, context, settings);
  const isSameTable = opened?.metadata['table-uuid'] === table.properties.get('uuid');
  if (!opened || !isSameTable || (await reasonToKeepFiles(opened))) return;
  if (isOverlay(table)) {
    const { overlaidPointer } = await import('../catalogs/registry.js');
    return (await overlaidPointer(table, context, settings)).drop(opened.metadata['table-uuid'], () =>
      deleteFiles(opened),
    );
  }
  const intent = newIntent(context);
  await deleteFiles(opened, (files) => {
    unlessDiskIsFull(() => intent.record({ kind: 'drop', location: table.location, tableId: table.id, files }));
    return context.catalog.drop(table);
  });
  intent.remove();
}

/** Unless it `deletesFiles`, only the entry goes, and the table stays in any other catalog. */
export function dropTable(
  table: Table,
  context: StorageContext,
  settings: Settings,
  deletesFiles: (latest: Table) => boolean,
): Promise<void> {
  const { catalog } = context;
  const dropEntry = async () => (await catalog.find(table)) && catalog.drop(table);
  return catalog.withLock(table, async () => {
    const latest = await catalog.find(table);
    if (!latest) return;
    try {
      if (deletesFiles(latest)) await purge(latest, context, settings);
    } catch (error) {
      // An overlay stays, to be dropped again when its catalog answers. One that was never finished just goes.
      if (!isOverlay(latest)) await dropEntry();
      if (!isOverlay(latest) || !latest.unfinished) throw error;
    }
    await dropEntry();
  });
}
