// Hive shows struct fields in lower case, except when it fetches rows straight from an ORC or Parquet table.
import { hasSpellings, isPrimitive, type HiveType } from '../../core/data/types.js';
import { classify } from '../../formats/hive-formats.js';
import type { ColumnRef, NewColumn } from '../../spi/expr.js';
import { keep, outputOf, type Plan } from '../../spi/plan.js';

/** The declared type of the table's column that `column` is, when nothing but a fetch lies between them. */
function fetchedType(column: ColumnRef, plan: Plan): HiveType | undefined {
  if (plan.kind === 'filter' || plan.kind === 'limit') return fetchedType(column, plan.input);
  if (plan.kind === 'project') {
    const source = plan.assignments.find((each) => each.column.id === column.id)?.expr;
    return source?.kind === 'column' ? fetchedType(source, plan.input) : undefined;
  }
  if (plan.kind !== 'scan') return undefined;
  const { columns, table } = plan.table;
  const type = columns.find(({ name }) => name === column.name)?.type;
  if (!type || !hasSpellings(type) || !table.storage) return undefined;
  return ['orc', 'parquet'].includes(classify(table.storage).container) ? type : undefined;
}

export function withDeclaredSpellings(plan: Plan, newColumn: NewColumn): Plan {
  const assignments = outputOf(plan).map((expr) => {
    const type = isPrimitive(expr.type) ? undefined : fetchedType(expr, plan);
    return type ? { column: newColumn(expr.name, type), expr } : keep(expr);
  });
  return assignments.every(({ column, expr }) => column === expr)
    ? plan
    : { kind: 'project', input: plan, assignments };
}
