import path from 'node:path';
import { at } from '../core/lists.js';
import type { Metastore } from '../spi/metastore.js';
import { METASTORE_FILE, type ServerState } from '../spi/server-state.js';
import { Connection } from './connection.js';
import { METASTORE_MIGRATIONS, type Migration, STATE_MIGRATIONS } from './migrations.js';
import { SqliteMetastore } from './sqlite-metastore.js';
import { SqliteState } from './sqlite-state.js';
import { StoredLocations } from './stored-locations.js';

export interface Stores {
  readonly metastore: Metastore;
  readonly state: ServerState;
  readonly close: () => void;
}

/** Opens the two SQLite files of a data directory whose paths are `roots`, and brings their schemas up to date. */
export function openStores(roots: readonly string[], warehouse: string): Stores {
  const connections: Connection[] = [];
  const connect = (file: string) =>
    at(connections, connections.push(new Connection(path.join(at(roots, 0), file))) - 1);
  const close = () => connections.forEach((connection) => connection.close());
  try {
    const metastore = connect(METASTORE_FILE);
    // Before any file is made or changed.
    metastore.knownVersion(METASTORE_MIGRATIONS);
    const state = connect('state.sqlite');
    const bound = (steps: readonly Migration[]) =>
      steps.map((step) => () => step({ metastore, state, roots, warehouse }));
    state.migrate(bound(STATE_MIGRATIONS));
    metastore.migrate(bound(METASTORE_MIGRATIONS));
    const locations = new StoredLocations(roots);
    return { metastore: new SqliteMetastore(metastore, locations), state: new SqliteState(state, locations), close };
  } catch (error) {
    close();
    throw error;
  }
}
