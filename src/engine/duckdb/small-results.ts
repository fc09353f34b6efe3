// A stream takes the engine three calls and a buffer. A result that is sure to be small is fetched whole, in one.
import { sumOf } from '../../core/lists.js';
import type { Plan } from '../../spi/plan.js';

/** One of DuckDB's chunks, which a stream would hold in memory too. */
const MAX_ROWS = 2048;

/** By the plan's form alone: statistics can be stale, and a small file can hold any number of rows. */
function mostRows(plan: Plan): number {
  switch (plan.kind) {
    case 'values':
      return plan.rows.length;
    case 'limit':
      return Math.min(plan.count, mostRows(plan.input));
    case 'aggregate':
      if (plan.grouping) return Infinity;
      return plan.keys.length === 0 ? 1 : mostRows(plan.input);
    case 'filter':
    case 'project':
    case 'sort':
    case 'window':
      return mostRows(plan.input);
    case 'set-operation':
      return sumOf(plan.inputs, mostRows);
    case 'join':
      return (mostRows(plan.left) + 1) * (mostRows(plan.right) + 1);
    case 'scan':
    case 'materialize':
    case 'generate':
      return Infinity;
  }
}

export const hasSmallResult = (plan: Plan): boolean => mostRows(plan) <= MAX_ROWS;
