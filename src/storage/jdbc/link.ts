// One use of a table's database: connected, bounded in time, cancellable, and always closed.
import { MAX_TIMER_MS } from '../../core/data/datetime.js';
import { executionError, HiveError, messageOf, systemCodeOf } from '../../core/errors.js';
import { firstDuplicate } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Dialect, RemoteColumn, RemoteConnection, RowReader } from './remote.js';
import type { Place, Source } from './source.js';

export interface Link {
  readonly dialect: Dialect;
  /** The table or query, as it stands after FROM. */
  readonly from: string;
  readonly columns: readonly RemoteColumn[];
  readonly read: (select: string, batchRows?: number) => RowReader;
}

/** Each driver is loaded on its first use. */
async function driverFor(place: Place, timeoutMs: number) {
  if (place.kind === 'sqlite') {
    const { dialect, connect } = await import('./databases/sqlite.js');
    return { dialect, connect: () => Promise.resolve(connect(place.file)) };
  }
  const { dialect, connect } = await (place.kind === 'postgres'
    ? import('./databases/postgres.js')
    : import('./databases/mysql.js'));
  return { dialect, connect: () => connect(place.address, timeoutMs) };
}

const titleOf = (place: Place) =>
  place.kind === 'sqlite'
    ? `the SQLite file ${place.file}`
    : `${place.kind === 'postgres' ? 'PostgreSQL' : 'MySQL'} at ${place.address.host}:${place.address.port}`;

/** Stops waiting for `work` on an abort, or after the setting's time. The work itself ends with its connection. */
function bounded<T>(work: Promise<T>, setting: string, limitMs: number, signal?: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const late = () => reject(new Error(`No answer in ${limitMs / 1000} seconds (${setting})`));
    const timer = limitMs > 0 ? setTimeout(late, limitMs).unref() : undefined;
    const abort = () => reject(new Error('Cancelled'));
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    });
  });
}

export async function withLink<T>(
  { place, rows, fetchSize }: Source,
  { settings, signal }: { readonly settings: Settings; readonly signal?: AbortSignal },
  work: (link: Link) => Promise<T>,
): Promise<T> {
  const limitOf = (key: `skep.jdbc.${'connect' | 'read'}.timeout`) => Math.min(settings.millis(key), MAX_TIMER_MS);
  const within = <R>(phase: 'connect' | 'read', step: Promise<R>) => {
    // Work that cannot be cancelled gets only the short limit.
    const key = `skep.jdbc.${signal ? phase : 'connect'}.timeout` as const;
    return bounded(step, key, limitOf(key), signal).catch((error: unknown) => {
      signal?.throwIfAborted();
      if (error instanceof HiveError) throw error;
      // Failing at every address of a name gives an error with a code and no message.
      const cause = messageOf(error) || String(systemCodeOf(error));
      throw executionError(`Cannot ${phase === 'read' ? 'read from' : 'connect to'} ${titleOf(place)}. ${cause}`);
    });
  };
  const { dialect, connect } = await driverFor(place, limitOf('skep.jdbc.connect.timeout'));
  const connecting: Promise<RemoteConnection> = connect();
  try {
    const connection = await within('connect', connecting);
    await within('connect', connection.prepare());
    // The query stays as it was written. The line break ends a comment on its last line.
    const from = 'query' in rows ? `(${rows.query}\n) q` : rows.table.map((name) => dialect.quoteName(name)).join('.');
    const columns = await within('read', connection.columns(`SELECT * FROM ${from} LIMIT 0`));
    const twice = firstDuplicate(columns.map(({ name }) => name));
    if (twice !== undefined) throw executionError(`hive.sql.query has two columns named ${twice}; give one an alias`);
    const read = (select: string, batchRows = fetchSize) => {
      const next = connection.read(select, batchRows);
      return () => within('read', next());
    };
    return await work({ dialect, from, columns, read });
  } finally {
    // Not awaited: a database that does not answer must not hold up a cancel.
    connecting.then((connection) => connection.close()).catch(() => undefined);
  }
}
