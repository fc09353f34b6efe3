// A table's `hive.sql.*` properties, checked: which database, and which rows of it.
import { invalid, unsupported } from '../../core/errors.js';
import type { Properties } from '../../spi/catalog.js';
import type { StorageContext } from '../context.js';
import { splitAtDots, unquoted } from './names.js';
import type { ServerAddress } from './remote.js';
import { serverAddress } from './url/address.js';
import type { JdbcDriver } from './url/tls-policy.js';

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

const DEFAULT_FETCH_SIZE = 1000;
const MAX_FETCH_SIZE = 100_000;

/** Ignoring these would read with other rights or from another place. A password can be given in one way only. */
const REFUSED_PROPERTY = /^hive\.sql\.dbcp\.(password\..*|connectionInitSqls|defaultCatalog|defaultSchema)$/;

function driverOf(kind: 'postgres' | 'mysql', scheme: string, properties: Properties): JdbcDriver {
  if (kind === 'postgres') return 'postgresql';
  return scheme === 'mariadb' || properties.get('hive.sql.jdbc.driver')?.includes('mariadb') ? 'mariadb' : 'mysql';
}

export function placeOf(properties: Properties, context: StorageContext): Place {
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
  if (kind !== 'sqlite')
    return { kind, address: serverAddress(driverOf(kind, scheme, properties), rest, properties, context) };
  if (rest === '' || rest.startsWith(':')) throw invalid('hive.sql.jdbc.url must name a SQLite file');
  const file = context.guard.readableLocal(rest.replace(/\?.*/s, ''));
  return { kind, file };
}

function rowsOf(properties: Properties, kind: DatabaseKind): Source['rows'] {
  const [table, query] = [properties.get('hive.sql.table'), properties.get('hive.sql.query')];
  if (query && !table) return { query: query.replace(/[\s;]+$/, '') };
  if (!table || query) throw invalid('A JDBC table needs one of the properties hive.sql.table and hive.sql.query');
  const schema = properties.get('hive.sql.schema') || (kind === 'mysql' && properties.get('hive.sql.catalog'));
  const names = splitAtDots(table);
  return { table: (schema ? [schema, ...names] : names).map(unquoted) };
}

/** Checked at each use, since the server's allowed hosts and paths may have changed. */
export function sourceOf(properties: Properties, context: StorageContext): Source {
  const refused = [...properties.keys()].find((key) => REFUSED_PROPERTY.test(key));
  if (refused !== undefined)
    throw unsupported(
      `The property ${refused}`,
      refused.includes('password') ? 'Use hive.sql.dbcp.password.' : undefined,
    );
  const fetchSize = Number(properties.get('hive.sql.jdbc.fetch.size') ?? DEFAULT_FETCH_SIZE);
  if (!Number.isInteger(fetchSize) || fetchSize < 1 || fetchSize > MAX_FETCH_SIZE)
    throw invalid(`hive.sql.jdbc.fetch.size must be a whole number from 1 to ${MAX_FETCH_SIZE}`);
  const place = placeOf(properties, context);
  return { place, rows: rowsOf(properties, place.kind), fetchSize };
}
