import { lstat, readdir, realpath, rm } from 'node:fs/promises';
import path from 'node:path';
import { invalid, systemCodeOf } from '../../../core/errors.js';
import { mapConcurrently } from '../../../core/lists.js';
import { localPath } from '../../../fs/location.js';
import { inTurn, pointerOf, reopen, type OpenedTable } from '../pointer.js';
import { DAY_MILLIS } from '../properties.js';
import { isBeingWritten, STAGING_PREFIX } from '../write/new-files.js';
import { filesOf, reasonToKeepFiles } from './reachable.js';

const DEFAULT_AGE_MILLIS = 3 * DAY_MILLIS;

const unlessMissing = <T>(work: Promise<T>, otherwise: T): Promise<T> =>
  work.catch((error: unknown) => {
    if (systemCodeOf(error) === 'ENOENT') return otherwise;
    throw error;
  });

// A partition directory may start with either character, and has an `=`.
const isHidden = (name: string) => /^[._][^=]*$/.test(name) && !name.startsWith(STAGING_PREFIX);

async function* filesUnder(directory: string, foreign: ReadonlySet<string>): AsyncGenerator<string> {
  for (const entry of await unlessMissing(readdir(directory, { withFileTypes: true }), [])) {
    const child = path.join(directory, entry.name);
    if (isHidden(entry.name) || foreign.has(child) || isBeingWritten(child)) continue;
    if (entry.isDirectory()) yield* filesUnder(child, foreign);
    else if (entry.isFile() && entry.name !== 'version-hint.text') yield child;
  }
}

/** One file may be spelled in several ways, so paths are compared with their links resolved. */
const resolved = async (files: readonly string[]) =>
  new Set(await mapConcurrently(files, (file) => unlessMissing(realpath(file), file)));

/** No commit can land meanwhile, so each file is in the metadata, in a write in progress, or an orphan. */
export function deleteOrphans(found: OpenedTable, olderThan = Date.now() - DEFAULT_AGE_MILLIS): Promise<string> {
  return inTurn(found.table, async () => {
    const opened = await reopen(found);
    const { table, metadata, context } = opened;
    const root = await realpath(context.guard.replaceable(table.location));
    const others = context.catalog.locationsUnder(table.location).filter((use) => use.table.id !== table.id);
    const foreign = await resolved(others.map(({ location }) => localPath(location)));
    const reason = foreign.has(root) ? 'another table has the same location' : reasonToKeepFiles(opened);
    if (reason) throw invalid(`Cannot delete orphan files of ${table.name}: ${reason}`);
    const versions = [pointerOf(table), ...metadata['metadata-log'].map((entry) => entry['metadata-file'])];
    const needed = await resolved([
      ...(await filesOf(metadata.snapshots, metadata, context.guard)),
      ...versions.map(localPath),
    ]);
    let deleted = 0;
    for await (const file of filesUnder(root, foreign)) {
      const status = needed.has(file) ? undefined : await unlessMissing(lstat(file), undefined);
      if (!status || status.mtimeMs >= olderThan) continue;
      await rm(file, { force: true });
      deleted++;
    }
    return `Deleted ${deleted} orphan files`;
  });
}
