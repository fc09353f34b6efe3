import type { Field } from '../../core/data/types.js';
import type { Settings } from '../../core/settings/settings.js';
import type { FunctionCatalog } from '../../functions/catalog.js';
import type { QueryEnvironment } from '../../functions/definition.js';
import type { ColumnRef, Expr, NewColumn } from '../../spi/expr.js';
import type { Plan } from '../../spi/plan.js';
import { checkCount, type StatementSize } from '../limits.js';
import type { Expression, Relation } from '../syntax/query.js';
import type { Workload } from '../workload.js';
import type { FindCommonTable } from './common-tables.js';
import type { Place } from './expressions.js';
import type { NamedQueries } from './named-queries.js';
import type { AnalyzedRelation } from './relations.js';
import type { LoadedTables } from './tables.js';

/** Gives the columns of one statement their ids. */
export function columnFactory(lastId = 0, workload?: Workload): NewColumn {
  return (name, type) => {
    checkCount('columns', ++lastId);
    workload?.add('column');
    return { kind: 'column', id: lastId, name, type };
  };
}

/** What a query can see from where it stands in its statement. */
export interface Analysis {
  readonly environment: QueryEnvironment;
  readonly tables: LoadedTables;
  readonly newColumn: NewColumn;
  readonly size: StatementSize;
  readonly workload: Workload;
  /** The values of the arguments that must be constants and are not literals. */
  readonly constants?: ReadonlyMap<Expression, Expr>;
  readonly functions: FunctionCatalog;
  readonly findCommonTable?: FindCommonTable | undefined;
  readonly namedQueries: NamedQueries;
  /** The FROM of a multi-insert, which all its clauses share. */
  readonly sharedFrom?: { readonly relation: Relation; readonly analyzed: AnalyzedRelation } | undefined;
  readonly isInView?: boolean;
  /** The enclosing query, for correlated subqueries. */
  readonly outer?: Place | undefined;
}

export interface OutputColumn {
  readonly column: ColumnRef;
  readonly name: string;
  /** Set when the select list kept it, as `*` and `t.c` do; clients then see `t.c`. */
  readonly table?: string | undefined;
  /** What clients see and a new table or view calls it, where that is not the name. */
  readonly label?: string | undefined;
}

/** The plan gives exactly these columns, in this order. */
export interface AnalyzedQuery {
  readonly plan: Plan;
  readonly columns: readonly OutputColumn[];
}

/** The columns as clients see them. */
export function resultColumns({ columns }: AnalyzedQuery, settings: Settings): Field[] {
  const qualifies = settings.flag('hive.resultset.use.unique.column.names');
  return columns.map(({ column, name, table, label }) => ({
    name: label ?? (qualifies && table !== undefined ? `${table}.${name}` : name),
    type: column.type,
  }));
}
