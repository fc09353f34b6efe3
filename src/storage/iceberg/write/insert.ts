// INSERT INTO and INSERT OVERWRITE.
import { invalid } from '../../../core/errors.js';
import { allOf, type Predicate } from '../../../core/filters/predicate.js';
import type { Value } from '../../../core/data/values.js';
import type { PendingWrite, WriteRequest } from '../../../spi/write.js';
import { partitionLimit } from '../../partition-limit.js';
import { liveFileCount, ManifestContent, type DataFile } from '../format/manifests.js';
import { activeFields, partitioningOf, partitionKey } from '../format/partitioning.js';
import type { TableField } from '../format/schema.js';
import { isGlobal } from '../scan/delete-index.js';
import type { SnapshotFiles } from '../scan/snapshot-files.js';
import type { TableReader } from '../scan/table-reader.js';
import { DataWriter } from './data-writer.js';
import { NewFiles } from './new-files.js';
import { commitSnapshot, type OpenedBranch, type SnapshotChange } from './snapshots.js';

/** The rows of a PARTITION clause. A column without a value is not restricted. */
export const partitionPredicate = (
  values: ReadonlyMap<string, Value | undefined>,
  fields: readonly TableField[],
): Predicate =>
  allOf(
    fields.flatMap(({ name: column, type }): Predicate[] => {
      const value = values.get(column);
      if (value === undefined) return [];
      return [
        value === null ? { column, type, kind: 'is-null' } : { column, type, kind: 'compare', operator: '=', value },
      ];
    }),
  );

export function checkPartitionColumns({ table, metadata }: OpenedBranch, columns: Iterable<string>): void {
  const sources = activeFields(partitioningOf(metadata)).map(({ source }) => source.column.name);
  const stray = [...columns].find((column) => !sources.includes(column));
  if (stray !== undefined) throw invalid(`${stray} is not a partition column of the table ${table.name}`);
}

/** Which rows an overwrite would replace is an accident in these cases, so Hive refuses them. */
async function checkOverwrite(base: SnapshotFiles): Promise<void> {
  const { metadata } = base;
  const manifests = (await base.manifests()).filter(
    (manifest) => manifest.content === ManifestContent.data && liveFileCount(manifest) > 0,
  );
  if (manifests.some((manifest) => manifest.partition_spec_id !== metadata['default-spec-id'])) {
    throw invalid(
      'Cannot perform insert overwrite query on Iceberg table where partition evolution happened. ' +
        'Run OPTIMIZE TABLE … REWRITE DATA or TRUNCATE first.',
    );
  }
  if (manifests.length > 0 && partitioningOf(metadata).some(({ transform }) => transform.kind === 'bucket')) {
    throw invalid('Cannot perform insert overwrite query on bucket partitioned Iceberg table.');
  }
}

/** Replaces the partitions that get new files, or everything when the table has no partitions. */
export async function replacePartitions(base: SnapshotFiles, added: readonly DataFile[]): Promise<SnapshotChange> {
  const { metadata } = base;
  const isWhole = activeFields(partitioningOf(metadata)).length === 0;
  const keys = new Set(added.map(partitionKey));
  const isReplaced = (file: DataFile) => isWhole || keys.has(partitionKey(file));
  const removed = (await base.entries()).filter(({ data_file }) => isReplaced(data_file));
  const concerns = (file: DataFile) =>
    isReplaced(file) || file.spec_id !== metadata['default-spec-id'] || isGlobal(file, metadata);
  const premises = { base, unchanged: [], concerns };
  return { operation: 'overwrite', added, removed, premises, summary: { 'replace-partitions': 'true' } };
}

export async function beginInsert(
  opened: OpenedBranch,
  reader: TableReader,
  { columns, overwrite, partition, ifNotExists, call, settings }: WriteRequest,
): Promise<PendingWrite> {
  checkPartitionColumns(opened, partition.keys());
  if (overwrite) await checkOverwrite(reader.files);
  const existing = ifNotExists
    ? await reader.files.tasks(reader.filter(partitionPredicate(partition, reader.fields)))
    : [];
  const files = new NewFiles(opened);
  try {
    const writer = new DataWriter(opened.metadata, files, columns, call);
    const limit = partitionLimit('skep.write.max.partitions', settings, writer.target.partitionBy.length);
    return {
      target: { ...writer.target, partitionLimit: limit },
      async commit(written) {
        if (existing.length > 0) return;
        limit.check(new Set(written.map(({ partition }) => partitionKey({ spec_id: 0, partition }))).size);
        const added = await writer.place(written);
        files.endStaging();
        const change: SnapshotChange = overwrite
          ? await replacePartitions(reader.files, added)
          : { operation: 'append', added };
        if (added.length > 0 || change.removed?.length) await commitSnapshot(opened, files, change);
      },
      close: () => files.close(),
    };
  } catch (error) {
    await files.close();
    throw error;
  }
}
