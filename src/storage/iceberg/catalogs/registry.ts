// From the property `iceberg.catalog` and the settings that register it, to the table's pointer.
import { isAuthenticationOn } from '../../../core/settings/access.js';
import { invalid, permissionError, unsupported } from '../../../core/errors.js';
import type { Settings } from '../../../core/settings/settings.js';
import type { Properties, Table } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import { CATALOG, catalogIn, IDENTIFIER, identifierOf } from '../entry.js';
import type { Pointer } from './pointer.js';
import { isCatalogSecret, Remote, type ForeignTable } from './remote.js';

export const BY_LOCATION = 'location_based_table';

const TYPES = {
  hadoop: async () => (await import('./hadoop.js')).inWarehouse,
  hive: async () => (await import('./hive.js')).hivePointer,
  rest: async () => (await import('./rest.js')).restPointer,
  glue: async () => (await import('./glue.js')).gluePointer,
};
type CatalogType = keyof typeof TYPES;

const CLASSES: ReadonlyMap<string, CatalogType> = new Map([
  ['org.apache.iceberg.hadoop.HadoopCatalog', 'hadoop'],
  ['org.apache.iceberg.hive.HiveCatalog', 'hive'],
  ['org.apache.iceberg.rest.RESTCatalog', 'rest'],
  ['org.apache.iceberg.aws.glue.GlueCatalog', 'glue'],
]);

/** These say as whom the server calls, and not where. */
const LOGIN_KEY = /^(token|credential|rest\.auth\..*|client\.(access-key-id|secret-access-key|session-token))$/;
const HOST_KEY = /^(uri|oauth2-server-uri|glue\.endpoint)$/;

const keysOf = (name: string, settings: Settings): Properties => settings.under(`${CATALOG}.${name}.`);

function typeOf(name: string, keys: Properties): CatalogType {
  const given = keys.get('catalog-impl') ?? keys.get('type');
  if (given === undefined)
    throw invalid(`The Iceberg catalog '${name}' is not registered. Set ${CATALOG}.${name}.type and its other keys.`);
  const type = CLASSES.get(given) ?? [...CLASSES.values()].find((each) => each === given.toLowerCase());
  if (type) return type;
  throw unsupported(`The Iceberg catalog type '${given}'`, `Use one of ${Object.keys(TYPES).join(', ')}.`);
}

/** As in Hive, a catalog of the type `hive` with no `uri` is the server's own. */
export function isOwnCatalog(name: string, settings: Settings): boolean {
  const keys = keysOf(name, settings);
  return name !== BY_LOCATION && typeOf(name, keys) === 'hive' && !keys.has('uri');
}

/** The session's keys, as far as it may go beyond the server's. */
function permittedKeys(name: string, server: Settings, session: Settings): Properties {
  const [configured, keys] = [keysOf(name, server), keysOf(name, session)];
  const changed = [...configured.keys(), ...keys.keys()].filter((key) => keys.get(key) !== configured.get(key));
  const guarded = changed.find((key) => !LOGIN_KEY.test(key));
  const isSessionsOwn = configured.size === 0 && typeOf(name, keys) === 'hadoop';
  if (guarded !== undefined && !isSessionsOwn && isAuthenticationOn(server)) {
    throw permissionError(
      `while authentication is on, only the server's configuration may set ${CATALOG}.${name}.${guarded}`,
    );
  }
  if (!changed.some((key) => HOST_KEY.test(key))) return keys;
  // The configuration's secrets are for the configuration's hosts.
  return new Map([...keys].filter(([key]) => changed.includes(key) || !isCatalogSecret(key)));
}

/** A table's catalog, and its name there. */
interface ForeignName {
  readonly catalog: string;
  readonly identifier: string;
}

async function pointerIn(
  { catalog, identifier }: ForeignName,
  { location, owner }: Pick<Table, 'location' | 'owner'>,
  context: StorageContext,
  settings: Settings,
): Promise<Pointer> {
  if (catalog === BY_LOCATION) {
    const { HadoopPointer } = await import('./hadoop.js');
    return new HadoopPointer(location, context.fileStore, new Remote(catalog, new Map(), settings));
  }
  const keys = permittedKeys(catalog, context.settings, settings);
  const namespace = identifier.split('.');
  const name = namespace.pop() ?? '';
  if (namespace.length === 0 || [...namespace, name].some((part) => !/^[^/\p{Cc}]+$/u.test(part)))
    throw invalid(`The property '${IDENTIFIER}' must be a namespace and a table, such as 'sales.orders'`);
  const remote = new Remote(catalog, keys, settings);
  const foreign: ForeignTable = { namespace, name, owner, remote, context };
  return (await TYPES[typeOf(catalog, keys)]())(foreign);
}

export function overlaidPointer(table: Table, context: StorageContext, settings: Settings): Promise<Pointer> {
  const catalog = catalogIn(table.properties) ?? BY_LOCATION;
  const identifier = identifierOf(table);
  return pointerIn({ catalog, identifier }, table, context, settings);
}

/** Needs neither an entry nor a session. Undefined for a catalog that the server's own settings do not register. */
export async function configuredPointer(
  name: ForeignName,
  table: Pick<Table, 'location' | 'owner'>,
  context: StorageContext,
): Promise<Pointer | undefined> {
  const isRegistered = name.catalog === BY_LOCATION || keysOf(name.catalog, context.settings).size > 0;
  return isRegistered ? pointerIn(name, table, context, context.settings) : undefined;
}
