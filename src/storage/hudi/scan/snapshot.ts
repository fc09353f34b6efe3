// Which files make up a table after some commit.
import { executionError } from '../../../core/errors.js';
import { compareText } from '../../../core/data/values.js';
import type { Commit } from '../format/commits.js';
import { groupKey, type FileGroup } from '../format/file-names.js';
import type { HudiTable } from '../table.js';
import { listTable, type Listing, type StoredFile } from './listing.js';

/** The latest base file of a file group. */
export interface Slice extends StoredFile {
  /** Its place in the snapshot. */
  readonly number: number;
  /** Unknown once the commit that wrote it has been archived. */
  readonly rows: number | undefined;
  readonly commit: Commit | undefined;
}

export interface Snapshot {
  readonly slices: readonly Slice[];
  /** The log files with changes that no base file has. */
  readonly logs: readonly Pick<StoredFile, 'partition' | 'path'>[];
  readonly listing: Listing;
}

type Version = Omit<Slice, 'number'>;

const isBaseFile = ({ path }: { readonly path: string }) => path.endsWith('.parquet');

/** Oldest first. A commit names its files, since the failed attempts of a Spark task leave others of the same time. */
export function committedVersions({ timeline, commits }: HudiTable, listing: Listing): Version[] {
  const archived = listing.files
    .filter(({ time, isLog, partition }) => !isLog && timeline.isArchived(time) && listing.partitions.has(partition))
    .map((file) => ({ ...file, rows: undefined, commit: undefined }));
  const active = commits.flatMap((commit) =>
    commit.written.filter(isBaseFile).map((stat) => ({ ...stat, time: commit.time, isLog: false, commit })),
  );
  const end = commits.at(-1)?.time ?? '';
  return [...archived, ...active].filter(({ time }) => time <= end).sort((a, b) => compareText(a.time, b.time));
}

/** Only what later commits changed shows that a file of an archived commit was there, once it is cleaned. */
function lostGroup(
  { laterCommits }: HudiTable,
  latest: ReadonlyMap<string, Version>,
  end: string,
): FileGroup | undefined {
  const known = new Set(latest.keys());
  for (const { written, replaced = [] } of laterCommits) {
    for (const stat of written) {
      const { previous } = stat;
      if (isBaseFile(stat) && previous && previous <= end && latest.get(groupKey(stat))?.time !== previous) return stat;
      known.add(groupKey(stat));
    }
    const lost = replaced.find((group) => !known.has(groupKey(group)));
    if (lost) return lost;
  }
  return undefined;
}

function unmergedLogs({ commits, timeline }: HudiTable, listing: Listing, baseTime: (group: FileGroup) => string) {
  const archived = listing.files.filter(
    (file) => file.isLog && timeline.isArchived(file.time) && file.time >= baseTime(file),
  );
  const active = commits.flatMap(({ written, time, completedAt = time }) =>
    written.filter((stat) => !isBaseFile(stat) && completedAt >= baseTime(stat)),
  );
  return [...archived, ...active];
}

export async function readSnapshot(table: HudiTable): Promise<Snapshot> {
  const listing = await listTable(table.root, table.files);
  const replaced = new Set(table.commits.flatMap((commit) => commit.replaced ?? []).map(groupKey));
  const isLive = (group: FileGroup) => !replaced.has(groupKey(group));
  const latest = new Map(committedVersions(table, listing).map((version) => [groupKey(version), version]));
  const end = table.commits.at(-1)?.time ?? '';
  const lacking = (what: string) =>
    executionError(`Cannot read ${table.name} as of its commit ${end}: ${what} has been cleaned or removed`);
  const lost = lostGroup(table, latest, end);
  if (lost) throw lacking(`a file of the group ${lost.fileId}`);
  const present = new Map(listing.files.map((file) => [file.path, file]));
  const slices = [...latest.values()].filter(isLive).map(({ path, rows, commit }, number) => {
    const file = present.get(path);
    if (!file) throw lacking(`the file ${path}`);
    return { ...file, rows, commit, number };
  });
  const baseTime = (group: FileGroup) => latest.get(groupKey(group))?.time ?? '';
  const logs = table.config.isMergeOnRead ? unmergedLogs(table, listing, baseTime).filter(isLive) : [];
  return { slices, logs, listing };
}
