import { someExpr, type Expr } from '../spi/expr.js';
import { expressionsOf, isOneRow } from '../spi/plan-traversal.js';
import type { Plan } from '../spi/plan.js';

/** The common functions that have an answer, if only NULL, for any arguments. Any other is taken to be able to fail. */
const TOTAL = new Set(
  `and or not = <> < <= > >= <=> between in isnull isnotnull when if coalesce nullif greatest least
  + - * / % negative round floor ceil
  substr concat concat_ws upper lower trim ltrim rtrim length like
  date_add date_sub datediff to_date year quarter month day hour minute second
  count sum avg min max stddev_pop stddev_samp var_pop var_samp collect_list collect_set grouping
  row_number rank dense_rank lag lead first_value last_value explode posexplode`.split(/\s+/),
);

const isPartial = (expr: Expr) =>
  (expr.kind === 'call' && !TOTAL.has(expr.name)) ||
  (expr.kind === 'subquery' && expr.form === 'scalar' && !isOneRow(expr.plan));

/** Whether some row could make a node's own work end in an error. */
export const mayFail = (node: Plan): boolean =>
  (node.kind === 'generate' && !TOTAL.has(node.name)) ||
  ('calls' in node && node.calls.some(({ name }) => !TOTAL.has(name))) ||
  expressionsOf(node).some((expr) => someExpr(expr, isPartial));
