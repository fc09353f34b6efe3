// What a completed write records, and what a clustering plan does.
import { groupBy } from '../../../core/lists.js';
import { decodeRecord, encodeRecord } from './avro-records.js';
import type { FileGroup } from './file-names.js';
import type { Instant } from './timeline.js';

/** The operation of a commit that moves rows and changes none. */
export const CLUSTER = 'CLUSTER';

const MADE_AT = 'skep.commit.millis';

export interface WriteStat extends FileGroup {
  /** Below the table's directory. */
  readonly path: string;
  /** The time of the base file that this one follows, unless its group is new. */
  readonly previous: string | undefined;
  readonly rows: number;
  readonly inserts: number;
  readonly updates: number;
  readonly deletes: number;
  readonly bytes: number;
  readonly errors?: number;
}

export interface CommitContents {
  readonly operation: string;
  readonly written: readonly WriteStat[];
  /** Set on a replace commit. */
  readonly replaced?: readonly FileGroup[] | undefined;
  /** The table's Avro schema. */
  readonly schema: string | undefined;
  /** In milliseconds since 1970. Skep records it in a timeline without a zone, where an instant's time does not tell. */
  readonly madeAt?: number | undefined;
}

export interface Commit extends CommitContents, Instant {
  /** Whether columns are told apart by ids, so that they can have been renamed. */
  readonly hasSchemaOnRead: boolean;
}

type Count = 'numWrites' | 'numInserts' | 'numUpdateWrites' | 'numDeletes' | 'totalWriteBytes' | 'totalWriteErrors';
type StoredStat = Partial<
  Record<'fileId' | 'path' | 'prevCommit', string | null> & Record<Count, number | bigint | null>
>;
type ByPartition<T> = Readonly<Record<string, readonly T[] | null>> | null;

interface StoredCommit {
  readonly operationType?: string | null;
  readonly partitionToWriteStats?: ByPartition<StoredStat>;
  readonly partitionToReplaceFileIds?: ByPartition<string>;
  readonly extraMetadata?: Readonly<Record<string, string | null>> | null;
}

interface StoredPlan {
  readonly clusteringPlan?: {
    readonly inputGroups: readonly { readonly slices: readonly { fileId: string; partitionPath: string }[] }[] | null;
  } | null;
}

const flatten = <T, R>(lists: ByPartition<T> | undefined, convert: (item: T, partition: string) => R): R[] =>
  Object.entries(lists ?? {}).flatMap(([partition, items]) => (items ?? []).map((item) => convert(item, partition)));

export const byPartition = <T extends FileGroup, R>(
  items: readonly T[],
  convert: (item: T) => R,
): Record<string, R[]> =>
  Object.fromEntries([...groupBy(items, ({ partition }) => partition)].map(([key, some]) => [key, some.map(convert)]));

export async function decodeCommit(bytes: Buffer, instant: Instant): Promise<Commit> {
  const stored = (await decodeRecord(bytes)) as StoredCommit;
  const written = flatten(stored.partitionToWriteStats, (stat, partition): WriteStat => {
    const count = (name: Count) => Number(stat[name] ?? 0);
    return {
      partition,
      fileId: stat.fileId ?? '',
      path: stat.path ?? '',
      previous: /^\d+$/.exec(stat.prevCommit ?? '')?.[0],
      rows: count('numWrites'),
      inserts: count('numInserts'),
      updates: count('numUpdateWrites'),
      deletes: count('numDeletes'),
      bytes: count('totalWriteBytes'),
      errors: count('totalWriteErrors'),
    };
  });
  return {
    ...instant,
    operation: stored.operationType ?? 'UNKNOWN',
    written: written.filter(({ path }) => path !== ''),
    replaced: flatten(stored.partitionToReplaceFileIds, (fileId, partition) => ({ partition, fileId })),
    schema: stored.extraMetadata?.schema || undefined,
    madeAt: Number(stored.extraMetadata?.[MADE_AT]) || undefined,
    hasSchemaOnRead: Boolean(stored.extraMetadata?.latest_schema),
  };
}

export async function encodeCommit(contents: CommitContents, asAvro: boolean): Promise<Buffer | string> {
  const { operation, written, replaced, schema, madeAt } = contents;
  const long = asAvro ? BigInt : Number;
  const fields = {
    partitionToWriteStats: byPartition(written, (stat) => ({
      fileId: stat.fileId,
      path: stat.path,
      prevCommit: stat.previous ?? 'null',
      partitionPath: stat.partition,
      numWrites: long(stat.rows),
      numInserts: long(stat.inserts),
      numUpdateWrites: long(stat.updates),
      numDeletes: long(stat.deletes),
      totalWriteBytes: long(stat.bytes),
      fileSizeInBytes: long(stat.bytes),
      totalWriteErrors: long(0),
    })),
    compacted: false,
    extraMetadata: { schema, ...(madeAt !== undefined && { [MADE_AT]: String(madeAt) }) },
    operationType: operation,
    ...(replaced && { partitionToReplaceFileIds: byPartition(replaced, ({ fileId }) => fileId) }),
  };
  return asAvro ? encodeRecord(replaced ? 'replaceCommit' : 'commit', fields) : JSON.stringify(fields, undefined, 2);
}

/** The input groups of the requested file of a replace commit; undefined unless it is a clustering plan. */
export async function decodeClusteringPlan(bytes: Buffer): Promise<FileGroup[][] | undefined> {
  const { clusteringPlan } = (await decodeRecord(bytes)) as StoredPlan;
  return clusteringPlan?.inputGroups?.map(({ slices }) =>
    slices.map(({ partitionPath, fileId }) => ({ partition: partitionPath, fileId })),
  );
}
