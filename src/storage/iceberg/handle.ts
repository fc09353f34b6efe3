import { unsupported } from '../../core/errors.js';
import type { Column, Table } from '../../spi/catalog.js';
import type { ScanPlan, ScanRequest } from '../../spi/scan.js';
import type { Pushdown, TableHandle } from '../../spi/storage-handler.js';
import type { TableDescription } from '../../spi/table-definition.js';
import type { PendingWrite, WriteRequest } from '../../spi/write.js';
import type { StorageContext } from '../context.js';
import { Append } from './append.js';
import { currentSchema, currentSnapshot, specOf, toJson, type TableMetadata } from './metadata.js';
import { bindSpec } from './partitioning.js';
import { planScan } from './plan-scan.js';
import { hiveColumns, identifiedFields } from './schema.js';

export const CLASS_PREFIX = 'org.apache.iceberg.mr.hive.HiveIceberg';

/** An Iceberg table as of one metadata file. */
export class IcebergHandle implements TableHandle {
  readonly columns: readonly Column[];

  constructor(
    readonly table: Table,
    private readonly metadata: TableMetadata,
    private readonly context: StorageContext,
  ) {
    this.columns = hiveColumns(currentSchema(metadata));
  }

  describe(): TableDescription {
    const { metadata } = this;
    const [schema, spec, snapshot] = [currentSchema(metadata), specOf(metadata), currentSnapshot(metadata)];
    const facts = {
      ...metadata.properties,
      'format-version': String(metadata['format-version']),
      uuid: metadata['table-uuid'],
      'current-schema': toJson(schema),
      'snapshot-count': String(metadata.snapshots.length),
      numFiles: snapshot?.summary['total-data-files'] ?? '0',
      numRows: snapshot?.summary['total-records'] ?? '0',
      totalSize: snapshot?.summary['total-files-size'] ?? '0',
      ...(spec.fields.length > 0 && { 'default-partition-spec': toJson(spec) }),
      ...(snapshot && {
        'current-snapshot-id': String(snapshot['snapshot-id']),
        'current-snapshot-timestamp-ms': String(snapshot['timestamp-ms']),
        'current-snapshot-summary': toJson(snapshot.summary),
      }),
    };
    return {
      partitionTransforms: bindSpec(spec, identifiedFields(schema)).map(({ source, transform }) => ({
        column: source.name,
        transform: transform.toUpperCase(),
      })),
      serde: `${CLASS_PREFIX}SerDe`,
      inputFormat: `${CLASS_PREFIX}InputFormat`,
      outputFormat: `${CLASS_PREFIX}OutputFormat`,
      properties: new Map([...this.table.properties, ...Object.entries(facts)]),
    };
  }

  /** Files are skipped by the predicate, and their rows are still checked. */
  pushdown(): Pushdown {
    return 'inexact';
  }

  planScan(request: ScanRequest): Promise<ScanPlan> {
    return planScan(this.metadata, request, this.context.guard);
  }

  beginWrite(request: WriteRequest): Promise<PendingWrite> {
    if (request.overwrite) throw unsupported('INSERT OVERWRITE of an Iceberg table');
    return Promise.resolve(new Append(this.table, this.metadata, request, this.context));
  }
}
