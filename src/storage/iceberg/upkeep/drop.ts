import path from 'node:path';
import type { Settings } from '../../../core/settings/settings.js';
import { comparablePath, isRemote } from '../../../fs/location.js';
import type { Table } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import { isOverlay, pointerOf } from '../entry.js';
import { findMetadata, inTurn, type OpenedTable } from '../pointer.js';
import { newReminder } from '../reminders.js';
import { allMetadataFiles, filesOf, ownedAmong, reasonToKeepFiles } from './reachable.js';

/** Hadoop leaves one beside each local file that it writes. */
const checksumOf = (file: string) =>
  isRemote(file) ? [] : [path.join(path.dirname(file), `.${path.basename(file)}.crc`)];

/** Deletes the files that the metadata names, and no others. `begin` is told of them first. */
async function deleteFiles(opened: OpenedTable, begin?: (files: string[]) => void): Promise<void> {
  const { table, metadata, context } = opened;
  const { guard, fileStore } = context;
  const root = guard.replaceable(table.location);
  const files = [
    ...(await filesOf(metadata.snapshots, metadata, fileStore)),
    ...(await allMetadataFiles(metadata, fileStore)),
    comparablePath(pointerOf(table)),
  ];
  const owned = ownedAmong([...files, ...files.flatMap(checksumOf)], metadata);
  begin?.(owned);
  await fileStore.remove(owned);
  await fileStore.removeEmptyDirectories(root);
}

async function purge(table: Table, context: StorageContext, settings: Settings): Promise<void> {
  const opened = await findMetadata(table, context, settings);
  const isSameTable = opened?.metadata['table-uuid'] === table.properties.get('uuid');
  if (!opened || !isSameTable || reasonToKeepFiles(opened)) return;
  if (isOverlay(table)) {
    const { overlaidPointer } = await import('../catalogs/registry.js');
    return (await overlaidPointer(table, context, settings)).drop(() => deleteFiles(opened));
  }
  const reminder = newReminder(context);
  await deleteFiles(opened, (files) => reminder.writeAndDrop({ kind: 'drop', location: table.location, files }, table));
  reminder.strikeIfAble();
}

/** Unless it `deletesFiles`, only the entry goes, and the table stays in any other catalog. */
export function dropTable(
  table: Table,
  context: StorageContext,
  settings: Settings,
  deletesFiles: (latest: Table) => boolean,
): Promise<void> {
  const { catalog } = context;
  const dropEntry = () => {
    if (catalog.table(table)?.id === table.id) catalog.dropTable(table);
  };
  return inTurn(table, async () => {
    const latest = catalog.table(table);
    if (latest?.id !== table.id) return;
    try {
      if (deletesFiles(latest)) await purge(latest, context, settings);
    } catch (error) {
      // An overlay stays, to be dropped again when its catalog answers. One that was never finished just goes.
      if (!isOverlay(latest)) dropEntry();
      if (!isOverlay(latest) || !latest.unfinished) throw error;
    }
    dropEntry();
  });
}
