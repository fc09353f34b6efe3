import { at, groupBy, mapConcurrently } from '../../../core/lists.js';
import { compareValues } from '../../../core/data/values.js';
import { countEntries, encodeManifest, isData, isLive, liveFileCount, ManifestContent } from '../format/manifests.js';
import { entryKey, Status, summarizePartitions } from '../format/manifests.js';
import type { DataFile, Entry, ManifestFile } from '../format/manifests.js';
import { partitioningOf } from '../format/partitioning.js';
import { flagProperty, numberProperty } from '../properties.js';
import type { SnapshotFiles } from '../scan/snapshot-files.js';
import type { NewFiles } from './new-files.js';

/** Keeps the cost of rewriting a manifest, or of reading one for a single partition, small. */
const MAX_ENTRIES = 2048;

function byPartition({ data_file: a }: Entry, { data_file: b }: Entry): number {
  for (const [i, mine] of a.partition.entries()) {
    const theirs = b.partition[i] ?? null;
    const order =
      mine === null || theirs === null ? Number(theirs === null) - Number(mine === null) : compareValues(mine, theirs);
    if (order !== 0) return order;
  }
  return 0;
}

/** Writes the manifests of one new snapshot. Lists of manifests have the newest first. */
export class ManifestWriter {
  constructor(
    private readonly head: SnapshotFiles,
    private readonly files: NewFiles,
    private readonly snapshotId: bigint,
    private readonly sequence: bigint,
  ) {}

  add(files: readonly DataFile[]): Promise<ManifestFile[]> {
    const { snapshotId: snapshot_id, sequence } = this;
    const commit = { status: Status.added, snapshot_id, sequence_number: sequence, file_sequence_number: sequence };
    return this.write(files.map((data_file) => ({ ...commit, data_file })));
  }

  /** The manifest with those of its files marked as deleted whose keys are in `pending`, which loses them. */
  async remove(manifest: ManifestFile, pending: Set<string>): Promise<ManifestFile[]> {
    const entries = (await this.existing(manifest)).map((entry) =>
      pending.delete(entryKey(entry)) ? { ...entry, status: Status.deleted, snapshot_id: this.snapshotId } : entry,
    );
    return entries.every(isLive) ? [manifest] : this.write(entries);
  }

  /** Joins the small manifests of earlier snapshots once there are many of a kind, or else all when `always`. */
  async merge(manifests: readonly ManifestFile[], always: boolean): Promise<ManifestFile[]> {
    const { properties } = this.head.metadata;
    const threshold = Math.max(2, numberProperty(properties, 'commit.manifest.min-count-to-merge'));
    const targetBytes = numberProperty(properties, 'commit.manifest.target-size-bytes');
    const isSmall = (manifest: ManifestFile) =>
      manifest.added_snapshot_id !== this.snapshotId &&
      liveFileCount(manifest) < MAX_ENTRIES / 2 &&
      manifest.manifest_length < targetBytes / 2;
    const isEnabled = flagProperty(properties, 'commit.manifest-merge.enabled', true);
    const kinds = groupBy(manifests.filter(isSmall), (each) => `${each.content} ${each.partition_spec_id}`);
    const crowded = [...kinds.values()].filter((kind) => isEnabled && kind.length >= threshold);
    const merged = new Set(always ? manifests : crowded.flat());
    const entries = await mapConcurrently([...merged].toReversed(), (manifest) => this.existing(manifest));
    return [...manifests.filter((manifest) => !merged.has(manifest)), ...(await this.write(entries.flat()))];
  }

  private async existing(manifest: ManifestFile): Promise<Entry[]> {
    return (await this.head.entriesOf(manifest)).filter(isLive).map((entry) => ({ ...entry, status: Status.existing }));
  }

  private async write(entries: readonly Entry[]): Promise<ManifestFile[]> {
    const kinds = groupBy(entries, (entry) => `${isData(entry)} ${entry.data_file.spec_id}`);
    const batches = [...kinds.values()].flatMap((kind) => {
      if (kind.length > MAX_ENTRIES) kind.sort(byPartition);
      return Array.from({ length: Math.ceil(kind.length / MAX_ENTRIES) }, (_, i) =>
        kind.slice(i * MAX_ENTRIES, (i + 1) * MAX_ENTRIES),
      );
    });
    return mapConcurrently(batches.toReversed(), (batch) => this.writeOne(batch), 2);
  }

  private async writeOne(entries: readonly Entry[]): Promise<ManifestFile> {
    const { metadata } = this.head;
    const first = at(entries, 0);
    const [content, specId] = [isData(first) ? ManifestContent.data : ManifestContent.deletes, first.data_file.spec_id];
    const [location, bytes] = [this.files.manifestLocation(), await encodeManifest(entries, content, specId, metadata)];
    await this.files.write(location, bytes);
    const sequences = entries.filter(isLive).map((entry) => entry.sequence_number);
    return {
      manifest_path: location,
      manifest_length: BigInt(bytes.length),
      partition_spec_id: specId,
      content,
      sequence_number: this.sequence,
      min_sequence_number: sequences.reduce((least, each) => (each < least ? each : least), this.sequence),
      added_snapshot_id: this.snapshotId,
      ...countEntries(entries),
      partitions: summarizePartitions(entries, partitioningOf(metadata, specId)),
    };
  }
}
