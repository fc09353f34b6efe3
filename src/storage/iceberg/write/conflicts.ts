// Decides whether a change that was worked out from one snapshot still holds at another.
import { executionError } from '../../../core/errors.js';
import { mapConcurrently } from '../../../core/lists.js';
import { ConflictError } from '../../../spi/row-changes.js';
import { entryKey, isData, isLive, type DataFile, type Entry } from '../format/manifests.js';
import { DeleteIndex } from '../scan/delete-index.js';
import type { SnapshotFiles } from '../scan/snapshot-files.js';

/** What a change took for granted. */
export interface Premises {
  readonly base: SnapshotFiles;
  /** Data files that must still be there, with the same deletes. */
  readonly unchanged: readonly Entry[];
  /** Passes the files that must have been neither added nor removed. */
  readonly concerns?: ((file: DataFile) => boolean) | undefined;
}

export const conflict = (what: string): ConflictError =>
  new ConflictError(executionError(`Found conflicting files: ${what} while the statement ran. Nothing was changed.`));

/** The live entries in the manifests that only `own` has. */
async function ownEntries(own: SnapshotFiles, other: SnapshotFiles): Promise<Map<string, Entry>> {
  const shared = new Set((await other.manifests()).map((manifest) => manifest.manifest_path));
  const manifests = (await own.manifests()).filter((manifest) => !shared.has(manifest.manifest_path));
  const entries = await mapConcurrently(manifests, (manifest) => own.entriesOf(manifest));
  return new Map(entries.flatMap((each) => each.filter(isLive)).map((entry) => [entryKey(entry), entry]));
}

/** Compares the two states and not the commits between them, so it is right after a rollback too. */
export async function checkPremises({ base, unchanged, concerns }: Premises, head: SnapshotFiles): Promise<void> {
  if (base.metadata['format-version'] !== head.metadata['format-version']) throw conflict('the table was upgraded');
  if (base.snapshot?.['snapshot-id'] === head.snapshot?.['snapshot-id']) return;
  const [before, after] = [await ownEntries(base, head), await ownEntries(head, base)];
  const changed = [...before, ...after].flatMap(([key, entry]) => (before.has(key) && after.has(key) ? [] : entry));
  const changedKeys = new Set(changed.map(entryKey));
  const changedDeletes = changed.filter((entry) => !isData(entry));
  const index = new DeleteIndex(changedDeletes, head.metadata);
  const disturbed = unchanged.find((entry) => changedKeys.has(entryKey(entry)) || index.deletesFor(entry).length > 0);
  if (disturbed) throw conflict(`another commit changed the rows of ${disturbed.data_file.file_path}`);
  const concerned = concerns && changed.find(({ data_file }) => concerns(data_file));
  if (concerned) throw conflict(`another commit added or removed ${concerned.data_file.file_path}`);
}
