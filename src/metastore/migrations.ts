// The schemas of the two SQLite files. Step `n` takes a schema from version `n` to `n + 1`, and a released one never changes.
import type { Connection } from './connection.js';
import { convertSchema1 } from './schema-1.js';

export interface MigrationContext {
  readonly metastore: Connection;
  readonly state: Connection;
  /** The paths of the data directory. */
  readonly roots: readonly string[];
  readonly warehouse: string;
}

export type Migration = (context: MigrationContext) => void;

const SCHEMA_1 = `CREATE TABLE databases (
     name TEXT PRIMARY KEY,
     definition TEXT NOT NULL -- JSON, see rows.ts
   ) STRICT;
   CREATE TABLE tables (
     id TEXT PRIMARY KEY,
     database TEXT NOT NULL REFERENCES databases (name),
     name TEXT NOT NULL,
     location TEXT NOT NULL,
     definition TEXT NOT NULL,
     UNIQUE (database, name)
   ) STRICT;
   CREATE INDEX tables_by_location ON tables (location);
   CREATE TABLE partitions (
     table_id TEXT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
     name TEXT NOT NULL,
     location TEXT NOT NULL,
     layout TEXT NOT NULL, -- JSON: columns, storage and buckets, which most partitions have in common
     definition TEXT NOT NULL,
     PRIMARY KEY (table_id, name)
   ) STRICT;
   CREATE INDEX partitions_by_location ON partitions (location);
   CREATE INDEX tables_by_base ON tables (definition ->> '$.index.baseId');
   CREATE TABLE indexed_files (
     table_id TEXT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
     partition TEXT NOT NULL,
     location TEXT NOT NULL,
     stamp TEXT NOT NULL,
     build TEXT NOT NULL,
     PRIMARY KEY (table_id, partition, location)
   ) STRICT;
   CREATE INDEX indexed_files_by_location ON indexed_files (table_id, location);
   CREATE TABLE journal (
     id TEXT PRIMARY KEY,
     note TEXT NOT NULL
   ) STRICT;`;

/** Both files have these: the server's state keeps temporary tables in them. */
const RELATIONS = `CREATE TABLE relations (
     key INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     database TEXT NOT NULL REFERENCES databases (name),
     name TEXT NOT NULL,
     version INTEGER NOT NULL,
     generation INTEGER NOT NULL, -- of its partitions, see partition-store.ts
     totals TEXT NOT NULL,
     definition TEXT NOT NULL, -- JSON, see rows.ts
     UNIQUE (database, name)
   ) STRICT;
   CREATE INDEX relations_by_base ON relations (definition ->> '$.index.baseId');
   CREATE INDEX relations_with_foreign_keys ON relations (id) WHERE instr(definition, '"foreign-key"');
   CREATE TABLE directories (
     location TEXT NOT NULL,
     relation TEXT NOT NULL REFERENCES relations (id) ON DELETE CASCADE,
     PRIMARY KEY (location, relation)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX directories_by_relation ON directories (relation);
   CREATE TABLE layouts (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     relation INTEGER NOT NULL,
     json TEXT NOT NULL,
     UNIQUE (relation, json)
   ) STRICT;
   CREATE TABLE partitions (
     id INTEGER PRIMARY KEY,
     relation INTEGER NOT NULL,
     name TEXT NOT NULL,
     since INTEGER NOT NULL,
     until INTEGER,
     location TEXT NOT NULL,
     target TEXT, -- where its symbolic links lead, if it has any
     layout INTEGER NOT NULL,
     details TEXT NOT NULL
   ) STRICT;
   CREATE INDEX partitions_by_name ON partitions (relation, name);
   CREATE INDEX partitions_by_location ON partitions (location);
   CREATE INDEX partitions_by_target ON partitions (target) WHERE target IS NOT NULL;
   CREATE INDEX partitions_by_start ON partitions (relation, since);
   CREATE INDEX partitions_by_end ON partitions (relation, until) WHERE until IS NOT NULL;
   CREATE TABLE partition_keys (
     partition INTEGER NOT NULL REFERENCES partitions (id) ON DELETE CASCADE,
     rotation INTEGER NOT NULL,
     relation INTEGER NOT NULL,
     key BLOB NOT NULL, -- see partition-keys.ts
     PRIMARY KEY (partition, rotation)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX partition_keys_in_order ON partition_keys (relation, rotation, key);
   CREATE TABLE unswept ( -- the relations that have rows in partitions which do not count
     id TEXT PRIMARY KEY,
     key INTEGER NOT NULL
   ) STRICT, WITHOUT ROWID;`;

export const METASTORE_MIGRATIONS: readonly Migration[] = [
  ({ metastore }) => metastore.exec(SCHEMA_1),
  (context) => {
    const { metastore } = context;
    metastore.exec(`DROP INDEX partitions_by_location; ALTER TABLE partitions RENAME TO old_partitions; ${RELATIONS}`);
    convertSchema1(context);
    metastore.exec('DROP TABLE old_partitions; DROP TABLE indexed_files; DROP TABLE journal; DROP TABLE tables');
  },
];

export const STATE_MIGRATIONS: readonly Migration[] = [
  ({ state }) =>
    state.exec(
      `CREATE TABLE databases (name TEXT PRIMARY KEY, definition TEXT NOT NULL) STRICT;
       ${RELATIONS}
       CREATE TABLE intents (id TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
       CREATE TABLE documents (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT, WITHOUT ROWID;
       CREATE TABLE tombstones (location TEXT PRIMARY KEY, epoch TEXT NOT NULL, json TEXT NOT NULL) STRICT, WITHOUT ROWID;
       CREATE TABLE indexed_files (
         table_id TEXT NOT NULL,
         partition TEXT NOT NULL,
         location TEXT NOT NULL,
         stamp TEXT NOT NULL,
         build TEXT NOT NULL,
         PRIMARY KEY (table_id, partition, location)
       ) STRICT;
       CREATE INDEX indexed_files_by_location ON indexed_files (table_id, location);`,
    ),
];
