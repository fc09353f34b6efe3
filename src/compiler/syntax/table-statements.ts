import type { Column } from '../../spi/catalog.js';
import type { QualifiedName } from './query.js';

export interface CreateTable {
  readonly kind: 'create-table';
  readonly table: QualifiedName;
  readonly ifNotExists: boolean;
  readonly external: boolean;
  readonly columns: readonly Column[];
  readonly comment?: string | undefined;
  readonly partitionColumns: readonly Column[];
  readonly storedBy?: string | undefined;
  readonly storedAs?: string | undefined;
  readonly location?: string | undefined;
  readonly properties: ReadonlyMap<string, string>;
}

export type TableStatement =
  | CreateTable
  | {
      readonly kind: 'create-database';
      readonly name: string;
      readonly ifNotExists: boolean;
      readonly comment?: string | undefined;
      readonly location?: string | undefined;
      readonly properties: ReadonlyMap<string, string>;
    }
  | { readonly kind: 'drop-database'; readonly name: string; readonly ifExists: boolean; readonly cascade: boolean }
  | { readonly kind: 'use'; readonly name: string }
  | { readonly kind: 'drop-table'; readonly table: QualifiedName; readonly ifExists: boolean };
