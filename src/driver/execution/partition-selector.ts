import { toPredicate } from '../../compiler/optimizer/to-predicate.js';
import { at } from '../../core/lists.js';
import { INT } from '../../core/data/types.js';
import { conjunction, literal, type ColumnRef } from '../../spi/expr.js';
import { freeColumns } from '../../spi/plan-traversal.js';
import { keep, type Plan, type Scan } from '../../spi/plan.js';
import type { ScanRequest } from '../../spi/scan.js';
import type { StatementContext } from '../command.js';

/** Has the engine try a scan's conditions on partition values, for those that the predicate model cannot express. */
export const partitionSelector =
  (scan: Scan, context: StatementContext): ScanRequest['selectPartitions'] =>
  async (fields, partitions) => {
    const positionOf = (column: ColumnRef) => fields.findIndex(({ name }) => name === column.name);
    const columns = scan.columns.map(({ column }) => column).filter((column) => positionOf(column) >= 0);
    const ids = new Set(columns.map(({ id }) => id));
    const conditions = (scan.conditions ?? []).filter(
      (condition) => freeColumns(condition).every(({ id }) => ids.has(id)) && !toPredicate(condition, ids).exact,
    );
    if (conditions.length === 0 || partitions.length === 0) return partitions.map(() => true);

    const number: ColumnRef = { kind: 'column', id: 0, name: 'number', type: INT };
    const rows = partitions.map((values, i) => [
      literal(i, INT),
      ...columns.map((column) => literal(at(values, positionOf(column)), column.type)),
    ]);
    const input: Plan = { kind: 'values', columns: [number, ...columns], rows };
    const passing: Plan = { kind: 'filter', input, condition: conjunction(conditions) };
    const kept = new Set(
      (await context.engine.values({ kind: 'project', input: passing, assignments: [keep(number)] }, context)).flat(),
    );
    return partitions.map((_, i) => kept.has(i));
  };
