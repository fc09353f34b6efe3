// Clears what a crash left of this server's work on a Hudi table. It waits for no other writer, and touches none's files.
import { joinPath } from '../../../fs/location.js';
import type { StorageContext } from '../../context.js';
import { removeDrafts } from '../../drafts.js';
import { CONFIG_FILE } from '../format/table-config.js';
import type { HudiIntent } from '../intents.js';
import { HudiTable, readConfig, readTimeline } from '../table.js';
import { removeIndexes } from '../write/commit.js';
import { heartbeatFile, ownHeartbeats } from '../write/heartbeats.js';
import { rollBack } from '../write/rollback.js';
import { Scratch } from '../write/scratch.js';
import { withWriterLock } from '../write/transaction.js';

async function clearWrites(table: HudiTable): Promise<void> {
  for (const time of await ownHeartbeats(table)) {
    if (table.commits.some((commit) => commit.time === time)) await removeIndexes(table, (other) => other < time);
    else await rollBack(table, time);
    await table.files.remove([heartbeatFile(table, time)]);
  }
}

/** Another engine may have begun to use the table since. */
async function clearCreation(root: string, { fileStore }: StorageContext): Promise<void> {
  const config = await readConfig(root, fileStore);
  if (config && (await readTimeline(root, config, fileStore)).instants.length === 0)
    await fileStore.remove([joinPath(root, CONFIG_FILE)]);
}

async function clear(intent: HudiIntent, context: StorageContext): Promise<void> {
  const { catalog, fileStore, guard, settings } = context;
  const root = guard.writable(intent.location);
  await removeDrafts(root, context);
  if (intent.kind === 'write' || intent.kind === 'commit') {
    await Scratch.removeAbandoned(root, intent.tableId, fileStore);
    const entry = await catalog.tableById(intent.tableId);
    return entry && clearWrites(await HudiTable.open(entry, context, settings));
  }
  await catalog.pathLocks.run([root], async () => {
    // The drop did not land, the creation did, or another table has been declared on the files since.
    if ((await catalog.ownership.tablesAt(root)).length > 0) return;
    if (intent.kind === 'drop')
      await fileStore.remove(await catalog.ownership.deletableAmong({ id: intent.tableId }, intent.files));
    else await clearCreation(root, context);
    await catalog.directories.removeIfEmpty(root);
  });
}

/** With the lock, since a table in S3 is cleared while statements run. */
export const recover = (intent: HudiIntent, context: StorageContext): Promise<void> =>
  withWriterLock(intent.location, () => clear(intent, context));
