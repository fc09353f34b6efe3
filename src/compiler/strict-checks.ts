// The queries that Hive refuses in strict mode, because they are likely to be mistakes that run for long.
import { isText } from '../core/data/types.js';
import { invalid, type Position } from '../core/errors.js';
import { mapTests } from '../core/filters/predicate.js';
import { fullName } from '../core/names.js';
import type { Settings } from '../core/settings/settings.js';
import { conjunctsOf, type ColumnRef, type Expr } from '../spi/expr.js';
import { freeColumns, nodesOf, withSourcesInline } from '../spi/plan-traversal.js';
import { outputOf, type Plan, type PlanOf, type Scan } from '../spi/plan.js';
import { pushDownFilters } from './optimizer/rules/push-down-filters.js';
import { pushFilterIntoScan } from './optimizer/rules/push-filter-into-scan.js';
import type { Query } from './syntax/query.js';

type Check = 'cartesian.product' | 'no.partition.filter' | 'orderby.no.limit' | 'offset.no.orderby' | 'type.safety';

function isOn(check: Check, settings: Settings): boolean {
  const mode = settings.text('hive.mapred.mode').toLowerCase();
  return mode === '' ? settings.flag(`hive.strict.checks.${check}`) : mode === 'strict';
}

const refusal = (check: Check, what: string, at?: Position) =>
  invalid(
    `${what} are disabled for safety reasons. To allow them, set hive.strict.checks.${check} to false and hive.mapred.mode to anything but 'strict'.`,
    at,
  );

function isProduct({ left, right, on }: PlanOf<'join'>): boolean {
  const within = (expr: Expr | undefined, side: readonly ColumnRef[]) => {
    const used = expr ? freeColumns(expr) : [];
    return used.length > 0 && used.every(({ id }) => side.some((column) => column.id === id));
  };
  const [lefts, rights] = [outputOf(left), outputOf(right)];
  return !conjunctsOf(on).some((condition) => {
    const [a, b] = condition.kind === 'call' && ['=', '<=>'].includes(condition.name) ? condition.args : [];
    return (within(a, lefts) && within(b, rights)) || (within(a, rights) && within(b, lefts));
  });
}

function readsEveryPartition({ table: { table }, predicate, conditions = [] }: Scan): boolean {
  const filtered = new Set(conditions.flatMap(freeColumns).map(({ name }) => name));
  mapTests(predicate, (test) => (filtered.add(test.column), test));
  return table.partitionColumns.length > 0 && !table.partitionColumns.some(({ name }) => filtered.has(name));
}

/** `query` is a statement's outermost, and `plan` what it was analyzed to. */
export function checkStrictly(query: Query, plan: Plan, settings: Settings): void {
  const { ordersAll, limit, at } = query;
  if (ordersAll && !limit && isOn('orderby.no.limit', settings))
    throw refusal('orderby.no.limit', 'Order by-s without limit', at);
  if (!ordersAll && limit?.offset && isOn('offset.no.orderby', settings))
    throw refusal('offset.no.orderby', 'Offsets without ORDER BY', at);
  const [products, partitions] = [isOn('cartesian.product', settings), isOn('no.partition.filter', settings)];
  if (!products && !partitions) return;
  const rules = [pushDownFilters, pushFilterIntoScan];
  for (const node of nodesOf(rules.reduce((each, rule) => rule.rewrite(each) ?? each, withSourcesInline(plan)))) {
    if (products && node.kind === 'join' && isProduct(node)) throw refusal('cartesian.product', 'Cartesian products');
    if (partitions && node.kind === 'scan' && readsEveryPartition(node)) {
      const what = `Queries of a partitioned table without a partition filter, here of ${fullName(node.table.table)},`;
      throw refusal('no.partition.filter', what);
    }
  }
}

const COMPARISONS = ['=', '<>', '<', '<=', '>', '>=', '<=>'];

/** Both sides would become doubles. A literal is read in the other side's type instead. */
export function checkComparison(name: string, operands: readonly Expr[], at: Position, settings: Settings): void {
  if (!COMPARISONS.includes(name) || operands.some(({ kind }) => kind === 'literal')) return;
  const has = (kind: string) => operands.some(({ type }) => (isText(type) ? 'text' : type.kind) === kind);
  const losesDigits = (has('bigint') && (has('text') || has('double'))) || (has('decimal') && has('text'));
  if (losesDigits && isOn('type.safety', settings))
    throw refusal('type.safety', 'Unsafe compares between different types', at);
}
