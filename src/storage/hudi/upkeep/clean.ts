// Removes the base files that no retained commit needs, and records that in the timeline as Hudi's cleaner does.
import path from 'node:path';
import { groupBy } from '../../../core/lists.js';
import { joinPath, locationOf } from '../../../fs/location.js';
import type { PlanRunner } from '../../../spi/row-changes.js';
import { encodeRecord } from '../format/avro-records.js';
import { byPartition, type Commit } from '../format/commits.js';
import { groupKey } from '../format/file-names.js';
import { millisOf } from '../format/instant-times.js';
import type { Options } from '../options.js';
import type { Listing, StoredFile } from '../scan/listing.js';
import { isBeingRead, type TableReader } from '../scan/reader.js';
import { committedVersions } from '../scan/snapshot.js';
import type { HudiTable } from '../table.js';
import { Transaction } from '../write/transaction.js';

const HOUR_MILLIS = 3_600_000;
/** The version of the plan and the metadata whose paths have these forms. */
const VERSION = 2;

export interface Cleaning {
  readonly time: string;
  readonly millis: number;
  readonly files: number;
  readonly earliestRetained: string;
}

/** Undefined when it is not commits that are retained, or when all of them are. */
function earliestRetained({ commits, zone }: HudiTable, options: Options): Commit | undefined {
  switch (options.choice('cleanPolicy')) {
    case 'keep_latest_commits': {
      const retained = options.number('commitsRetained');
      return commits.length > retained ? commits.at(-retained) : undefined;
    }
    case 'keep_latest_by_hours': {
      const since = Date.now() - options.number('hoursRetained') * HOUR_MILLIS;
      const first = commits.find(({ time, madeAt }) => (madeAt ?? millisOf(time, zone)) >= since) ?? commits.at(-1);
      return first === commits[0] ? undefined : first;
    }
    case 'keep_latest_file_versions':
      return undefined;
  }
}

const countsVersions = (options: Options) => options.choice('cleanPolicy') === 'keep_latest_file_versions';

/** As in Hudi, the files that the earliest retained commit superseded stay too, for the queries that began before it. */
function obsoleteFiles(table: HudiTable, listing: Listing, options: Options): StoredFile[] {
  const earliest = earliestRetained(table, options)?.time ?? '';
  const replacedAt = new Map(
    table.commits.flatMap(({ time, replaced = [] }) => replaced.map((group) => [groupKey(group), time] as const)),
  );
  const present = new Set(listing.files.map((file) => file.path));
  return [...groupBy(committedVersions(table, listing), groupKey)].flatMap(([key, versions]) => {
    const end = replacedAt.get(key);
    return versions.filter((version, i) => {
      const supersededAt = versions[i + 1]?.time ?? end;
      if (supersededAt === undefined || !present.has(version.path) || isBeingRead(table, version)) return false;
      if (table.timeline.savepoints.some((time) => version.time <= time && time < supersededAt)) return false;
      if (!countsVersions(options)) return supersededAt < earliest;
      return end !== undefined || versions.length - i > options.number('versionsRetained');
    });
  });
}

async function cleanIn(transaction: Transaction, options: Options): Promise<Cleaning | undefined> {
  const { table, reader, time, runner } = transaction;
  const started = Date.now();
  const obsolete = obsoleteFiles(table, (await reader.snapshot()).listing, options);
  if (obsolete.length === 0) return undefined;
  const earliest = earliestRetained(table, options);
  const policy = options.choice('cleanPolicy').toUpperCase();
  const common = { version: VERSION, lastCompletedCommitTimestamp: table.commits.at(-1)?.time };
  const plan = await encodeRecord('cleanPlan', {
    ...common,
    policy,
    earliestInstantToRetain: earliest && { timestamp: earliest.time, action: earliest.action, state: earliest.state },
    filesToBeDeletedPerPartition: {},
    filePathsToBeDeletedPerPartition: byPartition(obsolete, (file) => ({
      filePath: locationOf(joinPath(table.root, file.path)),
      isBootstrapBaseFile: false,
    })),
    partitionsToBeDeleted: [],
  });
  runner.beginCommit();
  await transaction.start('clean', plan, plan);
  await table.files.remove(obsolete.map((file) => joinPath(table.root, file.path)));
  const partitions = Object.entries(byPartition(obsolete, (file) => path.basename(file.path))).map(
    ([partitionPath, names]) => {
      const removed = { deletePathPatterns: names, successDeleteFiles: names, failedDeleteFiles: [] };
      return [partitionPath, { partitionPath, policy, ...removed }] as const;
    },
  );
  const done = { time, millis: Date.now() - started, files: obsolete.length, earliestRetained: earliest?.time ?? '' };
  const metadata = {
    ...common,
    startCleanTime: time,
    timeTakenInMillis: BigInt(Math.max(0, done.millis)),
    totalFilesDeleted: done.files,
    earliestCommitToRetain: done.earliestRetained,
    partitionMetadata: Object.fromEntries(partitions),
  };
  await transaction.complete('clean', await encodeRecord('clean', metadata));
  runner.log('INFO', `Cleaned ${done.files} old files of ${table.name}`);
  return done;
}

/** Undefined when there was nothing to remove. */
export async function clean(seen: TableReader, options: Options, runner: PlanRunner): Promise<Cleaning | undefined> {
  if (!countsVersions(options) && !earliestRetained(await seen.table.reopen(), options)) return undefined;
  return Transaction.run(seen, runner, (transaction) => cleanIn(transaction, options));
}
