// The table browser. It reads the catalog and tables' metadata, and runs no statement.
import { isNumeric, isTemporal, isText, typeName } from '../../core/data/types.js';
import { mapConcurrently } from '../../core/lists.js';
import { redactProperties, redactText } from '../../core/settings/redaction.js';
import { classify } from '../../formats/hive-formats.js';
import { HttpRefusal } from '../../session/auth/authenticator.js';
import { allColumns, isHiddenDatabase, type Column, isTable, type Relation } from '../../spi/catalog.js';
import type { Call, Caller } from './call.js';
import type * as shapes from './shapes.js';

const MAX_LISTED = 500;

export const columnShape = ({ name, type, comment }: Column): shapes.Column => ({
  name,
  type: typeName(type),
  comment,
  scale: isNumeric(type) ? 'number' : isTemporal(type) ? 'time' : isText(type) ? 'text' : undefined,
});

const formatOf = (relation: Relation) =>
  !isTable(relation) ? 'view' : relation.storage ? classify(relation.storage).container : relation.handler;

const someOf = <Item>(all: readonly Item[]): shapes.Some<Item> => ({
  items: all.slice(0, MAX_LISTED),
  count: all.length,
});

export const databases: Call<'databases'> = async (_, { services: { catalog } }) =>
  mapConcurrently(await catalog.databaseNames(), async (name) => ({
    name,
    tables: (await catalog.relations(name)).map((each) => ({ name: each.name, format: formatOf(each) })),
  }));

/** A view has no handle. */
export async function openTable(name: shapes.TableName, { services, sessions: { settings } }: Caller) {
  const found = isHiddenDatabase(name.database) ? undefined : await services.catalog.relation(name);
  if (!found) throw new HttpRefusal(404, `There is no table ${name.database}.${name.name}.`);
  const handle = isTable(found) ? await services.catalog.open(found, { settings }) : undefined;
  return { found, handle, columns: handle?.columns ?? allColumns(found) };
}

export const table: Call<'table'> = async (field, caller) => {
  const { found, handle, columns } = await openTable({ database: field('database'), name: field('name') }, caller);
  const { database, name, owner, createdAt } = found;
  const location = isTable(found) ? found.location : '';
  const { partitionTransforms = [], properties = found.properties } = handle?.describe() ?? {};
  const listing = handle && (await caller.services.catalog.listPartitions(found, [], caller.sessions));
  const history = await handle?.history?.();
  const transformed = partitionTransforms.map(({ column, transform }) =>
    /^identity$/i.test(transform) ? column : `${transform.toLowerCase()}(${column})`,
  );
  return {
    ...{ database, name, owner, createdAt },
    format: formatOf(found),
    hasFiles: location !== '',
    location: redactText(location),
    viewText: isTable(found) ? undefined : redactText(found.query.text),
    columns: columns.map(columnShape),
    partitionedBy: transformed.length > 0 ? transformed : (listing?.columns ?? []).map((column) => column.name),
    partitions: listing && someOf(listing.partitions.map((partition) => partition.name)),
    versions:
      history &&
      someOf(history.toReversed().map((each) => ({ ...each, summary: [...redactProperties(each.summary)] }))),
    properties: [...redactProperties(properties)].sort(),
  };
};
