// Reads and writes manifest lists and manifests. Records keep the specification's field names.
import type { Type } from 'avsc';
import { compareValues, type Value } from '../../core/values.js';
import { avroType, decodeContainer, encodeContainer } from '../../formats/avro/container.js';
import type { PathGuard } from '../../fs/path-guard.js';
import { encodeBound } from './bounds.js';
import { avroName, MANIFEST_LIST_SCHEMA, manifestSchema } from './manifest-schemas.js';
import { FORMAT_VERSION, readTableFile, toJson, type PartitionSpec, type Schema, type Snapshot } from './metadata.js';
import { fromAvroValue, toAvroValue, type PartitionField } from './partitioning.js';

export const Content = { data: 0, deletes: 1 } as const;
export const EntryStatus = { existing: 0, added: 1, deleted: 2 } as const;

export interface PartitionSummary {
  readonly contains_null: boolean;
  readonly contains_nan?: boolean | null;
  readonly lower_bound?: Buffer | null;
  readonly upper_bound?: Buffer | null;
}

export interface ManifestFile {
  readonly manifest_path: string;
  readonly manifest_length: bigint;
  readonly partition_spec_id: number;
  readonly content: number;
  readonly sequence_number: bigint;
  readonly min_sequence_number: bigint;
  readonly added_snapshot_id: bigint;
  readonly added_files_count: number;
  readonly existing_files_count: number;
  readonly deleted_files_count: number;
  readonly added_rows_count: bigint;
  readonly existing_rows_count: bigint;
  readonly deleted_rows_count: bigint;
  readonly partitions?: readonly PartitionSummary[] | null;
}

/** A metric by field id. */
export type ByColumn<T> = readonly { readonly key: number; readonly value: T }[] | null;

export interface DataFile {
  readonly content: number;
  readonly file_path: string;
  readonly file_format: string;
  readonly partition: readonly Value[];
  readonly record_count: bigint;
  readonly file_size_in_bytes: bigint;
  readonly column_sizes?: ByColumn<bigint>;
  readonly value_counts?: ByColumn<bigint>;
  readonly null_value_counts?: ByColumn<bigint>;
  readonly nan_value_counts?: ByColumn<bigint>;
  readonly lower_bounds?: ByColumn<Buffer>;
  readonly upper_bounds?: ByColumn<Buffer>;
}

export interface ManifestEntry {
  readonly status: number;
  readonly data_file: DataFile;
}

type StoredEntry = Omit<ManifestEntry, 'data_file'> & {
  data_file: Omit<DataFile, 'partition'> & { partition: Record<string, Value> };
};

const MAX_CACHED_TYPES = 256;
const cachedTypes = new Map<string, Type>();

// Older writers named these three fields differently.
const currentNames = (schemaText: string) =>
  schemaText.replace(/"(added|existing|deleted)_data_files_count"/g, '"$1_files_count"');

/** avsc generates code for each schema, which costs more than decoding a small manifest. */
function typeFor(schemaText: string): Type {
  if (cachedTypes.size >= MAX_CACHED_TYPES) cachedTypes.clear();
  const type = cachedTypes.get(schemaText) ?? avroType(JSON.parse(currentNames(schemaText)));
  cachedTypes.set(schemaText, type);
  return type;
}

function encode(schema: unknown, records: readonly unknown[], header: Record<string, string>): Promise<Buffer> {
  const schemaText = JSON.stringify(schema);
  return encodeContainer(schemaText, typeFor(schemaText), records, {
    ...header,
    'format-version': String(FORMAT_VERSION),
  });
}

const readRecords = (location: string, guard: PathGuard) =>
  readTableFile(location, guard, (bytes) => decodeContainer(bytes, typeFor));

export async function readManifestList(snapshot: Snapshot | undefined, guard: PathGuard): Promise<ManifestFile[]> {
  return snapshot ? ((await readRecords(snapshot['manifest-list'], guard)) as ManifestFile[]) : [];
}

export const encodeManifestList = (manifests: readonly ManifestFile[], snapshot: Snapshot): Promise<Buffer> =>
  encode(MANIFEST_LIST_SCHEMA, manifests, {
    'snapshot-id': String(snapshot['snapshot-id']),
    'parent-snapshot-id': String(snapshot['parent-snapshot-id'] ?? null),
    'sequence-number': String(snapshot['sequence-number']),
  });

export async function readManifest(
  manifest: ManifestFile,
  partitioning: readonly PartitionField[],
  guard: PathGuard,
): Promise<ManifestEntry[]> {
  const entries = (await readRecords(manifest.manifest_path, guard)) as StoredEntry[];
  return entries.map((entry) => {
    const stored = Object.values(entry.data_file.partition);
    const partition = partitioning.map(({ type }, i) => fromAvroValue(stored[i] ?? null, type));
    return { ...entry, data_file: { ...entry.data_file, partition } };
  });
}

/** The entries inherit their snapshot and sequence numbers from the manifest list, so a retried commit can reuse it. */
export function encodeManifest(
  files: readonly DataFile[],
  schema: Schema,
  spec: PartitionSpec,
  partitioning: readonly PartitionField[],
): Promise<Buffer> {
  const entries = files.map((file) => {
    const values = partitioning.map(
      ({ name, type }, i) => [avroName(name), toAvroValue(file.partition[i] ?? null, type)] as const,
    );
    return { status: EntryStatus.added, data_file: { ...file, partition: Object.fromEntries(values) } };
  });
  return encode(manifestSchema(partitioning), entries, {
    schema: toJson(schema),
    'schema-id': String(schema['schema-id']),
    'partition-spec': toJson(spec.fields),
    'partition-spec-id': String(spec['spec-id']),
    content: 'data',
  });
}

export const summarizePartitions = (
  files: readonly DataFile[],
  partitioning: readonly PartitionField[],
): PartitionSummary[] =>
  partitioning.map(({ type }, i) => {
    const values = files.map((file) => file.partition[i] ?? null);
    const ordered = values
      .flatMap((value) => (value === null || Number.isNaN(value) ? [] : [value]))
      .sort(compareValues);
    const [lower, upper] = [ordered.at(0), ordered.at(-1)];
    return {
      contains_null: values.includes(null),
      contains_nan: values.some(Number.isNaN),
      lower_bound: lower === undefined ? null : encodeBound(lower, type),
      upper_bound: upper === undefined ? null : encodeBound(upper, type),
    };
  });
