// What one server keeps for itself, apart from the metastore. No change spans the two.
import type { RelationRef } from './catalog.js';
import type { Metastore } from './metastore.js';

/** A file whose rows an index has taken in. */
export interface IndexedFile {
  readonly location: string;
  /** Stands for the file's contents and the way that they were read. */
  readonly stamp: string;
  /** The partition of the index that has the entries. Empty if the table has none. */
  readonly partition: string;
  /** Stands for the index file that has the entries. Empty if no file was needed. */
  readonly build: string;
}

export interface IndexStamps {
  /** Partitions that share a directory each have a record of its files. */
  at(index: RelationRef, location: string): IndexedFile[];
  in(index: RelationRef, partition: string): IndexedFile[];
  /** Replaces the records of a partition. */
  put(index: RelationRef, partition: string, files: readonly Omit<IndexedFile, 'partition'>[]): void;
  forget(index: RelationRef): void;
}

/** Intents as JSON, by id. */
export interface IntentStore {
  /** In the order of their last writing. */
  all(): Map<string, string>;
  /** Undefined removes an intent. Unless it `flushes`, a power cut can lose this, but not once a later write has. */
  write(changes: ReadonlyMap<string, string | undefined>, flushes: boolean): void;
}

/** Says that a directory has the files of something that was dropped or moved away. */
export interface Tombstone {
  readonly location: string;
  /** Whether their rows were meant to be deleted, as those of a table that owns its files are. */
  readonly isDeleted: boolean;
  /** Some of the files, by which they are told from later ones. A time is left out once a copy may have changed it. */
  readonly files: readonly {
    readonly name: string;
    readonly bytes: number;
    readonly modifiedMillis?: number | undefined;
  }[];
}

export interface Tombstones {
  at(location: string): Tombstone | undefined;
  below(location: string): Tombstone[];
  /** Durable. */
  put(tombstones: readonly Tombstone[]): void;
  remove(location: string): void;
}

export interface ServerState {
  readonly intents: IntentStore;
  readonly indexStamps: IndexStamps;
  readonly tombstones: Tombstones;
  /** The hidden databases of sessions, with their temporary tables. */
  readonly temporary: Metastore;
  /** A JSON document by key, such as where the data directory was before. */
  document(key: string): string | undefined;
  /** Durable. Undefined removes the document. */
  putDocument(key: string, json: string | undefined): void;
  /** Makes all of the changes of `work` to this state, or none. */
  atomically(work: () => void): void;
}

/** Its presence marks a data directory. */
export const METASTORE_FILE = 'metastore.sqlite';

/** The key of the `Placement` among the documents. */
export const PLACEMENT = 'placement';

/** Where a data directory was at its last start, and what is left of its earlier places. */
export interface Placement {
  /** Its path as it was given, and with its symbolic links resolved. */
  readonly roots: readonly string[];
  /** The data directories that it is a copy of, each with what it had outside itself then. They may have moved since. */
  readonly originals: readonly {
    readonly root: string;
    readonly shared: readonly { readonly location: string; readonly table: string; readonly takesFiles: boolean }[];
  }[];
  /** The tables whose files or properties may still name earlier roots: those roots, by the table's id. */
  readonly unsettled: Readonly<Record<string, readonly string[]>>;
}
