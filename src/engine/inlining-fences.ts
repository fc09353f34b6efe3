// An engine moves a filter below a projection by writing the columns' expressions into it. Over a chain of projections
// that each use a column twice, the filter doubles at each step, and planning cannot be interrupted. Engines also derive
// filters of their own, so it is the column that gets a fence: a wrapper that the engine moves no filter across.
import { sumOf } from '../core/lists.js';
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

  /** The characters that an expression would take in from the columns below it. */
  growthOf({ text }: Sql): number {
    return this.lengths.size > 0 ? sumOf(text.match(COLUMN_NAME) ?? [], (name) => this.lengths.get(name) ?? 0) : 0;
  }

  /** The item of a select list that gives a column its value. A column of a union has a value in each branch. */
  define(column: ColumnRef, value: Sql): Sql {
    const [name, taken] = [columnName(column).text, this.growthOf(value)];
    const isCopy = /^c\d+$/.test(value.text);
    const isFenced = !isCopy && taken > this.limit;
    const length = isFenced ? 0 : taken + (isCopy ? 0 : value.text.length);
    if (length > (this.lengths.get(name) ?? 0)) this.lengths.set(name, length);
    return named(isFenced ? this.fence(value) : value, column);
  }
}
