// Clears what a crash left of the work on an Iceberg table.
import path from 'node:path';
import { joinPath, pathOf } from '../../../fs/location.js';
import { supports } from '../../../fs/schemes.js';
import type { StorageContext } from '../../context.js';
import { removeDrafts } from '../../drafts.js';
import type { Version } from '../catalogs/pointer.js';
import { pointerOf } from '../entry.js';
import { readMetadata } from '../format/metadata-file.js';
import { earlierFilesOf } from '../format/metadata.js';
import type { IcebergIntent, VersionIntent, WriteIntent } from '../intents.js';
import { openMetadata } from '../pointer.js';
import { filesOf, reasonToKeepFiles } from './reachable.js';

async function unusedBy({ location, metadata }: Version, files: readonly string[], { fileStore }: StorageContext) {
  const versions = [location, ...earlierFilesOf(metadata)];
  const needed = [...(await filesOf(metadata.snapshots, metadata, fileStore)), ...versions];
  // By name, which is unique, since a directory may be spelled in several ways.
  const names = new Set(needed.map((file) => path.basename(file)));
  return files.filter((file) => !names.has(path.basename(file)));
}

/** Those of a write's files that no commit has made part of a table, and none can any more. */
async function strandedAmong(written: string[], intent: WriteIntent, context: StorageContext): Promise<string[]> {
  const { location, tableId, isUnsent, overlay } = intent;
  if (overlay) {
    // Another catalog may act on a request long after it was sent.
    if (!isUnsent) return [];
    // It is asked all the same: this metastore may be a restored snapshot, and the write have gone on to commit.
    const { configuredPointer } = await import('../catalogs/registry.js');
    const version = await (await configuredPointer(overlay, { location, owner: overlay.owner }, context))?.load();
    return version?.metadata['table-uuid'] === overlay.uuid ? unusedBy(version, written, context) : [];
  }
  // It may have committed even if it says otherwise, since a power cut can lose its last record. A DROP flushes that.
  const table = await context.catalog.tableById(tableId);
  if (!table) return isUnsent ? written : [];
  // It was being converted, and is still native.
  if (table.storage) return written;
  const opened = await openMetadata(table, context, context.settings);
  if (await reasonToKeepFiles(opened)) return [];
  return unusedBy({ location: pointerOf(table), metadata: opened.metadata }, written, context);
}

async function clearWrite(intent: WriteIntent, context: StorageContext): Promise<void> {
  const { fileStore } = context;
  // What is staged for S3 lies in the server's scratch directory.
  if (supports(intent.staging, 'direct-access')) await fileStore.removeTree(intent.staging);
  const written: string[] = [];
  for (const directory of intent.directories) {
    await removeDrafts(directory, context);
    for (const { name } of await fileStore.walk(directory))
      if (name.includes(intent.writeId)) written.push(joinPath(pathOf(directory), name));
  }
  if (written.length > 0) await fileStore.remove(await strandedAmong(written, intent, context));
}

/** Whether it is certain that no pointer has ever named the file. */
async function isUnpublished(
  { location, tableId, base }: VersionIntent,
  { catalog, fileStore }: StorageContext,
): Promise<boolean> {
  const table = await catalog.tableById(tableId);
  if (base === undefined || !table) return base === undefined && !table;
  const versions = [pointerOf(table), ...earlierFilesOf(await readMetadata(pointerOf(table), fileStore))];
  return versions.includes(base) && !versions.includes(location);
}

export function needsNetwork(intent: IcebergIntent): boolean {
  const others = intent.kind === 'write' ? intent.directories : intent.kind === 'drop' ? intent.files : [];
  const isOverlaid = intent.kind === 'write' && intent.overlay !== undefined;
  return isOverlaid || ![intent.location, ...others].every((location) => supports(location, 'offline'));
}

export async function recover(intent: IcebergIntent, context: StorageContext): Promise<void> {
  const { catalog, fileStore } = context;
  switch (intent.kind) {
    case 'write':
      return clearWrite(intent, context);
    case 'version':
      if (await isUnpublished(intent, context)) await fileStore.remove([intent.location]);
      return removeDrafts(path.dirname(intent.location), context);
    case 'drop':
      return catalog.pathLocks.run([intent.location], async () => {
        // The drop did not land, or another table has been registered on the files since.
        if ((await catalog.ownership.tablesAt(intent.location)).length > 0 || (await catalog.tableById(intent.tableId)))
          return;
        await fileStore.remove(await catalog.ownership.deletableAmong({ id: intent.tableId }, intent.files));
        await catalog.directories.removeIfEmpty(intent.location);
      });
  }
}
