// Compiling cannot pause, and on the main thread it holds up every client. So it is metered there, and gives up early on a
// statement that would take too long.

/** In operations, such as a call or a cast. Each stands for the work of all later phases too. */
const WORK = {
  character: 0.002,
  'character in one step': 0.02,
  token: 0.02,
  literal: 0.02,
  operation: 1,
  column: 0.4,
  'table reference': 2,
} as const;

export class Workload {
  private total = 0;

  constructor(private limit = Infinity) {}

  /** Callers ask this, since what `add` throws may be taken for a fault of one table, and kept for later. */
  get isExceeded(): boolean {
    return this.total > this.limit;
  }

  add(what: keyof typeof WORK, count = 1): void {
    this.total += WORK[what] * count;
    if (this.isExceeded) throw new Error('The statement is too large for this thread');
  }

  /** From here on the statement stays where it is. */
  lift(): void {
    this.limit = Infinity;
  }
}
