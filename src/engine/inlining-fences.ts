// An engine moves a filter below a projection by writing the columns' expressions into it. Over a chain of projections
// that each use a column twice, the filter doubles at each step, and planning cannot be interrupted. Engines also derive
// filters of their own, so it is the column that gets a fence: a wrapper that the engine moves no filter across.
import type { Sql } from '../functions/sql.js';
import type { ColumnRef } from '../spi/expr.js';
import { columnName, named } from './relations.js';

const COLUMN_NAME = /\bc\d+\b/g;

/** Works on the SQL, since a function's lowering may repeat an argument. Columns must come here before their uses. */
export class InliningFences {
  /** By a computed column's name, the length of its SQL with every column in it written out, down to the fences. */
  private readonly lengths = new Map<string, number>();

  constructor(
    /** How many characters a column may take in from those below it. */
    private readonly limit: number,
    private readonly fence: (value: Sql) => Sql,
  ) {}

  /** The item of a select list that gives a column its value. A column of a union has a value in each branch. */
  define(column: ColumnRef, value: Sql): Sql {
    const [name, used] = [columnName(column).text, value.text.match(COLUMN_NAME) ?? []];
    const taken = used.reduce((total, each) => total + (this.lengths.get(each) ?? 0), 0);
    const isCopy = used[0] === value.text;
    const isFenced = !isCopy && taken > this.limit;
    const length = isFenced ? 0 : taken + (isCopy ? 0 : value.text.length);
    if (length > (this.lengths.get(name) ?? 0)) this.lengths.set(name, length);
    return named(isFenced ? this.fence(value) : value, column);
  }
}
