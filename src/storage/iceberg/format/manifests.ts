// Reads and writes manifests. Records keep the specification's field names.
import { unsupported } from '../../../core/errors.js';
import { compareValues, type Value } from '../../../core/data/values.js';
import { encodeContainer } from '../../../formats/avro/container.js';
import type { FileStore } from '../../../fs/file-store.js';
import { readRecords, typeFor } from './avro-files.js';
import { encodeBound } from './bounds.js';
import { avroName, manifestSchema } from './manifest-schemas.js';
import { toJson } from './metadata-file.js';
import { currentSchema, specOf, type TableMetadata } from './metadata.js';
import { fromAvroValue, partitioningOf, toAvroValue, type PartitionField } from './partitioning.js';

export const Content = { data: 0, positionDeletes: 1, equalityDeletes: 2 } as const;
export const ManifestContent = { data: 0, deletes: 1 } as const;
export const Status = { existing: 0, added: 1, deleted: 2 } as const;

export interface PartitionSummary {
  readonly contains_null: boolean;
  readonly contains_nan?: boolean | null;
  readonly lower_bound?: Buffer | null;
  readonly upper_bound?: Buffer | null;
}

interface ManifestCounts {
  readonly added_files_count: number;
  readonly existing_files_count: number;
  readonly deleted_files_count: number;
  readonly added_rows_count: bigint;
  readonly existing_rows_count: bigint;
  readonly deleted_rows_count: bigint;
}

export interface ManifestFile extends ManifestCounts {
  readonly manifest_path: string;
  readonly manifest_length: bigint;
  readonly partition_spec_id: number;
  readonly content: number;
  readonly sequence_number: bigint;
  readonly min_sequence_number: bigint;
  readonly added_snapshot_id: bigint;
  readonly partitions?: readonly PartitionSummary[] | null;
  readonly first_row_id?: bigint | null;
}

/** A metric by field id. */
export type ByColumn<T> = readonly { readonly key: number; readonly value: T }[] | null;

/** A data file or a file of deletes. */
export interface DataFile {
  readonly content: number;
  readonly file_path: string;
  readonly file_format: string;
  /** Stored with the manifest. */
  readonly spec_id: number;
  readonly partition: readonly Value[];
  readonly record_count: bigint;
  readonly file_size_in_bytes: bigint;
  readonly column_sizes?: ByColumn<bigint>;
  readonly value_counts?: ByColumn<bigint>;
  readonly null_value_counts?: ByColumn<bigint>;
  readonly nan_value_counts?: ByColumn<bigint>;
  readonly lower_bounds?: ByColumn<Buffer>;
  readonly upper_bounds?: ByColumn<Buffer>;
  readonly key_metadata?: Buffer | null;
  readonly split_offsets?: readonly bigint[] | null;
  readonly equality_ids?: readonly number[] | null;
  readonly sort_order_id?: number | null;
  readonly first_row_id?: bigint | null;
  readonly referenced_data_file?: string | null;
  readonly content_offset?: bigint | null;
  readonly content_size_in_bytes?: bigint | null;
}

/** With all that it inherits from its manifest filled in. */
export interface Entry {
  readonly status: number;
  readonly snapshot_id: bigint;
  readonly sequence_number: bigint;
  readonly file_sequence_number: bigint;
  readonly data_file: DataFile;
  /** The location of the manifest that it was read from. */
  readonly manifest?: string;
}

type Nullable<T> = { readonly [Key in keyof T]?: T[Key] | null };
export type StoredEntry = Pick<Entry, 'status'> &
  Nullable<Omit<Entry, 'data_file'>> & {
    data_file: Omit<DataFile, 'partition' | 'content'> & { content?: number; partition: Record<string, Value> };
  };

export const isLive = ({ status }: Pick<Entry, 'status'>): boolean => status !== Status.deleted;
export const isData = ({ data_file }: Entry): boolean => data_file.content === Content.data;
export const isVector = (file: DataFile): boolean => file.file_format.toLowerCase() === 'puffin';
export const liveFileCount = (manifest: ManifestFile): number =>
  manifest.added_files_count + manifest.existing_files_count;

/** Deletion vectors may share a file. */
export const entryKey = ({ data_file: file }: Entry): string => `${file.content_offset ?? ''} ${file.file_path}`;

