// From CREATE TABLE to what a storage handler is asked to create.
import { randomUUID } from 'node:crypto';
import { directoryName, usualLocation } from '../../../catalog/directories.js';
import type { CreateTable } from '../../../compiler/syntax/table-statements.js';
import { invalid, unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import { locationOf } from '../../../fs/location.js';
import { allColumns, isSet, isTable, type Relation, type Table } from '../../../spi/catalog.js';
import type { StorageHandler } from '../../../spi/storage-handler.js';
import type { TableDefinition } from '../../../spi/table-definition.js';
import { requireDatabase, requireRelation, tableName } from '../../analysis/lookup.js';
import type { StatementContext } from '../../command.js';
import { requireColumn, resolveConstraints } from './constraints.js';
import { defaultFormat, resolveFormat } from './storage-formats.js';
import { splitStoredDefaults } from './stored-defaults.js';
import { checkLayoutColumns, checkShape, type Shape } from './table-shape.js';
import { hiddenDatabase } from './temporary-tables.js';

const TRANSACTIONAL_HANDLER = 'iceberg';

function chooseHandler(statement: CreateTable, like: Table | undefined, context: StatementContext): StorageHandler {
  const { storedBy, format, properties } = statement;
  const { handlers, settings } = context;
  if (storedBy !== undefined) return handlers.named(storedBy);
  const byInputFormat = handlers.forInputFormat(format.inputFormat);
  if (byInputFormat) return byInputFormat;
  if (isSet(properties, 'transactional')) return handlers.named(TRANSACTIONAL_HANDLER);
  if (format.isDelimited || (format.storedAs ?? format.inputFormat ?? format.serde) !== undefined)
    return handlers.native;
  return handlers.named(like?.handler ?? (settings.text('hive.default.storage.handler.class') || handlers.native.name));
}

function propertiesOf(statement: CreateTable, like: Table | undefined, settings: Settings): Map<string, string> {
  const defaults = settings.text('hive.table.parameters.default').split(',');
  const copied = settings.text('hive.ddl.createtablelike.properties.whitelist').split(/\s*,\s*/);
  const properties = new Map([
    ...defaults.flatMap((pair) =>
      pair.includes('=') ? [[pair.replace(/=.*/s, ''), pair.replace(/.*?=/s, '')] as const] : [],
    ),
    ...[...(like?.storage ? like.properties : [])].filter(
      ([key]) => key === 'bucketing_version' || copied.includes(key),
    ),
    ...(statement.external && settings.flag('hive.external.table.purge.default')
      ? [['external.table.purge', 'true'] as const]
      : []),
    ...statement.properties,
  ]);
  return statement.comment === undefined ? properties : properties.set('comment', statement.comment);
}

const sharesDirectories = (settings: Settings) =>
  settings.text('metastore.metadata.transformer.location.mode').toLowerCase() === 'force';

async function placeOf(statement: CreateTable, isExternal: boolean, context: StatementContext) {
  const name = tableName(statement.table, context.database);
  const usual = usualLocation(await requireDatabase(name.database, context), name.name, isExternal);
  if (statement.location === '') throw invalid('A location cannot be empty');
  if (!statement.temporary) return { ...name, location: statement.location ?? usual };
  const hidden = hiddenDatabase(name.database, context);
  const location = statement.location ?? `${hidden.location}/${randomUUID()}/${directoryName(name.name)}`;
  return { database: hidden.name, name: name.name, temporaryIn: name.database, location };
}

function shapeOf(statement: CreateTable, like: Relation | undefined): Shape {
  if (statement.partitionNames.length > 0)
    throw invalid('Partition columns need types, except in CREATE TABLE AS SELECT');
  if (!like) return statement;
  const isRepartitioned = statement.partitionColumns.length + statement.partitionTransforms.length > 0;
  if (!isRepartitioned) return like;
  return {
    columns: statement.partitionTransforms.length > 0 ? allColumns(like) : like.columns,
    partitionColumns: statement.partitionColumns,
  };
}

function nativeLayout(statement: CreateTable, like: Table | undefined, settings: Settings) {
  const { format } = statement;
  const hasOwnFormat =
    format.isDelimited === true || (format.serde ?? format.storedAs ?? format.inputFormat) !== undefined;
  const usual = defaultFormat(settings, !statement.external);
  const inherited = like?.storage && hasOwnFormat ? { ...like.storage, properties: new Map() } : like?.storage;
  return {
    storage: resolveFormat(format, settings, inherited ?? usual),
    buckets: statement.buckets ?? like?.buckets,
    skew: statement.skew ?? like?.skew,
  };
}

/** `given` is the shape that a query or a file dictates. */
export async function defineTable(
  statement: CreateTable,
  given: Shape | undefined,
  context: StatementContext,
): Promise<TableDefinition> {
  const { settings, handlers, guard } = context;
  const { partitionTransforms, writeOrder, format } = statement;
  const model = statement.like && (await requireRelation(statement.like, context));
  const like = model && isTable(model) ? model : undefined;
  const handler = chooseHandler(statement, like, context);
  const isNative = handler === handlers.native;
  const isAcid = statement.storedBy === undefined && isSet(statement.properties, 'transactional');
  if (!isNative && !isAcid && (statement.temporary || statement.buckets))
    throw unsupported(
      `${statement.temporary ? 'TEMPORARY' : 'CLUSTERED BY'} with STORED BY ${handler.name.toUpperCase()}`,
    );
  if (statement.query && statement.external && !settings.flag('hive.ctas.external.tables'))
    throw invalid('CREATE-TABLE-AS-SELECT cannot create external table, since hive.ctas.external.tables is false');
  if (isAcid && statement.external) throw invalid('An external table cannot be declared transactional');

  const { columns, partitionColumns } = given ?? shapeOf(statement, model);
  checkShape({ columns, partitionColumns });
  for (const { column } of partitionTransforms) if (columns.length > 0) requireColumn(column, columns);
  const isExternal = statement.external || isSet(statement.properties, 'EXTERNAL');
  const place = await placeOf(statement, isExternal, context);
  const properties = propertiesOf(statement, like, settings);
  // The catalog gives a table another directory where it may not have the usual one.
  const isOverFiles =
    statement.location === undefined || handler.isSelfDescribing || (isExternal && (isNative || columns.length === 0));
  const table: Table = {
    ...place,
    ...(isNative ? nativeLayout(statement, like, settings) : {}),
    id: randomUUID(),
    version: 0,
    kind: 'table',
    isExternal,
    handler: handler.name,
    columns,
    partitionColumns: [],
    location: locationOf(isOverFiles ? guard.readable(place.location) : guard.replaceable(place.location)),
    constraints: [],
    owner: context.user,
    createdAt: context.startedAt,
    properties: isNative ? properties : new Map([...format.serdeProperties, ...properties]),
  };
  checkLayoutColumns(table);
  const whole = { ...table, partitionColumns };
  const declared = await resolveConstraints(statement.constraints, whole, context);
  const { constraints, declare } = await splitStoredDefaults(declared, whole, context);
  const definition = {
    table: { ...table, constraints, columns: columns.map(declare) },
    partitionColumns: partitionColumns.map(declare),
    ...{ partitionTransforms, writeOrder, like, settings },
    fileFormat: format.storedAs,
    inputFormat: format.inputFormat,
    hasLocation: statement.location !== undefined || (isNative && sharesDirectories(settings)),
  };
  if (isAcid)
    context.log('WARN', `${table.name} is created as an Iceberg table, which gives it UPDATE, DELETE and MERGE.`);
  return definition;
}
