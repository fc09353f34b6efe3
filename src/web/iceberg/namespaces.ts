// A namespace is a database. Its comment and location are properties, as in Iceberg's Hive catalog.
import * as z from 'zod';
import { directoryName } from '../../catalog/directories.js';
import { DEFAULT_DATABASE } from '../../core/names.js';
import { locationOf } from '../../fs/location.js';
import type { Database } from '../../spi/catalog.js';
import { badRequest, RestError } from '../../storage/iceberg/rest/errors.js';
import { absolute } from '../../storage/iceberg/rest/locations.js';
import { properties } from '../../storage/iceberg/rest/messages.js';
import { withSecretsMasked, withSecretsRestored } from '../../storage/iceberg/rest/secrets.js';
import { databaseName, LEVEL_SEPARATOR, pageOf, requireNamespace, type Call, type Route } from './call.js';

const CreateRequest = z.object({ namespace: z.array(z.string()), properties: properties.default({}) });
const UpdateRequest = z.object({ removals: z.array(z.string()).default([]), updates: properties.default({}) });

type Properties = Readonly<Record<string, string>>;

const propertiesOf = ({ properties, comment, location }: Database): Properties => ({
  ...Object.fromEntries(properties),
  ...(comment !== undefined && { comment }),
  location,
});

const describe = (database: Database) => ({
  namespace: [database.name],
  properties: withSecretsMasked(propertiesOf(database)),
});

function withProperties<T extends { name: string }>(database: T, given: Properties, { services }: Call) {
  const { comment, location = services.catalog.usualDatabaseLocation(database.name), ...others } = given;
  const directory = services.guard.writable(absolute(location));
  return { ...database, comment, location: locationOf(directory), properties: new Map(Object.entries(others)) };
}

async function list({ services, query }: Call) {
  const parent = query.get('parent');
  if (parent) await requireNamespace(parent.split(LEVEL_SEPARATOR), services);
  const { names, next } = pageOf(parent ? [] : await services.catalog.databaseNames(), query);
  return { namespaces: names.map((name) => [name]), 'next-page-token': next };
}

async function create(call: Call) {
  const request = await call.body(CreateRequest);
  const name = databaseName(request.namespace);
  if (name === undefined) throw badRequest('A namespace is a Hive database, so it has one level and no dot');
  directoryName(name);
  const database = withProperties({ name, owner: call.user }, withSecretsRestored(request.properties), call);
  if (await call.services.catalog.createDatabase(database)) return describe(database);
  throw new RestError('AlreadyExistsException', `Namespace already exists: ${name}`);
}

async function update(call: Call) {
  const { removals, updates } = await call.body(UpdateRequest);
  const database = await requireNamespace(call.namespace, call.services);
  const both = removals.find((key) => Object.hasOwn(updates, key));
  if (both !== undefined)
    throw new RestError('UnprocessableEntityException', `The property ${both} is both removed and updated`);
  const [removed, missing]: [string[], string[]] = [[], []];
  await call.services.catalog.alterDatabase(database.name, (current) => {
    const stored = propertiesOf(current);
    const next = new Map(Object.entries({ ...stored, ...withSecretsRestored(updates, stored) }));
    for (const key of new Set(removals)) (next.delete(key) ? removed : missing).push(key);
    return withProperties(current, Object.fromEntries(next), call);
  });
  return { updated: Object.keys(updates), removed, missing };
}

async function drop({ services, namespace }: Call) {
  const database = await requireNamespace(namespace, services);
  if (database.name === DEFAULT_DATABASE) throw badRequest('The default database cannot be dropped');
  if (!(await services.catalog.dropDatabase(database)))
    throw new RestError('NamespaceNotEmptyException', `Namespace ${database.name} is not empty`);
}

const ALL = '/v1/{prefix}/namespaces';
const ONE = `${ALL}/{namespace}`;

export const NAMESPACE_ROUTES: readonly Route[] = [
  { endpoint: `GET ${ALL}`, answer: list },
  { endpoint: `POST ${ALL}`, writes: true, answer: create },
  { endpoint: `GET ${ONE}`, answer: ({ namespace, services }) => requireNamespace(namespace, services).then(describe) },
  {
    endpoint: `HEAD ${ONE}`,
    answer: async ({ namespace, services }) => void (await requireNamespace(namespace, services)),
  },
  { endpoint: `DELETE ${ONE}`, writes: true, answer: drop },
  { endpoint: `POST ${ONE}/properties`, writes: true, answer: update },
];