export const metricOf = <T>(byColumn: ByColumn<T> | undefined, id: number): T | undefined =>
  byColumn?.find(({ key }) => key === id)?.value;

export function countEntries(
  entries: readonly { status: number; data_file: { record_count: bigint } }[],
): ManifestCounts {
  const having = (status: number) => entries.filter((entry) => entry.status === status);
  const rows = (status: number) => having(status).reduce((sum, entry) => sum + entry.data_file.record_count, 0n);
  return {
    added_files_count: having(Status.added).length,
    existing_files_count: having(Status.existing).length,
    deleted_files_count: having(Status.deleted).length,
    added_rows_count: rows(Status.added),
    existing_rows_count: rows(Status.existing),
    deleted_rows_count: rows(Status.deleted),
  };
}

/** Without `partitioning`, the files have no partition values. */
export async function readManifest(
  manifest: ManifestFile,
  partitioning: readonly PartitionField[],
  fileStore: FileStore,
): Promise<Entry[]> {
  const entries = (await readRecords(manifest.manifest_path, 'manifest', fileStore)) as readonly StoredEntry[];
  let nextRowId = manifest.first_row_id ?? null;
  return entries.map((entry) => {
    const { data_file: file } = entry;
    const stored = Object.values(file.partition);
    const partition = partitioning.map(({ type, opaque }, i) =>
      opaque ? (stored[i] ?? null) : fromAvroValue(stored[i] ?? null, type),
    );
    let firstRowId = file.first_row_id ?? null;
    if (firstRowId === null && nextRowId !== null && isLive(entry)) {
      [firstRowId, nextRowId] = [nextRowId, nextRowId + file.record_count];
    }
    const inherited = entry.status === Status.added ? manifest.sequence_number : 0n;
    return {
      status: entry.status,
      snapshot_id: entry.snapshot_id ?? manifest.added_snapshot_id,
      sequence_number: entry.sequence_number ?? inherited,
      file_sequence_number: entry.file_sequence_number ?? inherited,
      data_file: {
        ...file,
        content: file.content ?? Content.data,
        spec_id: manifest.partition_spec_id,
        partition,
        first_row_id: firstRowId,
      },
      manifest: manifest.manifest_path,
    };
  });
}

export function encodeManifest(
  entries: readonly Entry[],
  content: number,
  specId: number,
  metadata: TableMetadata,
): Promise<Buffer> {
  const partitioning = partitioningOf(metadata, specId);
  const opaque = partitioning.find((field) => field.opaque);
  if (opaque) throw unsupported(`Changing a table with the partition field ${opaque.name}`);
  const names = partitioning.map(({ name }) => avroName(name));
  const records = entries.map((entry) => {
    const { data_file: file } = entry;
    const values = partitioning.map(({ type }, i) => [names[i], toAvroValue(file.partition[i] ?? null, type)]);
    return { ...entry, data_file: { ...file, partition: Object.fromEntries(values) as unknown } };
  });
  const [schema, version] = [currentSchema(metadata), metadata['format-version']];
  const schemaText = JSON.stringify(manifestSchema(partitioning, version));
  return encodeContainer(schemaText, typeFor(schemaText), records, {
    'format-version': String(version),
    schema: toJson(schema),
    'schema-id': String(schema['schema-id']),
    'partition-spec': toJson(specOf(metadata, specId).fields),
    'partition-spec-id': String(specId),
    content: content === ManifestContent.data ? 'data' : 'deletes',
  });
}

export const summarizePartitions = (
  entries: readonly Entry[],
  partitioning: readonly PartitionField[],
): PartitionSummary[] =>
  partitioning.map(({ type }, i) => {
    const values = entries.map(({ data_file }) => data_file.partition[i] ?? null);
    const ordered = values
      .flatMap((value) => (value === null || Number.isNaN(value) ? [] : [value]))
      .sort((a, b) => compareValues(a, b) || Number(Object.is(b, -0)) - Number(Object.is(a, -0)));
    const [lower, upper] = [ordered.at(0), ordered.at(-1)];
    return {
      contains_null: values.includes(null),
      contains_nan: values.some(Number.isNaN),
      lower_bound: lower === undefined ? null : encodeBound(lower, type),
      upper_bound: upper === undefined ? null : encodeBound(upper, type),
    };
  });
