// A common table or a view is in a plan once for each use. This finds the parts that are worth computing only once.
import { isPrimitive } from '../core/data/types.js';
import { groupBy } from '../core/lists.js';
import { childrenOf, type ColumnRef, type Expr } from './expr.js';
import { expressionsOf, inputsOf, nodesOf, outerColumns, subqueriesOf } from './plan-traversal.js';
import type { Plan, Scan } from './plan.js';

function numberOf<T>(numbers: Map<T, number>, key: T): number {
  const number = numbers.get(key) ?? numbers.size;
  numbers.set(key, number);
  return number;
}

/** Equal for plans that differ only in the ids and names of their columns. */
function fingerprint(plan: Plan, tables: Map<Scan['table'], number>): string {
  const ids = new Map<number, number>();
  return JSON.stringify(plan, (_, value: unknown) => {
    // JSON has no bigint, NaN or negative zero.
    if (typeof value === 'bigint' || typeof value === 'number')
      return { number: Object.is(value, -0) ? '-0' : String(value) };
    if (typeof value !== 'object' || value === null || !('kind' in value)) return value;
    if (value.kind === 'column') {
      const { id, type } = value as ColumnRef;
      return `${numberOf(ids, id)} ${JSON.stringify(type)}`;
    }
    if (value.kind !== 'scan') return value;
    const scan = value as Scan;
    const names = scan.columns.map(({ column }) => column.name);
    return { ...scan, names, table: numberOf(tables, scan.table), planned: undefined };
  });
}

const constantsIn = (expr: Expr): string =>
  expr.kind === 'literal' ? String(expr.value) : childrenOf(expr).map(constantsIn).join();

/** Numbers each node by its outline, in one pass. Only nodes with the same number can have the same fingerprint. */
function outlines(nodes: readonly Plan[], tables: Map<Scan['table'], number>): Map<Plan, number> {
  const [numbers, known] = [new Map<Plan, number>(), new Map<string, number>()];
  for (const node of nodes.toReversed()) {
    const own = node.kind === 'scan' ? numberOf(tables, node.table) : expressionsOf(node).map(constantsIn).join();
    const inputs = inputsOf(node).map((input) => numbers.get(input));
    numbers.set(node, numberOf(known, `${node.kind} ${inputs.join()} ${own}`));
  }
  return numbers;
}

const groupsRows = (plan: Plan) => plan.kind === 'aggregate' || (plan.kind === 'set-operation' && !plan.all);

/** Whether keeping its rows costs little beside making them. */
function isWorthKeeping(plan: Plan): boolean {
  if (groupsRows(plan)) return true;
  const isOverGroups = (node: Plan): boolean => groupsRows(node) || ('input' in node && isOverGroups(node.input));
  if (plan.kind !== 'window') return false;
  // An array for each row may be far larger than what the plan makes of it.
  return plan.calls.every(({ column }) => isPrimitive(column.type)) && isOverGroups(plan.input);
}

/**
 * The sets of aggregations that give the same rows. Only the first of a set is searched for further ones, whose sets
 * come before it.
 */
export function repeatedWork(root: Plan, isVolatile: (expr: Expr) => boolean): Plan[][] {
  const nodes = nodesOf(root);
  const candidates = nodes.filter(isWorthKeeping);
  if (candidates.length < 2) return [];
  const tables = new Map<Scan['table'], number>();
  const numbers = outlines(nodes, tables);
  const lookalikes = new Set(
    [...groupBy(candidates, (node) => numbers.get(node)).values()].filter(({ length }) => length > 1).flat(),
  );
  if (lookalikes.size === 0) return [];
  const isShareable = (plan: Plan) => {
    const parts = nodesOf(plan);
    return (
      parts.some(({ kind }) => kind === 'scan') &&
      // Two sources that read alike may yet have other rows.
      !parts.some((part) => part.kind === 'materialize' && !part.stored) &&
      !parts.flatMap(expressionsOf).some(isVolatile) &&
      outerColumns(plan).length === 0
    );
  };
  const alike = new Map<string, Plan[]>();
  const visit = (plan: Plan): void => {
    const key = lookalikes.has(plan) && isShareable(plan) ? fingerprint(plan, tables) : undefined;
    if (key !== undefined && alike.get(key)?.push(plan)) return;
    for (const below of [...inputsOf(plan), ...subqueriesOf(plan)]) visit(below);
    if (key !== undefined) alike.set(key, [plan]);
  };
  visit(root);
  return [...alike.values()].filter((plans) => plans.length > 1);
}
