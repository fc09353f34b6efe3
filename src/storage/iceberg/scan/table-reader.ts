import { at, groupBy, sumOf } from '../../../core/lists.js';
import { anyOf, type Predicate } from '../../../core/filters/predicate.js';
import { isFloating } from '../../../core/data/types.js';
import type { ScanPlan, ScanRequest } from '../../../spi/scan.js';
import { liveFileCount, ManifestContent } from '../format/manifests.js';
import { partitionKey } from '../format/partitioning.js';
import type { TableField } from '../format/schema.js';
import { decimalBounds, FileFilter } from './file-filter.js';
import type { SnapshotFiles, Task } from './snapshot-files.js';
import { SplitMaker } from './splits.js';

/** One statement's reading of one snapshot. It remembers what was asked for, so that a commit can check it. */
export class TableReader {
  readonly splits: SplitMaker;
  private readonly asked: Predicate[] = [];

  constructor(
    readonly files: SnapshotFiles,
    readonly fields: readonly TableField[],
  ) {
    this.splits = new SplitMaker(files, fields);
  }

  filter(predicate: Predicate): FileFilter {
    return new FileFilter(this.files.metadata, this.fields, predicate);
  }

  /** Whether each file's partition tells that all of its rows pass or none. Else files are only skipped by it. */
  decides(predicate: Predicate): boolean {
    if (!('column' in predicate)) return predicate.parts.every((part) => this.decides(part));
    // The two zeros may share a partition.
    if (isFloating(predicate.type)) return false;
    return this.files.metadata['partition-specs'].every((spec) =>
      this.splits.identityColumns(spec['spec-id']).some(({ column }) => column.name === predicate.column),
    );
  }

  /** Passes every file that a scan so far might have taken rows from. */
  filterOfScans(): FileFilter {
    return this.filter(anyOf(this.asked));
  }

  /** Finds the files that might match: by manifest, then by partition, then by column bounds. */
  async planScan({ predicate, selectPartitions, signal }: ScanRequest): Promise<ScanPlan> {
    this.asked.push(predicate);
    const { files } = this;
    const tasks = await this.inSelectedPartitions(await files.tasks(this.filter(predicate), signal), selectPartitions);
    const splits = this.splits.splitsOf(tasks);
    const manifests = (await files.manifests()).filter(({ content }) => content === ManifestContent.data);
    const totalBytes = files.snapshot ? files.snapshot.summary['total-files-size'] : '0';
    const rows = sumOf(splits, (split) => split.rows ?? 0);
    return {
      splits,
      ...(tasks.every(({ deletes }) => deletes.length === 0) && { exactRows: rows }),
      boundsOf: (column) =>
        decimalBounds(
          tasks.map(({ entry }) => entry.data_file),
          this.fields.find(({ name }) => name === column),
        ),
      kept: { files: splits.length, rows, bytes: sumOf(splits, ({ bytes }) => bytes) },
      total: {
        files: sumOf(manifests, liveFileCount),
        rows: sumOf(manifests, (manifest) => Number(manifest.added_rows_count + manifest.existing_rows_count)),
        bytes: totalBytes === undefined ? undefined : Number(totalBytes),
      },
    };
  }

  private async inSelectedPartitions(tasks: readonly Task[], select: ScanRequest['selectPartitions']): Promise<Task[]> {
    const rejected = new Set<Task>();
    for (const [specId, ofSpec] of groupBy(tasks, ({ entry }) => entry.data_file.spec_id)) {
      const identities = this.splits.identityColumns(specId);
      if (identities.length === 0) continue;
      const partitions = [...groupBy(ofSpec, ({ entry }) => partitionKey(entry.data_file)).values()];
      const values = partitions.map((members) =>
        identities.map(({ position }) => at(members, 0).entry.data_file.partition[position] ?? null),
      );
      const columns = identities.map(({ column }) => column);
      const selected = await select(columns, values);
      for (const task of partitions.filter((_, i) => !selected[i]).flat()) rejected.add(task);
    }
    return tasks.filter((task) => !rejected.has(task));
  }
}
