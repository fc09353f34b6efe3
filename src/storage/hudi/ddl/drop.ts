import { unlessDiskIsFull } from '../../../catalog/intent-log.js';
import type { FileStore } from '../../../fs/file-store.js';
import { joinPath } from '../../../fs/location.js';
import { ownsFiles, type Table } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import { inPartition, PARTITION_MARKER } from '../format/file-names.js';
import { META_DIRECTORY } from '../format/table-config.js';
import { newIntent } from '../intents.js';
import { listTable } from '../scan/listing.js';
import { withWriterLock } from '../write/transaction.js';

async function hudiFilesIn(root: string, fileStore: FileStore): Promise<{ data: string[]; meta: string[] }> {
  const { files, partitions } = await listTable(root, fileStore);
  const markers = [...partitions].map((each) => inPartition(each, PARTITION_MARKER));
  const meta = await fileStore.walk(joinPath(root, META_DIRECTORY));
  return {
    data: [...files.map(({ path }) => path), ...markers].map((path) => joinPath(root, path)),
    meta: meta.map(({ name }) => joinPath(root, META_DIRECTORY, name)),
  };
}

async function dropWithFiles(table: Table, context: StorageContext): Promise<void> {
  const { catalog, fileStore, guard } = context;
  const { id: tableId, location } = table;
  if (!guard.allows('replaceable', location) || (await catalog.ownership.tablesAt(location)).length > 1)
    return catalog.drop(table);
  const root = guard.replaceable(location);
  const { data, meta } = await hudiFilesIn(root, fileStore).catch(async (error: unknown) => {
    await catalog.drop(table);
    throw error;
  });
  const deletable = await catalog.ownership.deletableAmong(table, data);
  // Without the timeline, a table made here later would take any files that stay for archived commits.
  const takesTimeline = deletable.length === data.length;
  const intent = newIntent(context);
  unlessDiskIsFull(() =>
    intent.record({ kind: 'drop', location, tableId, files: [...deletable, ...(takesTimeline ? meta : [])] }),
  );
  await catalog.drop(table).catch((error: unknown) => {
    intent.remove();
    throw error;
  });
  await fileStore.remove(deletable);
  if (takesTimeline) await fileStore.removeTree(joinPath(root, META_DIRECTORY));
  await catalog.directories.removeIfEmpty(root);
  intent.remove();
}

/** A table that owns its files loses those that are Hudi's and that no other table reads. */
export function dropTable(table: Table, context: StorageContext): Promise<void> {
  const { catalog } = context;
  const drop = async () => {
    const latest = await catalog.find(table);
    if (!latest) return;
    if (!ownsFiles(latest)) return catalog.drop(latest);
    return catalog.pathLocks.run([latest.location], () => dropWithFiles(latest, context));
  };
  return withWriterLock(table.location, () => catalog.withLock(table, drop));
}
