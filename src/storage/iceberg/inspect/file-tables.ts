// The metadata tables that come from manifests.
import { at, groupBy, mapConcurrently, sumOf } from '../../../core/lists.js';
import { arrayOf, BIGINT, BINARY, INT, isPrimitive, mapOf, type HiveType } from '../../../core/data/types.js';
import { compareText, type Value } from '../../../core/data/values.js';
import { decodeBound } from '../format/bounds.js';
import { readManifestList } from '../format/manifest-lists.js';
import { Content, isData, isLive, ManifestContent, metricOf } from '../format/manifests.js';
import type { ByColumn, DataFile, Entry, ManifestFile, PartitionSummary } from '../format/manifests.js';
import { currentSchema, findSnapshot, type TableMetadata } from '../format/metadata.js';
import { partitioningOf, partitionKey, type PartitionField } from '../format/partitioning.js';
import { dottedName, locateFields, tableFields } from '../format/schema.js';
import { humanText } from '../format/transforms.js';
import type { SnapshotFiles } from '../scan/snapshot-files.js';
import { array, columnOf, flag, instant, int, listing, long, struct, text } from './listing.js';
import type { ListedColumn, MetadataTable } from './listing.js';
import { UnitedPartitions } from './united-partitions.js';

type Span = 'current' | 'all';
type EntryColumn = ListedColumn<Entry>;

async function manifestsIn(files: SnapshotFiles, span: Span): Promise<{ manifest: ManifestFile; of?: bigint }[]> {
  if (span === 'current') return (await files.manifests()).map((manifest) => ({ manifest }));
  const lists = await mapConcurrently(files.metadata.snapshots, async (snapshot) =>
    (await readManifestList(snapshot, files.fileStore)).map((manifest) => ({ manifest, of: snapshot['snapshot-id'] })),
  );
  return lists.flat();
}

async function entriesIn(files: SnapshotFiles, span: Span): Promise<Entry[]> {
  const manifests = new Map((await manifestsIn(files, span)).map(({ manifest }) => [manifest.manifest_path, manifest]));
  return (await mapConcurrently([...manifests.values()], (manifest) => files.entriesOf(manifest))).flat();
}

/** None for a table that never had partitions. */
function partitionColumn<Row>(metadata: TableMetadata, fileOf: (row: Row) => DataFile): ListedColumn<Row>[] {
  const united = new UnitedPartitions(metadata);
  const { fields } = united;
  return fields.length > 0
    ? [columnOf({ kind: 'struct', fields })('partition', (row) => united.valuesOf(fileOf(row)))]
    : [];
}

function fileColumns(metadata: TableMetadata): EntryColumn[] {
  const own = (
    type: HiveType,
    name: Exclude<keyof DataFile, `${string}_${'sizes' | 'counts' | 'bounds'}`>,
  ): EntryColumn => columnOf(type)(name, ({ data_file }) => data_file[name]);
  const metric = (type: HiveType, name: keyof DataFile & `${string}_${'sizes' | 'counts' | 'bounds'}`): EntryColumn =>
    columnOf(mapOf(INT, type))(name, ({ data_file }) => {
      const byColumn: ByColumn<Value> | undefined = data_file[name];
      return byColumn?.map(({ key, value }) => [key, value]);
    });
  const counts = ['column_sizes', 'value_counts', 'null_value_counts', 'nan_value_counts'] as const;
  const sinceVersion3 = [
    own(BIGINT, 'first_row_id'),
    text('referenced_data_file', ({ data_file }: Entry) => data_file.referenced_data_file),
    own(BIGINT, 'content_offset'),
    own(BIGINT, 'content_size_in_bytes'),
  ];
  return [
    own(INT, 'content'),
    text('file_path', ({ data_file }) => data_file.file_path),
    text('file_format', ({ data_file }) => data_file.file_format.toUpperCase()),
    own(INT, 'spec_id'),
    ...partitionColumn(metadata, ({ data_file }: Entry) => data_file),
    own(BIGINT, 'record_count'),
    own(BIGINT, 'file_size_in_bytes'),
    ...counts.map((name) => metric(BIGINT, name)),
    metric(BINARY, 'lower_bounds'),
    metric(BINARY, 'upper_bounds'),
    own(BINARY, 'key_metadata'),
    own(arrayOf(BIGINT), 'split_offsets'),
    own(arrayOf(INT), 'equality_ids'),
    own(INT, 'sort_order_id'),
    ...(metadata['format-version'] > 2 ? sinceVersion3 : []),
  ];
}

function readableMetrics(metadata: TableMetadata): EntryColumn[] {
  const leaves = [...locateFields(tableFields(currentSchema(metadata))).values()].filter(({ field }) =>
    isPrimitive(field.type),
  );
  const columns = leaves.map((leaf) => {
    const { id, type, foreignType } = leaf.field;
    const bound = (name: 'lower_bound' | 'upper_bound'): EntryColumn =>
      columnOf(type)(name, ({ data_file }) =>
        foreignType ? null : decodeBound(metricOf(data_file[`${name}s`], id), type),
      );
    const counts = (['column_size', 'value_count', 'null_value_count', 'nan_value_count'] as const).map(
      (name): EntryColumn => long(name, ({ data_file }) => metricOf(data_file[`${name}s`], id)),
    );
    return struct(dottedName(leaf), [...counts, bound('lower_bound'), bound('upper_bound')]);
  });
  return columns.length > 0
    ? [
        struct(
          'readable_metrics',
          columns.sort((a, b) => compareText(a.name, b.name)),
        ),
      ]
    : [];
}

