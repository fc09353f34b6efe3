import { randomUUID } from 'node:crypto';
import { vanished } from '../../../catalog/catalog.js';
import { usualLocation } from '../../../catalog/directories.js';
import type { CreateIndex } from '../../../compiler/syntax/index-statements.js';
import { ddlError, invalid, unsupported } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import { KeyedLock } from '../../../core/runtime/keyed-lock.js';
import { locationOf } from '../../../fs/location.js';
import { type IndexTable, isTable, type Properties, type Table } from '../../../spi/catalog.js';
import { requireDatabase, requireRelation, tableName } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { namedFormat, resolveFormat } from '../tables/storage-formats.js';
import { checkColumnNames, checkShape } from '../tables/table-shape.js';
import { rebuild } from './rebuild.js';

/** By base table, so that two statements cannot both take one name. */
const creations = new KeyedLock();

/** IDXPROPERTIES, as the properties of the index's table that keep them. */
export const asTableProperties = (properties: Properties): Properties =>
  new Map([...properties].map(([key, value]) => [`index.${key}`, value]));

async function requireIndexable({ table: name }: CreateIndex, context: StatementContext): Promise<Table> {
  const base = await requireRelation(name, context);
  const refuse = (what: string, instead?: string) => unsupported(`An index on ${what}`, instead, name.at);
  if (!isTable(base)) throw refuse('a view');
  if (base.temporaryIn !== undefined) throw refuse('a temporary table');
  if (base.kind === 'index') throw refuse('the table of another index');
  if (!base.storage)
    throw refuse(`a table that is STORED BY ${base.handler.toUpperCase()}`, 'Only native tables have indexes.');
  return base;
}

async function defineIndex(statement: CreateIndex, base: Table, context: StatementContext): Promise<IndexTable> {
  const { name, columns, inTable, format, comment } = statement;
  const { settings, guard } = context;
  const { database } = base;
  const place = inTable ? tableName(inTable, database) : { database, name: `${database}__${base.name}_${name}__` };
  if (place.database !== database) throw invalid(`The index table must be in the database of its table, ${database}`);
  checkColumnNames(columns.map((column) => ({ name: column })));
  const shape = {
    columns: context.handlers.native.indexColumns(base, columns),
    partitionColumns: base.partitionColumns,
  };
  checkShape(shape);
  if (statement.location === '') throw invalid('A location cannot be empty');
  const usual = usualLocation(await requireDatabase(database, context), place.name, false);
  const hasRowFormat = format.isDelimited === true || format.serde !== undefined;
  return {
    ...{
      ...place,
      ...shape,
      id: randomUUID(),
      version: 0,
      kind: 'index',
      isExternal: false,
      handler: base.handler,
      constraints: [],
    },
    index: { name, columns, baseId: base.id },
    location: locationOf(guard.replaceable(statement.location ?? usual)),
    storage: resolveFormat(format, settings, namedFormat(hasRowFormat ? 'textfile' : 'parquet', settings)),
    owner: context.user,
    createdAt: context.startedAt,
    properties: new Map([
      ...statement.tableProperties,
      ...asTableProperties(statement.indexProperties),
      ...(comment === undefined ? [] : [['comment', comment] as const]),
    ]),
  };
}

async function create(
  index: IndexTable,
  base: Table,
  hasLocation: boolean,
  { catalog, settings }: StatementContext,
): Promise<IndexTable> {
  const { name } = index.index;
  if ((await catalog.indexesOf(base)).some((other) => other.index.name === name))
    throw ddlError(`Index ${name} already exists on table ${base.name}, db=${base.database}`);
  const { partitionColumns } = index;
  const created = await catalog.createTable({
    table: index,
    partitionColumns,
    partitionTransforms: [],
    hasLocation,
    settings,
  });
  if (created?.kind === 'index') return created;
  throw ddlError(`Table name ${fullName(index)} already exists. Choose another with IN TABLE.`);
}

export async function createIndex(statement: CreateIndex, context: StatementContext): Promise<Command> {
  const { catalog, handlers } = context;
  const base = await requireIndexable(statement, context);
  const defined = await defineIndex(statement, base, context);
  return action(async () => {
    if (statement.deferred) context.beginCommit();
    const index = await creations.run(base.id, () => create(defined, base, statement.location !== undefined, context));
    try {
      if (await catalog.isGone(base)) throw vanished(base);
      if (!statement.deferred) await rebuild(base, index, [], context);
      context.beginCommit();
    } catch (error) {
      await catalog.drop(index);
      throw error;
    }
    if (!handlers.native.keepsEveryKey(index))
      context.log(
        'WARN',
        `Queries will not use ${statement.name} by themselves: its format can change keys. Use PARQUET.`,
      );
  });
}
