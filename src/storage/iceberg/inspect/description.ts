import { groupBy } from '../../../core/lists.js';
import type { Settings } from '../../../core/settings/settings.js';
import { compareText } from '../../../core/data/values.js';
import type { PartitionListing, TableDescription } from '../../../spi/table-definition.js';
import { isData } from '../format/manifests.js';
import { toJson } from '../format/metadata-file.js';
import { currentSchema, headOf, sortOrderOf, specOf, type TableMetadata } from '../format/metadata.js';
import { activeFields, partitioningOf, partitionPath } from '../format/partitioning.js';
import { dottedName } from '../format/schema.js';
import { transformText } from '../format/transforms.js';
import type { OpenedTable } from '../pointer.js';
import { flagProperty } from '../properties.js';
import { SnapshotFiles } from '../scan/snapshot-files.js';
import { UnitedPartitions } from './united-partitions.js';

const CLASS_PREFIX = 'org.apache.iceberg.mr.hive.HiveIceberg';
export const HANDLER_CLASS = `${CLASS_PREFIX}StorageHandler`;

const HIVE_CLASSES = {
  serde: `${CLASS_PREFIX}SerDe`,
  inputFormat: `${CLASS_PREFIX}InputFormat`,
  outputFormat: `${CLASS_PREFIX}OutputFormat`,
};
/** What Iceberg records for a Hive that may lack its classes. */
const PLAIN_CLASSES = {
  serde: 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe',
  inputFormat: 'org.apache.hadoop.mapred.FileInputFormat',
  outputFormat: 'org.apache.hadoop.mapred.FileOutputFormat',
};

/** How a Hive that reads the table's entry is told to read the table. */
export function hiveClasses({ properties }: TableMetadata, settings: Settings) {
  const isForHive = flagProperty(properties, 'engine.hive.enabled', settings.flag('iceberg.engine.hive.enabled'));
  return isForHive ? { ...HIVE_CLASSES, handler: HANDLER_CLASS } : { ...PLAIN_CLASSES, handler: undefined };
}

/** What a Hive Metastore shows among the table's properties. */
export function metadataFacts(metadata: TableMetadata): Record<string, string> {
  const [spec, snapshot] = [specOf(metadata), headOf(metadata)];
  const order = sortOrderOf(metadata);
  return {
    'current-schema': toJson(currentSchema(metadata)),
    'snapshot-count': String(metadata.snapshots.length),
    numFiles: snapshot?.summary['total-data-files'] ?? '0',
    numRows: snapshot?.summary['total-records'] ?? '0',
    totalSize: snapshot?.summary['total-files-size'] ?? '0',
    ...(spec.fields.length > 0 && { 'default-partition-spec': toJson(spec) }),
    ...(order?.fields[0] && { 'default-sort-order': toJson(order) }),
    ...(snapshot && {
      'current-snapshot-id': String(snapshot['snapshot-id']),
      'current-snapshot-timestamp-ms': String(snapshot['timestamp-ms']),
      'current-snapshot-summary': toJson(snapshot.summary),
    }),
  };
}

export function describeTable({ table, metadata }: OpenedTable, settings: Settings): TableDescription {
  const properties = new Map([...table.properties, ...Object.entries(metadataFacts(metadata))]);
  const { handler, ...classes } = hiveClasses(metadata, settings);
  if (!handler) properties.delete('storage_handler');
  return {
    partitionTransforms: activeFields(partitioningOf(metadata)).map(({ source, transform }) => ({
      column: dottedName(source),
      transform: transformText(transform).toUpperCase(),
    })),
    ...classes,
    properties,
  };
}

/** The partitions that hold data, of every spec, named as Hive 4.0 does. */
export async function listPartitions({ metadata, context }: OpenedTable): Promise<PartitionListing | undefined> {
  const united = new UnitedPartitions(metadata);
  if (united.fields.length === 0) return undefined;
  const entries = (await new SnapshotFiles(metadata, headOf(metadata), context.fileStore).entries()).filter(isData);
  const byName = new Map<string, PartitionListing['partitions'][number]>();
  for (const [specId, ofSpec] of groupBy(entries, ({ data_file }) => data_file.spec_id)) {
    const partitioning = partitioningOf(metadata, specId);
    for (const { data_file: file } of ofSpec) {
      const parts = partitionPath(partitioning, file.partition);
      const active = parts.filter((_, i) => partitioning[i]?.transform.kind !== 'void');
      const name = [`${specId === metadata['default-spec-id'] ? 'current-' : ''}spec-id=${specId}`, ...active].join(
        '/',
      );
      if (active.length > 0) byName.set(name, { name, values: united.valuesOf(file) });
    }
  }
  return { columns: united.fields, partitions: [...byName.values()].sort((a, b) => compareText(a.name, b.name)) };
}
