// A table's `hive.sql.*` properties, checked: which database, and which rows of it.
import { unescape } from 'node:querystring';
import { isAuthenticationOn } from '../../core/settings/access.js';
import { invalid, permissionError, unsupported } from '../../core/errors.js';
import type { Properties } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import type { ServerAddress, TlsMode } from './remote.js';

export type Place =
  | { readonly kind: 'postgres' | 'mysql'; readonly address: ServerAddress }
  | { readonly kind: 'sqlite'; readonly file: string };

export type DatabaseKind = Place['kind'];

export interface Source {
  readonly place: Place;
  /** The parts of a table's name, or a SELECT. */
  readonly rows: { readonly table: readonly string[] } | { readonly query: string };
  readonly fetchSize: number;
}

/** By `hive.sql.database.type`, and by the scheme of a URL. */
const KINDS = new Map<string, DatabaseKind>([
  ['postgres', 'postgres'],
  ['postgresql', 'postgres'],
  ['mysql', 'mysql'],
  ['mariadb', 'mysql'],
  ['sqlite', 'sqlite'],
]);

const DEFAULT_PORTS = { postgres: 5432, mysql: 3306 };
const DEFAULT_FETCH_SIZE = 1000;
const MAX_FETCH_SIZE = 100_000;

/** The names that the PostgreSQL, MySQL and MariaDB drivers have for each mode. */
const TLS_MODES = new Map(
  Object.entries<TlsMode>({
    disable: 'disable',
    disabled: 'disable',
    allow: 'prefer',
    prefer: 'prefer',
    preferred: 'prefer',
    require: 'require',
    required: 'require',
    trust: 'require',
    'verify-ca': 'verify-ca',
    verify_ca: 'verify-ca',
    'verify-full': 'verify-full',
    verify_identity: 'verify-full',
  }),
);

/** Ignoring one of these would connect with less protection, or to another place, than the URL asks for. */
const REFUSED_PARAMETER =
  /^(sslcert|sslkey|sslfactory|socketfactory|localsocket|pipe|options|.*keystore.*|truststore.*)$/;

function tlsMode(kind: DatabaseKind, parameters: Properties): TlsMode {
  const named = parameters.get('sslmode');
  const isTrue = (key: string) => ['true', ''].includes(parameters.get(key)?.toLowerCase() ?? 'false');
  if (named !== undefined) {
    const mode = TLS_MODES.get(named.toLowerCase());
    if (!mode) throw invalid(`hive.sql.jdbc.url has the unknown sslmode '${named}'`);
    return mode;
  }
  if (kind === 'postgres') return isTrue('ssl') ? 'verify-full' : 'prefer';
  if (isTrue('verifyservercertificate')) return 'verify-ca';
  if (isTrue('usessl') || isTrue('requiressl')) return 'require';
  return parameters.has('usessl') ? 'disable' : 'prefer';
}

function checkHost(host: string, port: number, { settings }: StorageContext): void {
  const listed = settings.list('skep.jdbc.allowed.hosts').map((entry) => entry.toLowerCase());
  if (listed.length === 0 && !isAuthenticationOn(settings)) return;
  if (!listed.includes(host) && !listed.includes(`${host}:${port}`))
    throw permissionError(`${host}:${port} is not among the server's skep.jdbc.allowed.hosts`);
}

