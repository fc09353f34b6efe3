// The contract of a catalog: it keeps the pointer from a table's name to its newest metadata.
import { HiveError } from '../../../core/errors.js';
import type { Properties } from '../../../spi/catalog.js';
import type { TableMetadata } from '../format/metadata.js';

export interface Version {
  /** Of the metadata file. */
  readonly location: string;
  readonly metadata: TableMetadata;
  /** A REST catalog's configuration, with the keys that it gives for this table. */
  readonly config?: Properties;
}

/** One table's pointer, wherever it lives. */
export interface Pointer {
  /** Undefined when there is no such table. */
  load(): Promise<Version | undefined>;
  /** Undefined when the name is taken. Without `hasLocation` the catalog may choose another than the metadata's. */
  create(metadata: TableMetadata, hasLocation: boolean): Promise<Version | undefined>;
  /** Undefined, with nothing changed, when the table is no longer at `base`. */
  swap(base: Version, next: TableMetadata): Promise<Version | undefined>;
  /** Ends the table of this UUID, and has its files deleted: by `deleteFiles`, unless the catalog sees to that itself. */
  drop(uuid: string, deleteFiles: () => Promise<void>): Promise<void>;
  /** A new table's properties, in a catalog that has defaults and overrides for those of the statement. */
  newTableProperties?(given: Properties): Promise<Properties>;
  /** The names of the tables beside this one, in a catalog whose names have a case. */
  neighbours?(): Promise<string[]>;
}

/** A change may have landed, or may yet. */
export class UnknownOutcome extends HiveError {}

/** After any other error, as after a fault of the disk, the pointer may have moved, and then new files are live. */
export const changedNothing = (error: unknown): boolean =>
  error instanceof HiveError && !(error instanceof UnknownOutcome);
