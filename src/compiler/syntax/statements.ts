import type { Column } from '../../spi/catalog.js';
import type { Expression, Node, QualifiedName, Query } from './query.js';

/** `PARTITION (a = 1, b)`: a column with no value is dynamic. */
export type PartitionSpec = readonly { readonly column: string; readonly value?: Expression | undefined }[];

export interface InsertClause extends Node {
  readonly overwrite: boolean;
  readonly table: QualifiedName;
  readonly partition: PartitionSpec;
  readonly columns?: readonly string[] | undefined;
  readonly query: Query;
}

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

export type Statement =
  | Query
  /** Several clauses make a multi-insert. */
  | { readonly kind: 'insert'; readonly clauses: readonly InsertClause[] }
  | { readonly kind: 'explain'; readonly analyze: boolean; readonly statement: Statement }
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
  | { readonly kind: 'show-databases'; readonly pattern?: string | undefined }
  | { readonly kind: 'describe-database'; readonly name: string; readonly extended: boolean }
  | CreateTable
  | { readonly kind: 'drop-table'; readonly table: QualifiedName; readonly ifExists: boolean }
  | { readonly kind: 'show-tables'; readonly database?: string | undefined; readonly pattern?: string | undefined }
  | { readonly kind: 'describe-table'; readonly table: QualifiedName; readonly formatted: boolean }
  /** With no key it lists settings; with no value it shows one. */
  | {
      readonly kind: 'set';
      readonly key?: string | undefined;
      readonly value?: string | undefined;
      readonly all?: boolean;
    }
  | { readonly kind: 'reset'; readonly keys: readonly string[]; readonly toDefault: boolean };

export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;
