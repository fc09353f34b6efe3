import { randomBytes, randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { HiveError } from '../../core/errors.js';
import { at, mapConcurrently, sumOf } from '../../core/lists.js';
import type { TableName } from '../../core/names.js';
import { moveFiles, writeNewFile } from '../../fs/durable.js';
import type { PendingWrite, WriteRequest, WriteTarget, WrittenFile } from '../../spi/write.js';
import type { StorageContext } from '../context.js';
import { dataFileOf } from './data-files.js';
import { Content, encodeManifest, encodeManifestList, readManifestList, summarizePartitions } from './manifests.js';
import type { DataFile, ManifestFile } from './manifests.js';
import { currentSchema, currentSnapshot, specOf, type Snapshot, type TableMetadata } from './metadata.js';
import { bindSpec, partitionPath } from './partitioning.js';
import { commit } from './pointer.js';
import { writeOptions } from './properties.js';
import { identifiedFields } from './schema.js';

function appendSummary(files: readonly DataFile[], parent: Snapshot | undefined): Record<string, string> {
  const added = {
    'data-files': files.length,
    records: sumOf(files, (file) => Number(file.record_count)),
    'files-size': sumOf(files, (file) => Number(file.file_size_in_bytes)),
    'delete-files': 0,
    'position-deletes': 0,
    'equality-deletes': 0,
  };
  const summary: Record<string, string> = { operation: 'append' };
  for (const [counter, amount] of Object.entries(added)) {
    if (amount > 0) summary[`added-${counter}`] = String(amount);
    const before = parent ? parent.summary[`total-${counter}`] : '0';
    if (before !== undefined) summary[`total-${counter}`] = String(Number(before) + amount);
  }
  return summary;
}

const withSnapshot = (base: TableMetadata, snapshot: Snapshot): TableMetadata => {
  const { 'snapshot-id': id, 'timestamp-ms': now } = snapshot;
  return {
    ...base,
    'last-sequence-number': snapshot['sequence-number'],
    'current-snapshot-id': id,
    refs: { ...base.refs, main: { ...base.refs.main, 'snapshot-id': id, type: 'branch' } },
    snapshots: [...base.snapshots, snapshot],
    'snapshot-log': [...base['snapshot-log'], { 'timestamp-ms': now, 'snapshot-id': id }],
  };
};

/** Adds rows to a table as one snapshot. */
export class Append implements PendingWrite {
  readonly target: WriteTarget;
  private readonly id = randomUUID();
  private readonly fields;
  private readonly partitioning;
  /** Local paths to remove unless the commit lands. */
  private uncommitted: string[] = [];

  constructor(
    private readonly table: TableName,
    private readonly metadata: TableMetadata,
    { columns }: WriteRequest,
    private readonly context: StorageContext,
  ) {
    this.fields = identifiedFields(currentSchema(metadata));
    this.partitioning = bindSpec(specOf(metadata), this.fields);
    const { compression, targetFileBytes } = writeOptions(metadata.properties);
    this.target = {
      directory: context.guard.writable(`${metadata.location}/.staging-${this.id}`),
      output: { format: 'parquet', compression, fieldIds: this.fields },
      columns: this.fields.map(({ name }, i) => ({ name, expr: at(columns, i) })),
      partitionBy: this.partitioning.map(({ source }) => at(columns, this.fields.indexOf(source))),
      targetFileBytes,
    };
  }

  async commit(written: readonly WrittenFile[]): Promise<void> {
    if (written.length === 0) return;
    const { metadata, partitioning, context } = this;
    const files = written.map((file, i) => {
      const name = `${String(i).padStart(5, '0')}-${this.id}.parquet`;
      return dataFileOf(
        file,
        [metadata.location, 'data', ...partitionPath(partitioning, file.partition), name].join('/'),
        this.fields,
      );
    });
    await moveFiles(files.map((file, i) => ({ from: at(written, i).path, to: this.claim(file.file_path) })));
    const spec = specOf(metadata);
    const manifestPath = `${metadata.location}/metadata/${this.id}-m0.avro`;
    const manifestBytes = await encodeManifest(files, currentSchema(metadata), spec, partitioning);
    await writeNewFile(this.claim(manifestPath), manifestBytes);

    const snapshotId = randomBytes(8).readBigUInt64LE() >> 1n;
    let attempt = 0;
    const addSnapshot = async (base: TableMetadata, now: number) => {
      const parent = currentSnapshot(base);
      const sequenceNumber = base['last-sequence-number'] + 1;
      const snapshot: Snapshot = {
        'snapshot-id': snapshotId,
        'parent-snapshot-id': parent?.['snapshot-id'],
        'sequence-number': sequenceNumber,
        'timestamp-ms': now,
        'manifest-list': `${base.location}/metadata/snap-${snapshotId}-${++attempt}-${this.id}.avro`,
        summary: appendSummary(files, parent),
        'schema-id': base['current-schema-id'],
      };
      const manifest: ManifestFile = {
        manifest_path: manifestPath,
        manifest_length: BigInt(manifestBytes.length),
        partition_spec_id: spec['spec-id'],
        content: Content.data,
        sequence_number: BigInt(sequenceNumber),
        min_sequence_number: BigInt(sequenceNumber),
        added_snapshot_id: snapshotId,
        added_files_count: files.length,
        existing_files_count: 0,
        deleted_files_count: 0,
        added_rows_count: BigInt(sumOf(written, (file) => file.rows)),
        existing_rows_count: 0n,
        deleted_rows_count: 0n,
        partitions: summarizePartitions(files, partitioning),
      };
      const list = await encodeManifestList([manifest, ...(await readManifestList(parent, context.guard))], snapshot);
      await writeNewFile(this.claim(snapshot['manifest-list']), list);
      return withSnapshot(base, snapshot);
    };
    try {
      await commit(this.table, metadata['table-uuid'], context, addSnapshot);
      this.uncommitted = [];
    } catch (error) {
      // After a fault of the disk or the metastore the pointer may have moved, and then the files are live.
      if (!(error instanceof HiveError)) this.uncommitted = [];
      throw error;
    }
  }

  async close(): Promise<void> {
    await mapConcurrently(this.uncommitted, (file) => rm(file, { force: true }));
    await rm(this.target.directory, { recursive: true, force: true });
  }

  private claim(location: string): string {
    const local = this.context.guard.writable(location);
    this.uncommitted.push(local);
    return local;
  }
}
