import { usualLocation } from '../../catalog/directories.js';
import type { TableName } from '../../core/names.js';
import type { Version } from '../../storage/iceberg/catalogs/pointer.js';
import { serialize } from '../../storage/iceberg/format/metadata-file.js';
import type { TableMetadata } from '../../storage/iceberg/format/metadata.js';
import { CommitRequest, CreateRequest, RegisterRequest, RenameRequest } from '../../storage/iceberg/rest/messages.js';
import { withSecretsMasked } from '../../storage/iceberg/rest/secrets.js';
import { noSuchTable, type NewTable } from '../../storage/iceberg/rest/served-tables.js';
import { databaseName, pageOf, requireNamespace, type Call, type Route } from './call.js';

/** Spark tries `db.t.snapshots` as a table of the namespace `db.t`, and goes on only if it is the table that is missing. */
function tableName({ namespace, table }: Pick<Call, 'namespace' | 'table'>): TableName {
  const database = databaseName(namespace);
  if (database === undefined) throw noSuchTable([...namespace, table].join('.'));
  return { database, name: table.toLowerCase() };
}

async function newTable(given: string, { namespace, services, user }: Call): Promise<NewTable> {
  const [database, name] = [await requireNamespace(namespace, services), given.toLowerCase()];
  return { database: database.name, name, location: usualLocation(database, name, true), owner: user };
}

/** A staged table has no metadata file yet, and only properties that its client gave and will send again. */
const staged = (metadata: TableMetadata) => `{"metadata":${serialize(metadata)}}`;

function loaded({ location, metadata }: Version): string {
  const shown = serialize({ ...metadata, properties: withSecretsMasked(metadata.properties) });
  return `{"metadata-location":${JSON.stringify(location)},"metadata":${shown}}`;
}

async function list({ namespace, services, tables, query }: Call) {
  const database = (await requireNamespace(namespace, services)).name;
  const { names, next } = pageOf(await tables.list(database), query);
  return { identifiers: names.map((name) => ({ namespace: [database], name })), 'next-page-token': next };
}

async function create(call: Call) {
  const request = await call.body(CreateRequest);
  const table = await newTable(request.name, call);
  if (request['stage-create']) return staged(await call.tables.stage(table, request));
  return loaded(await call.tables.create(table, request));
}

async function commit(call: Call) {
  const request = await call.body(CommitRequest);
  if (request.requirements.some(({ type }) => type === 'assert-create'))
    return loaded(await call.tables.commitStaged(await newTable(call.table, call), request));
  return loaded(await call.tables.commit(tableName(call), request));
}

async function register(call: Call) {
  const request = await call.body(RegisterRequest);
  return loaded(await call.tables.register(await newTable(request.name, call), request));
}

async function rename(call: Call) {
  const { source, destination } = await call.body(RenameRequest);
  const to = await newTable(destination.name, { ...call, namespace: destination.namespace });
  await call.tables.rename(tableName({ namespace: source.namespace, table: source.name }), to);
}

const drop = (call: Call) =>
  call.tables.drop(tableName(call), call.query.get('purgeRequested')?.toLowerCase() === 'true');

const NAMESPACE = '/v1/{prefix}/namespaces/{namespace}';
const TABLE = `${NAMESPACE}/tables/{table}`;

export const TABLE_ROUTES: readonly Route[] = [
  { endpoint: `GET ${NAMESPACE}/tables`, answer: list },
  { endpoint: `POST ${NAMESPACE}/tables`, writes: true, answer: create },
  { endpoint: `POST ${NAMESPACE}/register`, writes: true, answer: register },
  { endpoint: `GET ${TABLE}`, answer: async (call) => loaded(await call.tables.load(tableName(call))) },
  { endpoint: `HEAD ${TABLE}`, answer: async (call) => void (await call.tables.require(tableName(call))) },
  { endpoint: `POST ${TABLE}`, writes: true, answer: commit },
  { endpoint: `DELETE ${TABLE}`, writes: true, answer: drop },
  { endpoint: 'POST /v1/{prefix}/tables/rename', writes: true, answer: rename },
];
