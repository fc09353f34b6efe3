// The order in which Hive's rows leave a plan. An engine that works in parallel loses it, so it is carried as sort keys.
import { INT } from '../../core/data/types.js';
import { literal, type ColumnRef, type Expr, type NewColumn } from '../../spi/expr.js';
import { keep, outputOf, rowNumber } from '../../spi/plan.js';
import type { ColumnOrder, JoinType, Materialize, Plan, PlanOf } from '../../spi/plan.js';
import { windowKey } from '../analyzer/expression-key.js';
import { Precomputed } from '../analyzer/precomputed.js';

export interface RowOrder extends ColumnOrder {
  /** The same rows in any order, with the keys among their columns. */
  readonly plan: Plan;
}

export interface OrderSearch {
  readonly newColumn: NewColumn;
  /** Whether the order of a GROUP BY, DISTINCT or UNION counts: Hive sorts by their keys. */
  readonly takesGroups: boolean;
}

const ascending = (expr: ColumnRef) => ({ expr, descending: false, nullsFirst: true });

const columnsAmong = (exprs: readonly Expr[]) => exprs.filter((expr) => expr.kind === 'column');

/** The keys that differ among rows with the same `constants`. */
export const keysWithin = ({ keys }: ColumnOrder, constants: readonly Expr[]): ColumnOrder['keys'] =>
  keys.filter(({ expr }) => !constants.some((each) => each.kind === 'column' && each.id === expr.id));

/** Undefined where nothing in the plan orders its rows. */
export function rowOrderOf(plan: Plan, search: OrderSearch): RowOrder | undefined {
  const over = (node: PlanOf<'filter' | 'window'>) => {
    const below = rowOrderOf(node.input, search);
    return below && { ...below, plan: { ...node, input: below.plan } };
  };
  const grouped = (columns: readonly ColumnRef[]) =>
    search.takesGroups && columns.length > 0 ? { plan, keys: columns.map(ascending), isTotal: true } : undefined;
  switch (plan.kind) {
    case 'scan':
    case 'values':
      return undefined;
    case 'materialize':
      return ofMaterialized(plan);
    case 'filter':
      return over(plan);
    case 'project':
      return throughProject(plan, search);
    case 'sort':
      return ofSort(plan, search);
    case 'limit':
      return throughLimit(plan, search);
    case 'window':
      return ofWindow(plan, search) ?? over(plan);
    case 'generate':
      return throughGenerate(plan, search);
    case 'join':
      return throughJoin(plan, search);
    case 'aggregate':
      return plan.grouping ? undefined : grouped(plan.keys);
    case 'set-operation':
      if (!plan.all) return grouped(plan.columns);
      return plan.operator === 'union' ? throughUnionAll(plan, search) : undefined;
  }
}

function ofMaterialized(plan: Materialize): RowOrder | undefined {
  const { order, columns } = plan;
  const missing = order?.keys.map(({ expr }) => expr).filter((key) => !columns.some(({ id }) => id === key.id)) ?? [];
  return order && { ...order, plan: { ...plan, columns: [...columns, ...new Set(missing)] } };
}

function throughProject(plan: PlanOf<'project'>, search: OrderSearch): RowOrder | undefined {
  const below = rowOrderOf(plan.input, search);
  if (!below) return undefined;
  const assignments = [...plan.assignments];
  const keys = below.keys.map((key) => {
    const copy = assignments.find(({ expr }) => expr.kind === 'column' && expr.id === key.expr.id);
    // Under an id of its own, since the input may be in the plan twice.
    const column = copy?.column ?? search.newColumn(key.expr.name, key.expr.type);
    if (!copy) assignments.push({ column, expr: key.expr });
    return { ...key, expr: column };
  });
  return { ...below, keys, plan: { ...plan, input: below.plan, assignments } };
}

/** Along a chain of sorts, each would otherwise have the keys of all those before it. */
const MAX_CARRIED_KEYS = 16;

function numbered({ plan, keys }: RowOrder, { newColumn }: OrderSearch): RowOrder {
  const number = rowNumber(newColumn('row_number', INT), { partitionBy: [], orderBy: keys });
  return { plan: { kind: 'window', input: plan, calls: [number] }, keys: [ascending(number.column)], isTotal: true };
}

/** Tied rows stay in the order that they came in. */
function ofSort(plan: PlanOf<'sort'>, search: OrderSearch): RowOrder {
  const found = rowOrderOf(plan.input, search);
  const below = found && found.keys.length > MAX_CARRIED_KEYS ? numbered(found, search) : found;
  const precomputed = new Precomputed(below?.plan ?? plan.input, search.newColumn);
  const keys = plan.keys.map((key) => ({ ...key, expr: precomputed.column(key.expr) }));
  return { plan: precomputed.plan(), keys: [...keys, ...(below?.keys ?? [])], isTotal: below?.isTotal ?? false };
}

