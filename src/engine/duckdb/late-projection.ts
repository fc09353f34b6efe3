// DuckDB computes a query's columns for every row, and only then picks the top ones. Hive's decimal division alone
// costs ten times as much as the picking.
import { isPrimitive, isText } from '../../core/data/types.js';
import { mayFail } from '../../functions/may-fail.js';
import { someExpr, substitute } from '../../spi/expr.js';
import { freeColumns, subqueriesOf } from '../../spi/plan-traversal.js';
import { keep, type Assignment, type Plan } from '../../spi/plan.js';
import { onlyRenames, withoutRenaming } from './lower-plan.js';

/** The sort holds its inputs in place of its value, so those must not be long. */
const hasShortInputs = ({ expr }: Assignment) =>
  expr.kind === 'column' ||
  freeColumns(expr).every(({ type }) => isPrimitive(type) && !isText(type) && type.kind !== 'binary');

/** DuckDB may answer IN by a join, which would lose the order. */
const hasList = ({ expr }: Assignment) => someExpr(expr, (part) => part.kind === 'call' && part.name === 'in');

/** For a plan that ends in ORDER BY and LIMIT, one that computes after them the columns that are no sort keys. */
export function withLateProjection(plan: Plan): Plan {
  if (plan.kind !== 'limit') return plan;
  const sort = plan.input;
  // It drops the sort keys that were not selected.
  if (onlyRenames(sort) && sort.input.kind === 'sort')
    return withoutRenaming({ ...sort, input: withLateProjection({ ...plan, input: sort.input }) });
  if (sort.kind !== 'sort' || sort.input.kind !== 'project') return plan;
  const project = sort.input;
  const { input, assignments } = project;
  const sortedBy = new Set(sort.keys.flatMap(({ expr }) => freeColumns(expr)).map(({ id }) => id));
  const isLate = (each: Assignment) =>
    each.expr.kind === 'column' ||
    (!sortedBy.has(each.column.id) &&
      hasShortInputs(each) &&
      !hasList(each) &&
      !mayFail({ ...project, assignments: [each] }));
  // A window is lowered together with the projection above it.
  if (input.kind === 'window' || subqueriesOf(sort).length + subqueriesOf(project).length > 0) return plan;
  const late = new Map(assignments.filter(isLate).map(({ column, expr }) => [column.id, expr]));
  const early = assignments.filter(({ column }) => !late.has(column.id));
  const carried = new Map([...late.values()].flatMap(freeColumns).map((column) => [column.id, keep(column)]));
  const rows: Plan = early.length > 0 ? { ...project, assignments: [...early, ...carried.values()] } : input;
  const keys = sort.keys.map((key) => ({
    ...key,
    expr: substitute(key.expr, (part) => (part.kind === 'column' ? late.get(part.id) : undefined)),
  }));
  return {
    kind: 'project',
    input: { ...plan, input: { kind: 'sort', input: rows, keys } },
    assignments: assignments.map(({ column }) => ({ column, expr: late.get(column.id) ?? column })),
  };
}
