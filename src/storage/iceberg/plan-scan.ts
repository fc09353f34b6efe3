// Finds the files that a predicate might match: by manifest, then by partition, then by column bounds.
import { unsupported } from '../../core/errors.js';
import { mapConcurrently, sumOf } from '../../core/lists.js';
import { constantSummary, mightMatch, type ColumnSummary } from '../../core/pruner.js';
import type { PathGuard } from '../../fs/path-guard.js';
import type { FileLayout, ScanPlan, ScanRequest } from '../../spi/scan.js';
import type { IdentifiedField } from '../../spi/versioned-files.js';
import { decodeBound } from './bounds.js';
import { Content, EntryStatus, readManifest, readManifestList } from './manifests.js';
import type { ByColumn, DataFile, ManifestFile } from './manifests.js';
import { currentSchema, currentSnapshot, specOf, type TableMetadata } from './metadata.js';
import { bindSpec, projectPredicate, type PartitionField } from './partitioning.js';
import { identifiedFields } from './schema.js';

function manifestSummary(manifest: ManifestFile, partitioning: readonly PartitionField[], name: string): ColumnSummary {
  const index = partitioning.findIndex((field) => field.name === name);
  const [summary, field] = [manifest.partitions?.[index], partitioning[index]];
  if (!summary || !field) return {};
  return {
    lower: decodeBound(summary.lower_bound, field.type),
    upper: decodeBound(summary.upper_bound, field.type),
    hasNulls: summary.contains_null,
    hasNaNs: summary.contains_nan ?? undefined,
    onlyNulls: summary.contains_null && !summary.lower_bound && summary.contains_nan === false,
  };
}

function columnSummary(file: DataFile, field: IdentifiedField | undefined): ColumnSummary {
  // Counts under a nested column are those of its leaves.
  if (!field || field.children.length > 0) return {};
  const metric = <T>(byColumn: ByColumn<T> | undefined) => byColumn?.find(({ key }) => key === field.id)?.value;
  const [nulls, nans] = [metric(file.null_value_counts), metric(file.nan_value_counts)];
  return {
    lower: decodeBound(metric(file.lower_bounds), field.type),
    upper: decodeBound(metric(file.upper_bounds), field.type),
    hasNulls: nulls === undefined ? undefined : nulls > 0,
    hasNaNs: nans === undefined ? undefined : nans > 0,
    onlyNulls: nulls !== undefined && nulls === metric(file.value_counts),
  };
}

export async function planScan(
  metadata: TableMetadata,
  { predicate, signal }: ScanRequest,
  guard: PathGuard,
): Promise<ScanPlan> {
  const snapshot = currentSnapshot(metadata);
  const fields = identifiedFields(currentSchema(metadata));
  const manifests = await readManifestList(snapshot, guard);
  if (manifests.some((manifest) => manifest.content !== Content.data))
    throw unsupported('An Iceberg table with delete files');

  const matchingFiles = async (manifest: ManifestFile) => {
    signal.throwIfAborted();
    const partitioning = bindSpec(specOf(metadata, manifest.partition_spec_id), fields);
    const onPartitions = projectPredicate(predicate, partitioning);
    if (!mightMatch(onPartitions, (name) => manifestSummary(manifest, partitioning, name))) return [];
    const partitionValue = (file: DataFile, name: string) =>
      file.partition[partitioning.findIndex((field) => field.name === name)];
    return (await readManifest(manifest, partitioning, guard))
      .filter((entry) => entry.status !== EntryStatus.deleted)
      .map((entry) => entry.data_file)
      .filter((file) => mightMatch(onPartitions, (name) => constantSummary(partitionValue(file, name) ?? null)))
      .filter((file) =>
        mightMatch(predicate, (name) =>
          columnSummary(
            file,
            fields.find((field) => field.name === name),
          ),
        ),
      );
  };
  // The list has the newest manifest first; rows read better in the order they were written.
  const files = (await mapConcurrently(manifests.toReversed(), matchingFiles)).flat();
  const foreign = files.find((file) => file.file_format.toLowerCase() !== 'parquet');
  if (foreign) throw unsupported(`An Iceberg data file in the format ${foreign.file_format}`);

  const layout: FileLayout = { format: 'parquet-by-id', fields };
  const splits = files.map(({ file_path: location, file_size_in_bytes: bytes }) => ({
    path: guard.readable(location),
    location,
    bytes: Number(bytes),
    layout,
  }));
  const totalBytes = snapshot ? snapshot.summary['total-files-size'] : '0';
  return {
    splits,
    kept: {
      files: files.length,
      rows: sumOf(files, (file) => Number(file.record_count)),
      bytes: sumOf(splits, ({ bytes }) => bytes),
    },
    total: {
      files: sumOf(manifests, (manifest) => manifest.added_files_count + manifest.existing_files_count),
      rows: sumOf(manifests, (manifest) => Number(manifest.added_rows_count + manifest.existing_rows_count)),
      bytes: totalBytes === undefined ? undefined : Number(totalBytes),
    },
  };
}
