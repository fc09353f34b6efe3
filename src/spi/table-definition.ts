// The part of a storage handler's contract that defines and changes tables.
import type { Settings } from '../core/settings.js';
import type { Column, Table } from './catalog.js';

/** CREATE TABLE, resolved. */
export interface TableDefinition {
  readonly table: Table;
  /** The columns of PARTITIONED BY. They are not among the table's. */
  readonly partitionColumns: readonly Column[];
  /** The format of STORED AS, in lower case. */
  readonly fileFormat?: string | undefined;
  readonly settings: Settings;
}

export interface TableDdl {
  /** Prepares the table's files, then adds it to the catalog. False when its name is taken. */
  create(definition: TableDefinition): Promise<boolean>;
  /** Removes the table from the catalog, then the files that it owns. */
  drop(table: Table): Promise<void>;
}

/** What DESCRIBE shows beyond the catalog's entry. */
export interface TableDescription {
  readonly partitionTransforms: readonly { readonly column: string; readonly transform: string }[];
  readonly serde: string;
  readonly inputFormat: string;
  readonly outputFormat: string;
  readonly properties: ReadonlyMap<string, string>;
}
