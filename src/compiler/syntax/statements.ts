import type { CallStatement } from './call-statement.js';
import type { IcebergStatement } from './iceberg-statements.js';
import type { IndexStatement } from './index-statements.js';
import type { InspectionStatement } from './inspection-statements.js';
import type { Expression, Macro, Node, QualifiedName, Query, Relation } from './query.js';
import type { FormatClauses, TableStatement } from './table-statements.js';

/** `PARTITION (a = 1, b)`: a column with no value is dynamic. */
export type PartitionSpec = readonly { readonly column: string; readonly value?: Expression | undefined }[];

export interface InsertClause extends Node {
  readonly overwrite: boolean;
  readonly ifNotExists: boolean;
  readonly table: QualifiedName;
  readonly partition: PartitionSpec;
  readonly columns?: readonly string[] | undefined;
  readonly query: Query;
}

export interface DirectoryClause extends Node {
  readonly directory: string;
  readonly format: FormatClauses;
  readonly query: Query;
}

export type Statement =
  | Query
  /** Several clauses make a multi-insert. `from` is the clause before them, which each one's query has too. */
  | {
      readonly kind: 'insert';
      readonly from?: Relation | undefined;
      readonly clauses: readonly (InsertClause | DirectoryClause)[];
    }
  | { readonly kind: 'explain'; readonly analyze: boolean; readonly statement: Statement }
  | TableStatement
  | InspectionStatement
  | IcebergStatement
  | IndexStatement
  | CallStatement
  /** With no key it lists settings; with no value it shows one. */
  | {
      readonly kind: 'set';
      readonly key?: string | undefined;
      readonly value?: string | undefined;
      readonly all?: boolean;
    }
  | { readonly kind: 'create-macro'; readonly name: string; readonly macro: Macro }
  | { readonly kind: 'drop-macro'; readonly name: string; readonly ifExists: boolean }
  /** Of a Java function, of which Skep has none. */
  | { readonly kind: 'drop-function'; readonly name: string; readonly ifExists: boolean }
  | { readonly kind: 'reload-functions' }
  /** `pieces` is the query's text around each `?`. */
  | { readonly kind: 'prepare'; readonly name: string; readonly pieces: readonly string[] }
  | {
      readonly kind: 'execute';
      readonly name: string;
      readonly values: readonly { readonly expr: Expression; readonly text: string }[];
    }
  /** ADD, DELETE or LIST of JAR, FILE or ARCHIVE. */
  | {
      readonly kind: 'resource';
      readonly verb: 'add' | 'delete' | 'list';
      readonly type: string;
      readonly paths: readonly string[];
    }
  | { readonly kind: 'reset'; readonly keys: readonly string[]; readonly toDefault: boolean };

export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;
