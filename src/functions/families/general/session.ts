import { arrayOf, BIGINT, BINARY, BOOLEAN, INT, STRING } from '../../../core/data/types.js';
import { HIVE_VERSION } from '../../../core/version.js';
import { literal, type Expr } from '../../../spi/expr.js';
import {
  derivedFunction,
  scalarFunction,
  tableFunction,
  type CallSite,
  type QueryEnvironment,
} from '../../definition.js';
import { hostFunction } from '../../host.js';
import { matching, signature } from '../../parameters.js';
import { sql } from '../../sql.js';

const fact = (names: readonly [string, ...string[]], description: string, read: (of: QueryEnvironment) => string) =>
  derivedFunction({ names, usage: '', description, takes: [], expand: (_, site) => literal(read(site), STRING) });

const constant = (name: string, description: string, value: (site: CallSite) => Expr) =>
  derivedFunction({ names: [name], usage: '', description, takes: [], expand: (_, site) => value(site) });

const KEYS_PER_MILLISECOND = 1n << 20n;
let lastKey = 0n;

const nextKey = hostFunction({
  name: 'surrogate_key',
  takes: ['double'],
  returns: 'bigint',
  start() {
    const byClock = BigInt(Date.now()) * KEYS_PER_MILLISECOND;
    if (byClock > lastKey) lastKey = byClock;
    return () => ++lastKey;
  },
});

export const session = [
  fact(['current_database', 'current_schema'], "The session's database.", ({ database }) => database),
  fact(['current_catalog'], 'Always `hive`.', () => 'hive'),
  fact(['current_user', 'logged_in_user'], "The session's user.", ({ user }) => user),
  fact(['version'], 'The Hive release that Skep follows, then `rskep`.', () => `${HIVE_VERSION} rskep`),
  fact(['buildversion'], 'The Hive release that Skep follows, then `from skep`.', () => `${HIVE_VERSION} from skep`),
  constant('current_groups', "The groups of the session's user; Skep knows of none.", ({ cast, call }) =>
    cast(call('array'), arrayOf(STRING)),
  ),
  constant('current_authorizer', 'NULL: there is no authorizer.', () => literal(null, STRING)),
  constant('restrict_information_schema', 'False: every user sees all metadata.', () => literal(false, BOOLEAN)),
  scalarFunction({
    names: ['surrogate_key'],
    usage: '[write_id_bits, task_id_bits]',
    description:
      "A bigint greater than any given before, from the server's clock and a counter. The arguments are ignored.",
    takes: signature([], { optional: [INT, INT] }),
    returns: BIGINT,
    volatile: true,
    // The argument keeps the engine from calling it once for all rows.
    duckdb: () => nextKey(sql`random()`),
  }),
  tableFunction({
    names: ['get_sql_schema'],
    usage: 'query',
    description: 'A row with the name and type of each column that a constant query would give.',
    // The driver has compiled the query by now, and put its columns in the argument's place.
    takes: [matching('a constant query', (type) => type.kind === 'array')],
    columns: () => ['col_name', 'col_type'].map((name) => ({ name, type: BINARY })),
    duckdb: ([columns]) => columns,
    spark: ([columns]) => columns,
  }),
];