function throughLimit(plan: PlanOf<'limit'>, search: OrderSearch): RowOrder | undefined {
  const below = rowOrderOf(plan.input, search);
  return below && { ...below, plan: { ...plan, input: { kind: 'sort', input: below.plan, keys: below.keys } } };
}

/** Hive sorts for each window in turn. The row's number stands for the last order, and settles its ties as the calls did. */
function ofWindow(plan: PlanOf<'window'>, { newColumn }: OrderSearch): RowOrder | undefined {
  const last = plan.calls.findLast(({ orderBy }) => orderBy.length > 0);
  if (!last) return undefined;
  const { partitionBy, orderBy } = last;
  const known = plan.calls.find((call) => call.name === 'row_number' && windowKey(call) === windowKey(last));
  const number = known ?? rowNumber(newColumn('row_number', INT), { partitionBy, orderBy });
  return {
    plan: known ? plan : { ...plan, calls: [...plan.calls, number] },
    keys: [...columnsAmong(partitionBy), number.column].map(ascending),
    isTotal: true,
  };
}

/** The rows that are made of one row stay together, in their own order. */
function throughGenerate(plan: PlanOf<'generate'>, search: OrderSearch): RowOrder | undefined {
  const below = rowOrderOf(plan.input, search);
  if (!below) return undefined;
  const peers = { partitionBy: below.keys.map(({ expr }) => expr), orderBy: [] };
  const calls = below.isTotal ? [] : [rowNumber(search.newColumn('row_number', INT), peers)];
  const input: Plan = below.isTotal ? below.plan : { kind: 'window', input: below.plan, calls };
  const position = plan.position ?? search.newColumn('position', INT);
  const keys = [...below.keys, ...[...calls.map(({ column }) => column), position].map(ascending)];
  return { plan: { ...plan, input, position }, keys, isTotal: true };
}

type OrderKey = ColumnOrder['keys'][number];

/** Each branch's rows stay together, in their own order. Branches share a column for keys that are alike but for their values. */
function throughUnionAll(plan: PlanOf<'set-operation'>, search: OrderSearch): RowOrder | undefined {
  const orders = plan.inputs.map((input) => rowOrderOf(input, search));
  if (!orders.some(Boolean)) return undefined;
  const slotOf = (key: OrderKey, rank: number) => JSON.stringify([rank, key.expr.type, key.descending, key.nullsFirst]);
  const ranked = orders.flatMap((order) => order?.keys.map((key, rank) => ({ key, rank })) ?? []);
  const slots = [...new Map(ranked.sort((a, b) => a.rank - b.rank).map(({ key, rank }) => [slotOf(key, rank), key]))];
  const columnFor = ({ type }: Expr) => search.newColumn('order_key', type);

  const inputs = plan.inputs.map((input, branch): Plan => {
    const order = orders[branch];
    const own = new Map(order?.keys.map((key, rank) => [slotOf(key, rank), key.expr]));
    const values = [
      literal(branch, INT),
      ...slots.map(([slot, { expr }]) => own.get(slot) ?? literal(null, expr.type)),
    ];
    const assignments = [...outputOf(input).map(keep), ...values.map((expr) => ({ column: columnFor(expr), expr }))];
    return { kind: 'project', input: order?.plan ?? input, assignments };
  });
  const keys = [
    ascending(search.newColumn('branch', INT)),
    ...slots.map(([, key]) => ({ ...key, expr: columnFor(key.expr) })),
  ];
  const columns = [...plan.columns, ...keys.map(({ expr }) => expr)];
  return { plan: { ...plan, inputs, columns }, keys, isTotal: orders.every((order) => order?.isTotal) };
}

const STREAMED_SIDES: Readonly<Record<JoinType, readonly ('left' | 'right')[]>> = {
  inner: ['left', 'right'],
  left: ['left'],
  semi: ['left'],
  anti: ['left'],
  right: ['right'],
  full: [],
};

/** A map join keeps the order of the side that it streams. */
function throughJoin(plan: PlanOf<'join'>, search: OrderSearch): RowOrder | undefined {
  for (const side of STREAMED_SIDES[plan.type]) {
    const below = rowOrderOf(plan[side], { ...search, takesGroups: false });
    if (below) return { keys: below.keys, plan: { ...plan, [side]: below.plan }, isTotal: false };
  }
  return undefined;
}
