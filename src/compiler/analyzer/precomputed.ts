import type { ColumnRef, Expr, NewColumn } from '../../spi/expr.js';
import { keep, outputOf, type Assignment, type Plan } from '../../spi/plan.js';
import { expressionKey } from './expression-key.js';

/** Turns expressions into columns of a projection, for the nodes that take only columns and constants. */
export class Precomputed {
  private readonly assignments = new Map<string, Assignment>();
  private readonly available: ReadonlySet<number>;

  constructor(
    private readonly input: Plan,
    private readonly newColumn: NewColumn,
  ) {
    this.available = new Set(outputOf(input).map((column) => column.id));
  }

  column(expr: Expr): ColumnRef {
    if (expr.kind === 'column' && this.available.has(expr.id)) return expr;
    const key = expressionKey(expr);
    const assignment = this.assignments.get(key) ?? { column: this.newColumn('expr', expr.type), expr };
    this.assignments.set(key, assignment);
    return assignment.column;
  }

  readonly argument = (expr: Expr): Expr => (expr.kind === 'literal' ? expr : this.column(expr));

  /** The input, with the columns added. */
  plan(): Plan {
    if (this.assignments.size === 0) return this.input;
    return {
      kind: 'project',
      input: this.input,
      assignments: [...outputOf(this.input).map(keep), ...this.assignments.values()],
    };
  }
}
