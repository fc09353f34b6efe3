import type { Database } from 'better-sqlite3';
import { StartupError } from '../core/errors.js';

/** Step `n` takes the schema from version `n` to `n + 1`. A released step never changes. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE databases (
     name TEXT PRIMARY KEY,
     comment TEXT,
     location TEXT NOT NULL,
     owner TEXT NOT NULL,
     properties TEXT NOT NULL -- JSON object
   ) STRICT;
   CREATE TABLE tables (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     database TEXT NOT NULL REFERENCES databases (name),
     name TEXT NOT NULL,
     kind TEXT NOT NULL,
     handler TEXT NOT NULL,
     columns TEXT NOT NULL, -- JSON array of {name, type, comment}, with types as Hive prints them
     location TEXT NOT NULL,
     owner TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     properties TEXT NOT NULL, -- JSON object
     UNIQUE (database, name)
   ) STRICT;
   CREATE INDEX tables_by_location ON tables (location);`,
];

/** Brings the schema up to date in one transaction. Its version is SQLite's `user_version`. */
export function migrate(db: Database, steps: readonly string[] = MIGRATIONS): void {
  const version = Number(db.pragma('user_version', { simple: true }));
  if (version > steps.length) {
    throw new StartupError(
      `The metastore ${db.name} has schema version ${version} and this Skep knows ${steps.length}, so upgrade Skep.`,
    );
  }
  if (version === steps.length) return;
  db.transaction(() => {
    for (const step of steps.slice(version)) db.exec(step);
    db.pragma(`user_version = ${steps.length}`);
  })();
}
