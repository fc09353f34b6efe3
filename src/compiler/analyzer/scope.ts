import { ErrorCode, semanticError, type HiveError, type Position } from '../../core/errors.js';
import { groupBy } from '../../core/lists.js';
import type { ColumnRef } from '../../spi/expr.js';

export interface ScopeColumn {
  readonly column: ColumnRef;
  readonly name: string;
  readonly table?: string | undefined;
  /**
   * `virtual`: left out of `*`. `merged`: a USING column, which only a qualified name still reaches. `coalesced`: one
   * of a full join, which `table.*` has too.
   */
  readonly hidden?: 'virtual' | 'merged' | 'coalesced' | undefined;
  /** Its table has lost it since the view was made, so using it is an error. */
  readonly isGone?: boolean;
  /** A later column of its subquery had the same name. Hive gives the name to this one, except in a select list. */
  readonly isRepeated?: boolean;
}

function usable(column: ScopeColumn, at: Position): ScopeColumn {
  if (!column.isGone) return column;
  const problem = `Invalid table alias or column reference '${column.name}': a view uses it, and ${column.table} no longer has it`;
  throw semanticError(ErrorCode.invalidAliasOrColumn, problem, at);
}

export function ambiguous(name: string, among: readonly Pick<ScopeColumn, 'table'>[], at: Position): HiveError {
  const tables = [...new Set(among.map(({ table }) => table ?? 'a subquery'))].join(' and ');
  return semanticError(ErrorCode.ambiguousColumn, `Ambiguous column reference ${name} in ${tables}`, at);
}

// Indexing the names costs as much as this many searches.
const SEARCHES_BEFORE_INDEX = 16;

/** The columns that names can refer to. */
export class Scope {
  private searches = 0;
  private byName: ReadonlyMap<string, readonly ScopeColumn[]> | undefined;

  constructor(
    readonly columns: readonly ScopeColumn[],
    readonly outer?: Scope,
  ) {}

  /** The columns of this query that a name could mean. */
  candidates(table: string | undefined, name: string): ScopeColumn[] {
    const isUnqualified = ({ hidden }: ScopeColumn) => !hidden || hidden === 'virtual';
    if (++this.searches === SEARCHES_BEFORE_INDEX) this.byName = groupBy(this.columns, (each) => each.name);
    return (this.byName ? (this.byName.get(name) ?? []) : this.columns).filter(
      (each) => each.name === name && (table === undefined ? isUnqualified(each) : each.table === table),
    );
  }

  /** Looks in this query only. */
  findLocal(table: string | undefined, name: string, at: Position): ScopeColumn | undefined {
    const [found, other] = this.candidates(table, name);
    if (found && other) throw ambiguous(name, [found, other], at);
    return found && usable(found, at);
  }

  find(table: string | undefined, name: string, at: Position): ScopeColumn | undefined {
    return this.findLocal(table, name, at) ?? this.outer?.find(table, name, at);
  }

  hasTable(table: string): boolean {
    return this.columns.some((each) => each.table === table) || (this.outer?.hasTable(table) ?? false);
  }

  /** What `*` or `table.*` stands for. */
  star(table: string | undefined, at: Position): ScopeColumn[] {
    const columns = this.columns.filter((each) =>
      table === undefined ? !each.hidden : each.table === table && (!each.hidden || each.hidden === 'coalesced'),
    );
    if (columns.length > 0) return columns.map((each) => usable(each, at));
    const problem = table === undefined ? '* needs a FROM clause' : `Invalid table alias '${table}'`;
    throw semanticError(ErrorCode.invalidAlias, problem, at);
  }
}
