import { randomUUID } from 'node:crypto';
import type { CreateIndex } from '../../../compiler/syntax/index-statements.js';
import { ddlError, invalid, unsupported } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import { isWithin, locationOf, pathOf } from '../../../fs/location.js';
import type { IndexTable, Properties, Table } from '../../../spi/catalog.js';
import { indexColumns, keepsEveryKey } from '../../../storage/indexes/definitions.js';
import { KeyedLock } from '../../../core/runtime/keyed-lock.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { requireDatabase, requireTable, tableName } from '../../analysis/lookup.js';
import { defaultLocation } from '../tables/databases.js';
import { namedFormat, resolveFormat } from '../tables/storage-formats.js';
import { checkColumnNames, checkShape } from '../tables/table-shape.js';
import { rebuild } from './rebuild.js';

/** By base table, so that two statements cannot both take one name. */
const creations = new KeyedLock();

/** IDXPROPERTIES, as the properties of the index's table that keep them. */
export const asTableProperties = (properties: Properties): Properties =>
  new Map([...properties].map(([key, value]) => [`index.${key}`, value]));

function requireIndexable({ table: name }: CreateIndex, context: StatementContext): Table {
  const base = requireTable(name, context);
  const refuse = (what: string, instead?: string) => unsupported(`An index on ${what}`, instead, name.at);
  if (base.view) throw refuse('a view');
  if (base.temporaryIn !== undefined) throw refuse('a temporary table');
  if (base.index) throw refuse('the table of another index');
  if (!base.storage)
    throw refuse(`a table that is STORED BY ${base.handler.toUpperCase()}`, 'Only native tables have indexes.');
  return base;
}

function defineIndex(statement: CreateIndex, base: Table, context: StatementContext): IndexTable {
  const { name, columns, inTable, format, comment } = statement;
  const { settings, guard } = context;
  const { database } = base;
  const place = inTable ? tableName(inTable, database) : { database, name: `${database}__${base.name}_${name}__` };
  if (place.database !== database) throw invalid(`The index table must be in the database of its table, ${database}`);
  checkColumnNames(columns.map((column) => ({ name: column })));
  const shape = { columns: indexColumns(base, columns), partitionColumns: base.partitionColumns };
  checkShape(shape);
  if (statement.location === '') throw invalid('A location cannot be empty');
  const usual = defaultLocation(requireDatabase(database, context), place.name, 'managed');
  const hasRowFormat = format.isDelimited === true || format.serde !== undefined;
  return {
    ...{ ...place, ...shape, id: randomUUID(), kind: 'managed', handler: base.handler, constraints: [] },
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

/** A rebuild replaces all that is in the index's directory, and the table must not take the entries for its rows. */
async function checkLocation({ location }: IndexTable, base: Table, { catalog, fileStore }: StatementContext) {
  const isInTable = [base, ...catalog.partitions(base)].some((each) =>
    isWithin(pathOf(location), pathOf(each.location)),
  );
  if (isInTable) throw ddlError(`The index cannot be in ${location}, which is in its table. Give it a LOCATION.`);
  if (catalog.locationsUnder(location).length > 0 || (await fileStore.list(location)).length > 0)
    throw ddlError(`The index cannot be in ${location}, which is in use. Give it an empty LOCATION.`);
}

async function create(index: IndexTable, base: Table, context: StatementContext): Promise<void> {
  const { catalog, handlers, settings } = context;
  const { name } = index.index;
  if (catalog.indexesOf(base).some((other) => other.index.name === name))
    throw ddlError(`Index ${name} already exists on table ${base.name}, db=${base.database}`);
  const taken = ddlError(`Table name ${fullName(index)} already exists. Choose another with IN TABLE.`);
  if (catalog.table(index)) throw taken;
  await checkLocation(index, base, context);
  const { partitionColumns } = index;
  if (!(await handlers.native.create({ table: index, partitionColumns, partitionTransforms: [], settings })))
    throw taken;
}

export function createIndex(statement: CreateIndex, context: StatementContext): Command {
  const { native } = context.handlers;
  const base = requireIndexable(statement, context);
  const index = defineIndex(statement, base, context);
  return action(async () => {
    if (statement.deferred) context.beginCommit();
    await creations.run(base.id, () => create(index, base, context));
    try {
      native.store.current(base);
      if (!statement.deferred) await rebuild(base, index, [], context);
      context.beginCommit();
    } catch (error) {
      await native.drop(index);
      throw error;
    }
    if (!keepsEveryKey(index))
      context.log(
        'WARN',
        `Queries will not use ${statement.name} by themselves: its format can change keys. Use PARQUET.`,
      );
  });
}
