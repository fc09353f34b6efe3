// The server that a table's URL names, and the login to it. No message quotes the URL, which may hold a password.
import { unescape } from 'node:querystring';
import { invalid, permissionError } from '../../../core/errors.js';
import { isAuthenticationOn } from '../../../core/settings/access.js';
import type { Properties } from '../../../spi/catalog.js';
import type { StorageContext } from '../../context.js';
import type { ServerAddress } from '../remote.js';
import { checkedParameters, flag } from './parameters.js';
import { tlsPolicyOf, type JdbcDriver } from './tls-policy.js';

const PASSWORD = 'hive.sql.dbcp.password';
const POOLED = 'hive.sql.dbcp.connectionProperties';

const DEFAULT_PORTS: Readonly<Record<JdbcDriver, number>> = { postgresql: 5432, mysql: 3306, mariadb: 3306 };

function checkHost(host: string, port: number, { settings }: StorageContext): void {
  const listed = settings.list('skep.jdbc.allowed.hosts').map((entry) => entry.toLowerCase());
  if (listed.length === 0 && !isAuthenticationOn(settings)) return;
  if (!listed.includes(host) && !listed.includes(`${host}:${port}`))
    throw permissionError(`${host}:${port} is not among the server's skep.jdbc.allowed.hosts`);
}

/** Hive's connection pool hands these to the driver as if they were in the URL. */
const pooledParameters = (properties: Properties) =>
  (properties.get(POOLED) ?? '')
    .split(';')
    .map((pair) => [pair.replace(/=.*/s, ''), pair.replace(/^[^=]*=?/, '').trim()] as const);

/** The properties that hold a password, whether or not it is the one in use. */
export function passwordHolders(properties: Properties): string[] {
  const query = properties.get('hive.sql.jdbc.url')?.replace(/^[^?]*/, '');
  const passwords = {
    [PASSWORD]: properties.get(PASSWORD),
    [POOLED]: checkedParameters(pooledParameters(properties)).get('password'),
    'hive.sql.jdbc.url': checkedParameters(new URLSearchParams(query)).get('password'),
  };
  return Object.entries(passwords).flatMap(([key, password]) => (password ? key : []));
}

/** `rest` is what follows the scheme of the URL. */
export function serverAddress(
  driver: JdbcDriver,
  rest: string,
  properties: Properties,
  context: StorageContext,
): ServerAddress {
  const parts = /^\/\/([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?(?:\/([^?]*))?(?:\?(.*))?$/is.exec(rest);
  if (!parts || Number(parts[2]) > 65535)
    throw invalid('hive.sql.jdbc.url must look like jdbc:postgresql://host:port/database, with one host');
  const [, name = '', port = DEFAULT_PORTS[driver], database = '', query] = parts;
  const host = name.toLowerCase();
  checkHost(host, Number(port), context);
  const parameters = checkedParameters([...pooledParameters(properties), ...new URLSearchParams(query)]);
  const user = properties.get('hive.sql.dbcp.username') ?? parameters.get('user');
  if (!user) throw invalid('A JDBC table needs the property hive.sql.dbcp.username');
  if ((parameters.get('user') ?? user) !== user)
    throw invalid('The parameter user of hive.sql.jdbc.url differs from hive.sql.dbcp.username');
  return {
    host: host.replace(/^\[|\]$/g, ''),
    port: Number(port),
    database: unescape(database),
    user,
    password: properties.get(PASSWORD) ?? parameters.get('password') ?? '',
    tls: tlsPolicyOf(driver, parameters, context.guard),
    fetchesPublicKey: flag(parameters, 'allowPublicKeyRetrieval') ?? false,
    bindsChannel: parameters.get('channelbinding')?.toLowerCase() === 'prefer',
    schemas: parameters.get('currentschema'),
  };
}
