import type { RelationRef } from '../spi/catalog.js';
import type { Metastore } from '../spi/metastore.js';
import type { IndexedFile, IndexStamps, IntentStore, ServerState, Tombstone, Tombstones } from '../spi/server-state.js';
import type { Connection } from './connection.js';
import { SqliteMetastore } from './sqlite-metastore.js';
import type { StoredLocations } from './stored-locations.js';

class SqliteIntents implements IntentStore {
  constructor(private readonly db: Connection) {}

  all(): Map<string, string> {
    const rows = this.db.all<{ id: string; json: string }>('SELECT * FROM intents ORDER BY rowid');
    return new Map(rows.map(({ id, json }) => [id, json]));
  }

  write(changes: ReadonlyMap<string, string | undefined>, flushes: boolean): void {
    this.db.transaction(() => {
      for (const [id, json] of changes) {
        if (json === undefined) this.db.run('DELETE FROM intents WHERE id = ?', id);
        else this.db.run('INSERT OR REPLACE INTO intents VALUES (?, ?)', id, json);
      }
      // SQLite does not flush for a transaction that changes nothing.
      if (flushes) this.db.run(`INSERT OR REPLACE INTO documents VALUES ('flushed', CAST(random() AS TEXT))`);
    }, flushes);
  }
}

/** Their locations are absolute, as are those in an index's rows. So the index of a moved table is stale, and not wrong. */
class SqliteIndexStamps implements IndexStamps {
  constructor(private readonly db: Connection) {}

  at({ id }: RelationRef, location: string): IndexedFile[] {
    return this.db.all('SELECT * FROM indexed_files WHERE table_id = ? AND location = ?', id, location);
  }

  in({ id }: RelationRef, partition: string): IndexedFile[] {
    return this.db.all('SELECT * FROM indexed_files WHERE table_id = ? AND partition = ?', id, partition);
  }

  put({ id }: RelationRef, partition: string, files: readonly Omit<IndexedFile, 'partition'>[]): void {
    this.db.transaction(() => {
      this.db.run('DELETE FROM indexed_files WHERE table_id = ? AND partition = ?', id, partition);
      for (const { location, stamp, build } of files)
        this.db.run(
          'INSERT OR REPLACE INTO indexed_files VALUES (?, ?, ?, ?, ?)',
          id,
          partition,
          location,
          stamp,
          build,
        );
    }, false);
  }

  forget({ id }: RelationRef): void {
    this.db.transaction(() => this.db.run('DELETE FROM indexed_files WHERE table_id = ?', id), false);
  }
}

interface TombstoneRow {
  location: string;
  epoch: string;
  json: string;
}

class SqliteTombstones implements Tombstones {
  constructor(
    private readonly db: Connection,
    private readonly locations: StoredLocations,
    /** Changes when the data directory is copied or restored, which can give its files new times. */
    private readonly epoch: string,
  ) {}

  at(location: string): Tombstone | undefined {
    return this.where('location = ?', this.locations.store(location))[0];
  }

  below(location: string): Tombstone[] {
    return this.locations
      .rangesBelow(location)
      .flatMap((range) => this.where('location >= ? AND location < ?', ...range));
  }

  put(tombstones: readonly Tombstone[]): void {
    this.db.transaction(() => {
      for (const { location, ...rest } of tombstones)
        this.db.run(
          'INSERT OR REPLACE INTO tombstones VALUES (?, ?, ?)',
          this.locations.store(location),
          this.epoch,
          JSON.stringify(rest),
        );
    });
  }

  remove(location: string): void {
    const stored = this.locations.store(location);
    this.db.transaction(() => this.db.run('DELETE FROM tombstones WHERE location = ?', stored), false);
  }

  private where(condition: string, ...parameters: string[]): Tombstone[] {
    return this.db.all<TombstoneRow>(`SELECT * FROM tombstones WHERE ${condition}`, ...parameters).map((row) => {
      const { isDeleted, files } = JSON.parse(row.json) as Omit<Tombstone, 'location'>;
      const known = row.epoch === this.epoch ? files : files.map(({ name, bytes }) => ({ name, bytes }));
      return { location: this.locations.load(row.location), isDeleted, files: known };
    });
  }
}

/** A server's own state, in a SQLite file of its own. */
export class SqliteState implements ServerState {
  readonly intents: IntentStore;
  readonly indexStamps: IndexStamps;
  readonly tombstones: Tombstones;
  readonly temporary: Metastore;

  constructor(
    private readonly db: Connection,
    locations: StoredLocations,
  ) {
    this.intents = new SqliteIntents(db);
    this.indexStamps = new SqliteIndexStamps(db);
    this.tombstones = new SqliteTombstones(db, locations, db.identity);
    this.temporary = new SqliteMetastore(db, locations);
  }

  document(key: string): string | undefined {
    return this.db.get<{ json: string }>('SELECT json FROM documents WHERE key = ?', key)?.json;
  }

  putDocument(key: string, json: string | undefined): void {
    this.db.transaction(() =>
      json === undefined
        ? this.db.run('DELETE FROM documents WHERE key = ?', key)
        : this.db.run('INSERT OR REPLACE INTO documents VALUES (?, ?)', key, json),
    );
  }

  atomically(work: () => void): void {
    this.db.transaction(work);
  }
}
