// Undoing writes that never completed. Readers ignore their files, so this only tidies up.
import { joinPath } from '../../../fs/location.js';
import { listTable } from '../scan/listing.js';
import { ZINDEX } from '../scan/zindex.js';
import { readTimeline, type HudiTable } from '../table.js';
import { heartbeatFile, type Heartbeat } from './heartbeats.js';
import { Scratch, TEMP } from './scratch.js';

/** The requested file goes last, so that a rollback that is interrupted is done again. */
export async function rollBack(table: HudiTable, time: string): Promise<void> {
  const { files, root, config } = table;
  const find = async () =>
    (await readTimeline(root, config, files)).instants.find(
      (each) => each.time === time && each.action !== 'savepoint',
    );
  const removeMarker = (name: string | undefined) =>
    files.remove(name === undefined ? [] : [joinPath(root, config.timelineDirectory, name)]);
  const instant = await find();
  if (instant?.state === 'COMPLETED') return;
  if (instant?.files.REQUESTED) {
    // A writer that is alive after all cannot complete without this file.
    await removeMarker(instant.files.INFLIGHT);
    if ((await find())?.state === 'COMPLETED') return;
  }
  const written = (await listTable(root, files)).files.filter((file) => file.time === time);
  await files.remove(written.map(({ path }) => joinPath(root, path)));
  for (const directory of [ZINDEX, TEMP]) await files.removeTree(joinPath(root, directory, time));
  await removeMarker(instant?.files.REQUESTED ?? instant?.files.INFLIGHT);
}

/** Rolls back the writes of Skep servers that stopped. Another engine's write may look the same and be alive. */
export async function rollBackAbandoned({ table, abandoned }: Heartbeat, log: (line: string) => void): Promise<void> {
  for (const { time, action } of table.timeline.pending.filter((instant) => abandoned.includes(instant.time))) {
    await rollBack(table, time);
    log(`Rolled back the unfinished ${action} ${time} of ${table.name}`);
  }
  await table.files.remove(abandoned.map((time) => heartbeatFile(table, time)));
  await Scratch.removeAbandoned(table.root, table.entry.id, table.files);
}
