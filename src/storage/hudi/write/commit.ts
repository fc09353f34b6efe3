// From files in a scratch directory to a completed commit.
import path from 'node:path';
import { invalid, messageOf } from '../../../core/errors.js';
import { at, mapConcurrently } from '../../../core/lists.js';
import { joinPath } from '../../../fs/location.js';
import type { WrittenFile } from '../../../spi/write.js';
import { listedSplit, scanSplits } from '../../plans.js';
import { encodeRecord } from '../format/avro-records.js';
import { encodeCommit, type WriteStat } from '../format/commits.js';
import { groupKey, inPartition, PARTITION_MARKER, type FileGroup } from '../format/file-names.js';
import { formatProperties } from '../format/table-config.js';
import type { Slice } from '../scan/snapshot.js';
import { boundsOf, indexedColumns, indexFields, rememberIndex, ZINDEX, ZIndex } from '../scan/zindex.js';
import type { HudiTable } from '../table.js';
import type { Transaction } from './transaction.js';
import { checkUnbucketed } from './writability.js';

export interface NewFile extends Omit<WriteStat, 'rows' | 'bytes'> {
  readonly written: WrittenFile;
}

export interface Change {
  readonly operation: string;
  readonly files: readonly NewFile[];
  /** Makes it a replace commit. */
  readonly replaced?: readonly Slice[] | undefined;
  /** A `HoodieClusteringPlan`. */
  readonly clusteringPlan?: object;
  readonly sortColumns?: readonly string[];
  /** Without it, the schema stays. */
  readonly schema?: string;
}

async function checkFree(groups: readonly FileGroup[], transaction: Transaction): Promise<void> {
  const reserved = await transaction.reservedGroups();
  const plan = groups.map((group) => reserved.get(groupKey(group))).find((time) => time !== undefined);
  if (plan === undefined) return;
  throw invalid(
    `Another engine's clustering plan ${plan} holds files of ${transaction.table.name} that this statement would change. Run or cancel the plan there first.`,
  );
}

async function markPartitions(files: readonly NewFile[], { table, reader, time }: Transaction): Promise<void> {
  const { listing } = await reader.snapshot();
  const unmarked = new Set(files.map(({ partition }) => partition).filter((each) => !listing.partitions.has(each)));
  await mapConcurrently([...unmarked], (partition) => {
    const depth = partition === '' ? 0 : partition.split('/').length;
    const contents = formatProperties(Object.entries({ commitTime: time, partitionDepth: String(depth) }));
    return table.files.replace(joinPath(table.root, inPartition(partition, PARTITION_MARKER)), contents);
  });
}

/** The index of the files that the table has after the change, in a scratch file. */
async function writeIndex({ files, replaced = [], sortColumns = [] }: Change, transaction: Transaction) {
  const { table, reader, runner, scratch } = transaction;
  const [{ slices }, old] = await Promise.all([reader.snapshot(), reader.index()]);
  const gone = new Set([...files, ...replaced].map(groupKey));
  const staying = new Set(
    slices.filter((slice) => !gone.has(groupKey(slice))).map((slice) => path.basename(slice.path)),
  );
  const columns = indexedColumns(table, [...sortColumns, ...old.columnNames]);
  const index = new ZIndex(
    new Map([
      ...[...old.files].filter(([name]) => staying.has(name)),
      ...files.map((file) => [path.basename(file.path), boundsOf(file.written, columns)] as const),
    ]),
  );
  const fields = indexFields(columns);
  const rows = scanSplits(
    reader.owner,
    [listedSplit(table.entry.location, fields, index.rows(columns))],
    fields,
    runner,
  );
  const written = await runner.write(rows.plan, {
    directory: scratch.newDirectory(),
    output: { format: 'parquet', compression: 'snappy', fieldIds: [] },
    columns: indexFields(columns, (name) => name).map(({ name }, i) => ({ name, expr: at(rows.columns, i) })),
    partitionBy: [],
    keepsEmptyFile: true,
  });
  return { index, from: at(written, 0).path, to: joinPath(table.root, ZINDEX, transaction.time, 'part-00000.parquet') };
}

export async function removeIndexes({ files, root }: HudiTable, isOld: (time: string) => boolean): Promise<void> {
  for (const { name } of await files.list(joinPath(root, ZINDEX))) {
    if (isOld(name)) await files.removeTree(joinPath(root, ZINDEX, name));
  }
}

export async function commit(change: Change, transaction: Transaction): Promise<void> {
  const { operation, files, replaced, clusteringPlan } = change;
  const { table, reader, runner } = transaction;
  const { hasNewTimeline, isTimelineInUtc } = table.config;
  checkUnbucketed(table, (await reader.snapshot()).slices);
  await checkFree([...files, ...(replaced ?? [])], transaction);
  const indexed = await writeIndex(change, transaction);
  const written = files.map((file) => ({ ...file, rows: file.written.rows, bytes: file.written.bytes }));
  const contents = await encodeCommit(
    {
      operation,
      written,
      replaced,
      schema: change.schema ?? table.schema,
      madeAt: isTimelineInUtc ? undefined : Date.now(),
    },
    hasNewTimeline,
  );
  const action = replaced ? 'replacecommit' : 'commit';
  const request = replaced && (await encodeRecord('replaceRequest', { operationType: operation, clusteringPlan }));
  await transaction.start(
    clusteringPlan && hasNewTimeline ? 'clustering' : action,
    request,
    clusteringPlan ? '' : contents,
  );
  await markPartitions(files, transaction);
  await table.files.publish([
    ...files.map((file) => ({ from: file.written.path, to: joinPath(table.root, file.path) })),
    indexed,
  ]);
  await transaction.complete(action, contents);
  rememberIndex(table, indexed.to, indexed.index);
  await removeIndexes(table, (time) => time !== transaction.time).catch((error: unknown) =>
    runner.log('WARN', `An old zindex stays: ${messageOf(error)}`),
  );
}
