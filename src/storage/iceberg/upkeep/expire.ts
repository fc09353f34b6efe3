import { invalid } from '../../../core/errors.js';
import type { Expiry } from '../../../spi/versioned-tables.js';
import { pointedAt } from '../entry.js';
import { ancestorsOf, findSnapshot, MAIN, withoutSnapshots } from '../format/metadata.js';
import type { Snapshot, TableMetadata } from '../format/metadata.js';
import { commit, reopen, type OpenedTable } from '../pointer.js';
import { numberProperty } from '../properties.js';
import { requireSnapshot } from '../scan/versions.js';
import { deletableAmong, filesOf, reasonToKeepFiles, withDirectoriesLocked } from './reachable.js';
import { unsharedAmong } from './shared-files.js';
import { releaseDirectories } from './survey.js';

const idOf = (item: { readonly 'snapshot-id': bigint }) => item['snapshot-id'];

function withoutOldRefs(base: TableMetadata, now: number): TableMetadata {
  const refs = [...base.refs].filter(([name, ref]) => {
    const age = now - (findSnapshot(base, idOf(ref))?.['timestamp-ms'] ?? now);
    return (
      name === MAIN ||
      age <= (ref['max-ref-age-ms'] ?? numberProperty(base.properties, 'history.expire.max-ref-age-ms'))
    );
  });
  return refs.length === base.refs.size ? base : { ...base, refs: new Map(refs) };
}

/** A branch keeps its latest snapshots, until one is both too old and beyond its minimum number. */
function expiredByAge(base: TableMetadata, { olderThan, retainLast }: Expiry & { by: 'age' }, now: number): Snapshot[] {
  if (retainLast === 0) throw invalid('The number of snapshots to retain must be at least 1');
  const cutoff = olderThan ?? now - numberProperty(base.properties, 'history.expire.max-snapshot-age-ms');
  const [kept, onBranches] = [new Set([...base.refs.values()].map(idOf)), new Set<Snapshot>()];
  for (const ref of [...base.refs.values()].filter(({ type }) => type === 'branch')) {
    const least =
      ref['min-snapshots-to-keep'] ??
      retainLast ??
      numberProperty(base.properties, 'history.expire.min-snapshots-to-keep');
    const since = ref['max-snapshot-age-ms'] === undefined ? cutoff : now - ref['max-snapshot-age-ms'];
    const line = ancestorsOf(base, idOf(ref));
    const end = line.findIndex((snapshot, i) => i >= least && snapshot['timestamp-ms'] < since);
    for (const snapshot of line) onBranches.add(snapshot);
    for (const snapshot of end < 0 ? line : line.slice(0, end)) kept.add(idOf(snapshot));
  }
  return base.snapshots.filter(
    (each) => !kept.has(idOf(each)) && (onBranches.has(each) || each['timestamp-ms'] < cutoff),
  );
}

function expiredBy(base: TableMetadata, expiry: Expiry, now: number): Snapshot[] {
  if (expiry.by === 'age') return expiredByAge(base, expiry, now);
  const refTo = (snapshot: Snapshot) => [...base.refs].find(([, ref]) => idOf(ref) === idOf(snapshot))?.[0];
  if (expiry.by === 'range') {
    return base.snapshots.filter(
      (each) => each['timestamp-ms'] >= expiry.from && each['timestamp-ms'] <= expiry.to && !refTo(each),
    );
  }
  return expiry.ids.map((id) => {
    const snapshot = requireSnapshot(base, { by: 'version', id });
    if (refTo(snapshot)) throw invalid(`Cannot expire ${id}. Still referenced by the ref ${refTo(snapshot)}`);
    return snapshot;
  });
}

/** Files go only after the commit, and only those that no remaining snapshot reaches. */
export async function expireSnapshots(opened: OpenedTable, expiry: Expiry): Promise<string> {
  const { fileStore } = opened.context;
  const reason = await reasonToKeepFiles(opened);
  if (reason) throw invalid(`Cannot expire snapshots of ${opened.table.name}: ${reason}`);
  let [expired, unreachable]: [Snapshot[], string[]] = [[], []];
  const { before, after } = await commit(opened, async (newest, now) => {
    const base = expiry.by === 'age' ? withoutOldRefs(newest, now) : newest;
    expired = [...new Set(expiredBy(base, expiry, now))];
    const next = withoutSnapshots(base, expired.map(idOf));
    const needed = await filesOf(expired.length > 0 ? next.snapshots : [], next, fileStore);
    unreachable = [...(await filesOf(expired, base, fileStore))].filter((file) => !needed.has(file));
    return next;
  });
  // A REST catalog may have taken a new branch meanwhile, which no requirement can rule out.
  const known = new Set(before.metadata.snapshots.map(idOf));
  const unforeseen = after.metadata.snapshots.filter((snapshot) => !known.has(idOf(snapshot)));
  const revived = await filesOf(unforeseen, after.metadata, fileStore);
  const latest = { ...opened, table: pointedAt(opened.table, after), metadata: after.metadata };
  const { files, note } = await withDirectoriesLocked(opened, async () => {
    const spent = unreachable.filter((file) => !revived.has(file));
    const unshared = await unsharedAmong(await deletableAmong(spent, opened), latest);
    await fileStore.remove(unshared.files);
    return unshared;
  });
  if (opened.table.outerDirectories) await releaseDirectories(await reopen(opened), ({ isOwned }) => !isOwned);
  return `Expired ${expired.length} snapshots and deleted ${files.length} files${note}`;
}
