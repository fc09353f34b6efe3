import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { invalid, unsupported } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { isPrimitive } from '../../core/types.js';
import type { Table } from '../../spi/catalog.js';
import type { StorageHandler, TableHandle } from '../../spi/storage-handler.js';
import type { TableDefinition } from '../../spi/table-definition.js';
import type { StorageContext } from '../context.js';
import { CLASS_PREFIX, IcebergHandle } from './handle.js';
import { FORMAT_VERSION, NO_SNAPSHOT, readMetadata, type TableMetadata } from './metadata.js';
import { commitTurns, METADATA_LOCATION, pointedAt, pointerOf, writeMetadata } from './pointer.js';
import { DEFAULT_PROPERTIES, writeOptions } from './properties.js';
import { purge } from './purge.js';
import { toIcebergSchema } from './schema.js';

const HANDLER_CLASS = `${CLASS_PREFIX}StorageHandler`;
const FIRST_PARTITION_ID = 1000;
const PURGE = 'external.table.purge';

function newMetadata({ table, partitionColumns, fileFormat, settings }: TableDefinition): TableMetadata {
  const { 'format-version': version = String(FORMAT_VERSION), ...given } = Object.fromEntries(table.properties);
  if (version !== String(FORMAT_VERSION)) throw unsupported(`Iceberg format version ${version}`);
  const foreign = [METADATA_LOCATION, 'iceberg.catalog'].find((key) => table.properties.has(key));
  if (foreign) throw unsupported(`Creating a table with the property '${foreign}'`);
  const properties = { ...DEFAULT_PROPERTIES, ...given, ...(fileFormat && { 'write.format.default': fileFormat }) };
  writeOptions(properties);
  const complex = partitionColumns.find(({ type }) => !isPrimitive(type));
  if (complex) throw invalid(`Partition column must be of primitive type, and ${complex.name} is not`);
  const widen = settings.flag('iceberg.mr.schema.auto.conversion');
  const { schema, lastColumnId } = toIcebergSchema([...table.columns, ...partitionColumns], widen);
  const fields = partitionColumns.map(({ name }, i) => ({
    name,
    transform: 'identity',
    'source-id': at(schema.fields, table.columns.length + i).id,
    'field-id': FIRST_PARTITION_ID + i,
  }));
  return {
    'format-version': FORMAT_VERSION,
    'table-uuid': randomUUID(),
    location: table.location,
    'last-sequence-number': 0,
    'last-updated-ms': Date.now(),
    'last-column-id': lastColumnId,
    'current-schema-id': 0,
    schemas: [schema],
    'default-spec-id': 0,
    'partition-specs': [{ 'spec-id': 0, fields }],
    'last-partition-id': FIRST_PARTITION_ID + fields.length - 1,
    'default-sort-order-id': 0,
    'sort-orders': [{ 'order-id': 0, fields: [] }],
    properties,
    'current-snapshot-id': NO_SNAPSHOT,
    refs: {},
    snapshots: [],
    'snapshot-log': [],
    'metadata-log': [],
  };
}

export class IcebergHandler implements StorageHandler {
  readonly name = 'iceberg';
  readonly classNames = [HANDLER_CLASS];

  constructor(private readonly context: StorageContext) {}

  async create(definition: TableDefinition): Promise<boolean> {
    const { table } = definition;
    const metadata = newMetadata(definition);
    // As in Hive, every Iceberg table is external, and one that was not declared so owns its files.
    const properties = new Map([
      ...(table.kind === 'managed' ? [[PURGE, 'TRUE'] as const, ['TRANSLATED_TO_EXTERNAL', 'TRUE'] as const] : []),
      ...table.properties,
      ['EXTERNAL', 'TRUE'],
      ['table_type', 'ICEBERG'],
      ['storage_handler', HANDLER_CLASS],
      ['uuid', metadata['table-uuid']],
    ]);
    const location = await writeMetadata(metadata, undefined, this.context);
    if (this.context.catalog.createTable(pointedAt({ ...table, kind: 'external', properties }, location, metadata)))
      return true;
    await rm(this.context.guard.writable(location));
    return false;
  }

  async open(table: Table): Promise<TableHandle> {
    return new IcebergHandle(table, await readMetadata(pointerOf(table), this.context.guard), this.context);
  }

  drop(table: Table): Promise<void> {
    const { catalog, guard } = this.context;
    return commitTurns.run(table.properties.get('uuid') ?? '', async () => {
      const latest = catalog.table(table);
      if (!latest) return;
      catalog.dropTable(latest);
      if (latest.properties.get(PURGE)?.toUpperCase() === 'TRUE')
        await purge(latest.location, pointerOf(latest), guard);
    });
  }
}