const filesTable =
  (span: Span, wanted: (entry: Entry) => boolean): MetadataTable =>
  (files) =>
    listing(
      async () => (await entriesIn(files, span)).filter((entry) => isLive(entry) && wanted(entry)),
      [...fileColumns(files.metadata), ...readableMetrics(files.metadata)],
    );

const entriesTable =
  (span: Span): MetadataTable =>
  (files) =>
    listing(
      () => entriesIn(files, span),
      [
        int('status', ({ status }) => status),
        ...(['snapshot_id', 'sequence_number', 'file_sequence_number'] as const).map((name) =>
          long(name, (entry: Entry) => entry[name]),
        ),
        struct('data_file', fileColumns(files.metadata)),
        ...readableMetrics(files.metadata),
      ],
    );

type Summarized = readonly [PartitionSummary, PartitionField | undefined];

const summaryBound = (name: 'lower_bound' | 'upper_bound') =>
  text(name, ([summary, field]: Summarized) =>
    field && !field.opaque
      ? humanText(field.transform, decodeBound(summary[name], field.type) ?? null, field.type)
      : null,
  );

const SUMMARY = struct<Summarized>('partition_summaries', [
  flag('contains_null', ([summary]) => summary.contains_null),
  flag('contains_nan', ([summary]) => summary.contains_nan),
  summaryBound('lower_bound'),
  summaryBound('upper_bound'),
]);

const manifestsTable =
  (span: Span): MetadataTable =>
  (files) => {
    type Row = { manifest: ManifestFile; of?: bigint };
    const counts = (kind: string, content: number) =>
      (['added', 'existing', 'deleted'] as const).map((status) =>
        int(`${status}_${kind}_files_count`, ({ manifest }: Row) =>
          manifest.content === content ? manifest[`${status}_files_count`] : 0,
        ),
      );
    return listing<Row>(
      () => manifestsIn(files, span),
      [
        int('content', ({ manifest }) => manifest.content),
        text('path', ({ manifest }) => manifest.manifest_path),
        long('length', ({ manifest }) => manifest.manifest_length),
        int('partition_spec_id', ({ manifest }) => manifest.partition_spec_id),
        long('added_snapshot_id', ({ manifest }) => manifest.added_snapshot_id),
        ...counts('data', ManifestContent.data),
        ...counts('delete', ManifestContent.deletes),
        array(SUMMARY, ({ manifest }: Row) => {
          const partitioning = partitioningOf(files.metadata, manifest.partition_spec_id);
          return manifest.partitions?.map((summary, i): Summarized => [summary, partitioning[i]]);
        }),
        ...(span === 'all' ? [long('reference_snapshot_id', ({ of }: Row) => of)] : []),
      ],
    );
  };

const partitionsTable: MetadataTable = (files) => {
  const { metadata } = files;
  const fileOf = (entries: Entry[]) => at(entries, 0).data_file;
  const total = (content: number, amount: (file: DataFile) => bigint) => (entries: Entry[]) =>
    sumOf(entries, ({ data_file: file }) => (file.content === content ? Number(amount(file)) : 0));
  const counts = (prefix: string, content: number) => [
    long(
      `${prefix}record_count`,
      total(content, (file) => file.record_count),
    ),
    int(
      `${prefix}file_count`,
      total(content, () => 1n),
    ),
  ];
  const lastChange = (entries: Entry[]) =>
    [...new Set(entries.map((entry) => entry.snapshot_id))]
      .flatMap((id) => findSnapshot(metadata, id) ?? [])
      .sort((a, b) => b['timestamp-ms'] - a['timestamp-ms'])[0];
  const partition = partitionColumn(metadata, fileOf);
  return listing(
    async () => [...groupBy(await files.entries(), ({ data_file }) => partitionKey(data_file)).values()],
    [
      ...partition,
      ...partition.map(() => int('spec_id', (entries: Entry[]) => fileOf(entries).spec_id)),
      ...counts('', Content.data),
      long(
        'total_data_file_size_in_bytes',
        total(Content.data, (file) => file.file_size_in_bytes),
      ),
      ...counts('position_delete_', Content.positionDeletes),
      ...counts('equality_delete_', Content.equalityDeletes),
      instant('last_updated_at', (entries) => lastChange(entries)?.['timestamp-ms']),
      long('last_updated_snapshot_id', (entries) => lastChange(entries)?.['snapshot-id']),
    ],
  );
};

const tablesOf = (span: Span, prefix: string): Record<string, MetadataTable> => ({
  [`${prefix}files`]: filesTable(span, () => true),
  [`${prefix}data_files`]: filesTable(span, isData),
  [`${prefix}delete_files`]: filesTable(span, (entry) => !isData(entry)),
  [`${prefix}entries`]: entriesTable(span),
  [`${prefix}manifests`]: manifestsTable(span),
});

export const FILE_TABLES = { ...tablesOf('current', ''), ...tablesOf('all', 'all_'), partitions: partitionsTable };