// No message quotes the URL, which may hold a password.
function serverAddress(
  kind: 'postgres' | 'mysql',
  rest: string,
  properties: Properties,
  context: StorageContext,
): ServerAddress {
  const parts = /^\/\/([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?(?:\/([^?]*))?(?:\?(.*))?$/is.exec(rest);
  if (!parts || Number(parts[2]) > 65535)
    throw invalid('hive.sql.jdbc.url must look like jdbc:postgresql://host:port/database, with one host');
  const [, name = '', port = DEFAULT_PORTS[kind], database = '', query] = parts;
  const host = name.toLowerCase();
  checkHost(host, Number(port), context);
  const parameters = new Map([...new URLSearchParams(query)].map(([key, value]) => [key.toLowerCase(), value]));
  const refused = [...parameters.keys()].find((key) => REFUSED_PARAMETER.test(key));
  if (refused !== undefined) throw unsupported(`The parameter ${refused} of hive.sql.jdbc.url`);
  const user = properties.get('hive.sql.dbcp.username') ?? parameters.get('user');
  if (!user) throw invalid('A JDBC table needs the property hive.sql.dbcp.username');
  const trusted = parameters.get('sslrootcert') ?? parameters.get('serversslcert');
  return {
    host: host.replace(/^\[|\]$/g, ''),
    port: Number(port),
    database: unescape(database),
    user,
    password: properties.get('hive.sql.dbcp.password') ?? parameters.get('password') ?? '',
    tls: tlsMode(kind, parameters),
    trusted: trusted === undefined ? undefined : context.guard.readableLocal(trusted),
    schemas: parameters.get('currentschema'),
  };
}

function placeOf(properties: Properties, context: StorageContext): Place {
  const required = (key: string) => {
    const value = properties.get(key)?.trim();
    if (!value) throw invalid(`A JDBC table needs the property ${key}`);
    return value;
  };
  const type = required('hive.sql.database.type');
  const kind = KINDS.get(type.toLowerCase());
  if (!kind) throw unsupported(`The database type ${type}`, 'Use POSTGRES, MYSQL or SQLITE.');
  const [, scheme = '', rest = ''] = /^jdbc:(\w+):(.*)$/s.exec(required('hive.sql.jdbc.url')) ?? [];
  if (KINDS.get(scheme) !== kind)
    throw invalid(`For ${type}, hive.sql.jdbc.url must start with jdbc:${kind === 'postgres' ? 'postgresql' : kind}:`);
  if (kind !== 'sqlite') return { kind, address: serverAddress(kind, rest, properties, context) };
  if (rest === '' || rest.startsWith(':')) throw invalid('hive.sql.jdbc.url must name a SQLite file');
  const file = context.guard.readableLocal(rest.replace(/\?.*/s, ''));
  return { kind, file };
}

function rowsOf(properties: Properties, kind: DatabaseKind): Source['rows'] {
  const [table, query] = [properties.get('hive.sql.table'), properties.get('hive.sql.query')];
  if (query && !table) return { query: query.replace(/[\s;]+$/, '') };
  if (!table || query) throw invalid('A JDBC table needs one of the properties hive.sql.table and hive.sql.query');
  const schema = properties.get('hive.sql.schema') || (kind === 'mysql' && properties.get('hive.sql.catalog'));
  const names = table.match(/"(?:[^"]|"")+"|`(?:[^`]|``)+`|[^.]+/g) ?? [];
  return { table: (schema ? [schema, ...names] : names).map(unquoted) };
}

function unquoted(name: string): string {
  const quote = /^(["`]).+\1$/s.exec(name)?.[1];
  return quote ? name.slice(1, -1).replaceAll(quote + quote, quote) : name;
}

/** Checked at each use, since the server's allowed hosts and paths may have changed. */
export function sourceOf(properties: Properties, context: StorageContext): Source {
  const indirect = [...properties.keys()].find((key) => key.startsWith('hive.sql.dbcp.password.'));
  if (indirect !== undefined) throw unsupported(`The property ${indirect}`, 'Use hive.sql.dbcp.password.');
  const fetchSize = Number(properties.get('hive.sql.jdbc.fetch.size') ?? DEFAULT_FETCH_SIZE);
  if (!Number.isInteger(fetchSize) || fetchSize < 1 || fetchSize > MAX_FETCH_SIZE)
    throw invalid(`hive.sql.jdbc.fetch.size must be a whole number from 1 to ${MAX_FETCH_SIZE}`);
  const place = placeOf(properties, context);
  return { place, rows: rowsOf(properties, place.kind), fetchSize };
}
