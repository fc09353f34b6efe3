import path from 'node:path';
import { describeUse } from '../../../catalog/ownership.js';
import { invalid } from '../../../core/errors.js';
import { collect } from '../../../core/lists.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { joinPath } from '../../../fs/location.js';
import { resolveLinks } from '../../../fs/path-guard.js';
import { PathSet } from '../../../fs/path-set.js';
import { overlaySame, pointerOf } from '../entry.js';
import { earlierFilesOf } from '../format/metadata.js';
import { ownRootsOf } from '../outer-directories.js';
import { reopen, type OpenedTable } from '../pointer.js';
import { DAY_MILLIS } from '../properties.js';
import { isWrittenBy } from '../write/marks.js';
import { hasWriteInProgress, isBeingWritten, STAGING_PREFIX } from '../write/new-files.js';
import { filesOf, reasonToKeepFiles, withDirectoriesLocked, withLinksResolved } from './reachable.js';
import { unsharedAmong } from './shared-files.js';
import { releaseDirectories } from './survey.js';

export const DEFAULT_AGE_MILLIS = 3 * DAY_MILLIS;

// A partition directory may start with either character, and has an `=`.
const isHidden = (name: string) => /^[._][^=]*$/.test(name) && !name.startsWith(STAGING_PREFIX);

const isSpared = (name: string) => name.split('/').some(isHidden) || path.basename(name) === 'version-hint.text';

/** Outside its location others may write too, so there only the files that bear the table's mark count. */
async function candidatesOf(
  { table, context: { fileStore } }: OpenedTable,
  root: string,
  olderThan: number,
): Promise<string[]> {
  const candidates = new Set<string>();
  for (const directory of new Set([root, ...ownRootsOf(table).map(resolveLinks)])) {
    for (const { name, modifiedMillis } of await fileStore.walk(directory))
      if (modifiedMillis < olderThan && !isSpared(name) && (directory === root || isWrittenBy(name, table)))
        candidates.add(joinPath(directory, name));
  }
  return [...candidates];
}

async function orphansOf(opened: OpenedTable, olderThan: number): Promise<string[]> {
  const { table, metadata } = opened;
  const { catalog, guard, fileStore } = opened.context;
  const root = resolveLinks(guard.replaceable(table.location));
  await catalog.foreignTables.checkLocation(root, table.handler);
  const uses = await collect(catalog.ownership.usesOf(table.location, ['inside']));
  const others = uses.filter((use) => use.table.id !== table.id && !overlaySame(table, use.table));
  const rival = await catalog.ownership.findRival(table, (other) => overlaySame(table, other));
  const reason = rival ? `${describeUse(rival)} has files in the same location` : await reasonToKeepFiles(opened);
  if (reason) throw invalid(`Cannot delete orphan files of ${table.name}: ${reason}`);
  const foreign = new PathSet(await withLinksResolved(others.map(({ location }) => location)));
  const versions = [pointerOf(table), ...earlierFilesOf(metadata)];
  const needed = new Set(
    await withLinksResolved([...(await filesOf(metadata.snapshots, metadata, fileStore)), ...versions]),
  );
  const isOrphan = (file: string) => !needed.has(file) && !isBeingWritten(file) && !foreign.covers(file);
  return catalog.ownership.deletableAmong(
    table,
    await new Pacer().filter(await candidatesOf(opened, root, olderThan), isOrphan),
  );
}

/** No commit can land meanwhile, so each file is in the metadata, in a write in progress, or an orphan. */
export function deleteOrphans(found: OpenedTable, olderThan = Date.now() - DEFAULT_AGE_MILLIS): Promise<string> {
  const { catalog, fileStore } = found.context;
  return catalog.withLock(found.table, async () => {
    const opened = await reopen(found);
    return withDirectoriesLocked(opened, async () => {
      const { files, note } = await unsharedAmong(await orphansOf(opened, olderThan), opened, [opened.table.location]);
      await fileStore.remove(files);
      await releaseDirectories(opened, () => !hasWriteInProgress(opened.table));
      return `Deleted ${files.length} orphan files${note}`;
    });
  });
}
