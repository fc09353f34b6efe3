import { randomUUID } from 'node:crypto';
import { typeName } from '../../../core/data/types.js';
import { invalid, unsupported } from '../../../core/errors.js';
import type { Column, Table } from '../../../spi/catalog.js';
import type { PartitionTransform, TableDefinition } from '../../../spi/table-definition.js';
import type { StorageContext } from '../../context.js';
import { MetastorePointer } from '../catalogs/metastore.js';
import type { Version } from '../catalogs/pointer.js';
import { asRegistered, isOverlay, METADATA_LOCATION, newEntry } from '../entry.js';
import { readMetadata } from '../format/metadata-file.js';
import { blankMetadata, currentSchema, DEFAULT_FORMAT_VERSION, sortOrderOf } from '../format/metadata.js';
import type { TableMetadata } from '../format/metadata.js';
import { activeFields, partitioningOf } from '../format/partitioning.js';
import { dottedName, fieldsEver, hiveColumns, newFields } from '../format/schema.js';
import { openMetadata } from '../pointer.js';
import { NEW_TABLE_PROPERTIES } from '../properties.js';
import { surveyIfReadable } from '../upkeep/survey.js';
import { curveOf } from '../write/clustering.js';
import { withPartitionSpec, withWriteOrder } from './layout.js';
import { formatVersionIn, withProperties } from './table-properties.js';

export function newMetadata(definition: TableDefinition, alwaysWiden = false): TableMetadata {
  const { table, partitionColumns, fileFormat, writeOrder, settings } = definition;
  const columns = [...table.columns, ...partitionColumns];
  if (columns.length === 0) throw invalid(`An Iceberg table needs columns, or the property '${METADATA_LOCATION}'`);
  const isAcid = table.properties.get('transactional')?.toLowerCase() === 'true';
  const made = newFields(columns, alwaysWiden || isAcid || settings.flag('iceberg.mr.schema.auto.conversion'), 0);
  const keys = table.constraints.flatMap(({ kind, columns }) => (kind === 'primary-key' ? columns : []));
  const required = table.constraints.flatMap(({ kind, columns, enabled }) =>
    kind === 'not-null' && enabled ? columns : [],
  );
  const fields = made.fields.map((field) => ({ ...field, required: [...keys, ...required].includes(field.name) }));
  const keyFields = fields.filter(({ name }) => keys.includes(name));
  if (keyFields.some(({ type }) => typeof type !== 'string' || type === 'float' || type === 'double')) {
    throw invalid('The primary key of an Iceberg table cannot have a floating-point or nested column');
  }
  const identifiers = keys.length > 0 ? keyFields.map(({ id }) => id) : undefined;
  const empty: TableMetadata = {
    ...blankMetadata(table.location),
    'table-uuid': randomUUID(),
    'last-column-id': made.lastColumnId,
    schemas: [{ type: 'struct', 'schema-id': 0, 'identifier-field-ids': identifiers, fields }],
    properties: NEW_TABLE_PROPERTIES,
  };
  const given = new Map(table.properties);
  given.set('format-version', String(formatVersionIn(given, DEFAULT_FORMAT_VERSION)));
  if (fileFormat) given.set('write.format.default', fileFormat.replace(/file$/, ''));
  const identities = partitionColumns.map(({ name }): PartitionTransform => ({ column: name, transform: 'identity' }));
  const partitioned = withPartitionSpec(withProperties(empty, given, table), [
    ...identities,
    ...definition.partitionTransforms,
  ]);
  return writeOrder ? withWriteOrder(partitioned, writeOrder) : partitioned;
}

/** Adds the partitioning and the order of the Iceberg table that CREATE TABLE LIKE names. */
function withLayoutOf(model: TableMetadata, definition: TableDefinition): TableDefinition {
  const partitionTransforms = activeFields(partitioningOf(model)).map(({ transform, source }): PartitionTransform => {
    const { kind } = transform;
    if (kind === 'unknown' || kind === 'void') throw unsupported('Copying an unknown partition transform');
    return { column: dottedName(source), transform: kind, argument: 'size' in transform ? transform.size : undefined };
  });
  const order = sortOrderOf(model);
  const keys = (order?.fields ?? []).flatMap((key) => {
    const source = fieldsEver(model).get(key['source-id']);
    const [descending, nullsFirst] = [key.direction === 'desc', key['null-order'] === 'nulls-first'];
    return source ? { column: source.column.name, descending, nullsFirst } : [];
  });
  const fileFormat = definition.fileFormat ?? model.properties['write.format.default'];
  const curve = curveOf(model);
  const writeOrder = curve
    ? ({ kind: 'zorder', columns: curve.columns } as const)
    : ({ kind: 'sorted', keys } as const);
  return { ...definition, partitionTransforms, fileFormat, writeOrder };
}

export async function definedMetadata(definition: TableDefinition, context: StorageContext): Promise<TableMetadata> {
  const { table, like, settings } = definition;
  const model = like?.handler === table.handler ? (await openMetadata(like, context, settings)).metadata : undefined;
  return newMetadata(model ? withLayoutOf(model, definition) : definition);
}

/** What the statement says of an existing table must be true of it, since it is not changed to fit. */
export function checkFits({ table, partitionColumns }: TableDefinition, { metadata }: Version, title: string): void {
  if (table.unfinished) throw invalid(`There is already an Iceberg table ${title}`);
  const spelled = (columns: readonly Column[]) =>
    columns.map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
  const [declared, actual] = [[...table.columns, ...partitionColumns], hiveColumns(currentSchema(metadata))].map(
    spelled,
  );
  if (declared && declared !== actual)
    throw invalid(`The Iceberg table ${title} has the columns (${actual}). Give those, or none.`);
}

/** The files were there before the table, so it owns them only if its properties say so. */
export async function register(
  table: Table,
  version: Version,
  { catalog, guard, fileStore }: StorageContext,
): Promise<boolean> {
  guard.readable(version.metadata.location);
  const entry = newEntry({ ...table, isExternal: true }, version);
  return catalog.create(isOverlay(entry) ? entry : (await surveyIfReadable(version, fileStore))(asRegistered(entry)));
}

export async function createTable(definition: TableDefinition, context: StorageContext): Promise<boolean> {
  const { table } = definition;
  const location = table.properties.get(METADATA_LOCATION);
  if (location !== undefined) {
    const version = { location, metadata: await readMetadata(location, context.fileStore) };
    checkFits(definition, version, `at ${location}`);
    return register(table, version, context);
  }
  return (await new MetastorePointer(table, context).create(await definedMetadata(definition, context))) !== undefined;
}
