// Each traversal that rebuilds gives back the very node in which nothing was replaced.
import { isSameList } from '../core/lists.js';
import {
  childrenOf,
  literal,
  mapChildren,
  someExpr,
  type ColumnRef,
  type Expr,
  type NewColumn,
  type Subquery,
} from './expr.js';
import { outputOf, type Materialize, type Plan, type Scan, type SortKey } from './plan.js';

export function mapInputs(plan: Plan, map: (input: Plan) => Plan): Plan {
  if (plan.kind === 'join') {
    const [left, right] = [map(plan.left), map(plan.right)];
    return left === plan.left && right === plan.right ? plan : { ...plan, left, right };
  }
  if (plan.kind === 'set-operation') {
    const inputs = plan.inputs.map((input) => map(input));
    return isSameList(inputs, plan.inputs) ? plan : { ...plan, inputs };
  }
  if (!('input' in plan)) return plan;
  const input = map(plan.input);
  return input === plan.input ? plan : { ...plan, input };
}

export function inputsOf(plan: Plan): readonly Plan[] {
  if (plan.kind === 'join') return [plan.left, plan.right];
  if (plan.kind === 'set-operation') return plan.inputs;
  return 'input' in plan ? [plan.input] : [];
}

/** Rebuilds one node with each of its own expressions replaced. */
export function mapExpressions(plan: Plan, map: (expr: Expr) => Expr): Plan {
  const rebuilt = withExpressions(plan, map);
  return isSameList(expressionsOf(rebuilt), expressionsOf(plan)) ? plan : rebuilt;
}

function withExpressions(plan: Plan, map: (expr: Expr) => Expr): Plan {
  const mapKeys = (keys: readonly SortKey[]) => keys.map((key) => ({ ...key, expr: map(key.expr) }));
  switch (plan.kind) {
    case 'scan':
    case 'materialize':
    case 'limit':
    case 'set-operation':
      return plan;
    case 'values':
      return plan.isLiteral ? plan : { ...plan, rows: plan.rows.map((row) => row.map(map)) };
    case 'filter':
      return { ...plan, condition: map(plan.condition) };
    case 'project':
      return { ...plan, assignments: plan.assignments.map(({ column, expr }) => ({ column, expr: map(expr) })) };
    case 'join':
      return { ...plan, on: map(plan.on) };
    case 'aggregate':
      return {
        ...plan,
        calls: plan.calls.map((call) => ({
          ...call,
          args: call.args.map(map),
          inputOrder: call.inputOrder && mapKeys(call.inputOrder),
        })),
      };
    case 'window':
      return {
        ...plan,
        calls: plan.calls.map((call) => ({
          ...call,
          args: call.args.map(map),
          partitionBy: call.partitionBy.map(map),
          orderBy: mapKeys(call.orderBy),
        })),
      };
    case 'generate':
      return { ...plan, args: plan.args.map(map) };
    case 'sort':
      return { ...plan, keys: mapKeys(plan.keys) };
  }
}

export function expressionsOf(plan: Plan): readonly Expr[] {
  switch (plan.kind) {
    case 'scan':
    case 'materialize':
    case 'limit':
    case 'set-operation':
      return [];
    case 'values':
      return plan.isLiteral ? [] : plan.rows.flat();
    case 'filter':
      return [plan.condition];
    case 'project':
      return plan.assignments.map(({ expr }) => expr);
    case 'join':
      return [plan.on];
    case 'aggregate':
      return [
        ...plan.keys,
        ...plan.calls.flatMap(({ args, inputOrder = [] }) => [...args, ...inputOrder.map(({ expr }) => expr)]),
      ];
    case 'window':
      return plan.calls.flatMap((call) => [...call.args, ...call.partitionBy, ...call.orderBy.map(({ expr }) => expr)]);
    case 'generate':
      return plan.args;
    case 'sort':
      return plan.keys.map(({ expr }) => expr);
  }
}

export const hasSubquery = (expr: Expr): boolean => someExpr(expr, (part) => part.kind === 'subquery');

/** Rebuilds one node with the plans of the subqueries in its expressions replaced. */
export function mapSubqueries(plan: Plan, map: (subquery: Plan, form: Subquery['form']) => Plan): Plan {
  const visit = (expr: Expr): Expr => {
    const rebuilt = mapChildren(expr, visit);
    if (rebuilt.kind !== 'subquery') return rebuilt;
    const subquery = map(rebuilt.plan, rebuilt.form);
    return subquery === rebuilt.plan ? rebuilt : { ...rebuilt, plan: subquery };
  };
  if (subqueriesOf(plan).length === 0) return plan;
  return mapExpressions(plan, (expr) => (hasSubquery(expr) ? visit(expr) : expr));
}

const subqueries = new WeakMap<Plan, readonly Plan[]>();

/** Every traversal asks this of every node, so the answer is kept. */
export function subqueriesOf(plan: Plan): readonly Plan[] {
  const known = subqueries.get(plan);
  if (known) return known;
  const found: Plan[] = [];
  const visit = (expr: Expr): void => {
    if (expr.kind === 'column' || expr.kind === 'literal') return;
    childrenOf(expr).forEach(visit);
    if (expr.kind === 'subquery') found.push(expr.plan);
  };
  expressionsOf(plan).forEach(visit);
  subqueries.set(plan, found);
  return found;
}

/** Rewrites every node from the leaves up, those of subqueries too. */
export function transformUp(plan: Plan, rewrite: (plan: Plan) => Plan): Plan {
  const visit = (child: Plan) => transformUp(child, rewrite);
  return rewrite(mapSubqueries(mapInputs(plan, visit), visit));
}

/** Every node, those of subqueries too. */
export function nodesOf(plan: Plan): Plan[] {
  const nodes: Plan[] = [];
  const visit = (node: Plan) => {
    nodes.push(node);
    inputsOf(node).forEach(visit);
    subqueriesOf(node).forEach(visit);
  };
  visit(plan);
  return nodes;
}

export const scansOf = (plan: Plan): Scan[] => nodesOf(plan).filter((node) => node.kind === 'scan');

/** The first node from the top that does more than take each row in turn. */
export const belowRowSteps = (plan: Plan): Plan =>
  plan.kind === 'project' || plan.kind === 'filter' ? belowRowSteps(plan.input) : plan;

/** Whether the plan aggregates all its input into one row. */
export function isOneRow(plan: Plan): boolean {
  const node = belowRowSteps(plan);
  return node.kind === 'aggregate' && node.keys.length === 0;
}

/** Whether the plan ends in an ORDER BY, SORT BY or CLUSTER BY, its own or a subquery's. */
export function isSorted(plan: Plan): boolean {
  const node = belowRowSteps(plan);
  return node.kind === 'limit' ? isSorted(node.input) : node.kind === 'sort';
}

export const materializedIn = (plan: Plan): Materialize[] =>
  nodesOf(plan).filter((node) => node.kind === 'materialize');

/** The sources that plans read and that are not yet stored. One that another reads comes before it. */
export function sourcesOf(plans: readonly Plan[], found = new Set<Plan>()): Set<Plan> {
  for (const { source, stored } of plans.flatMap(materializedIn))
    if (!stored && !found.has(source)) sourcesOf([source], found).add(source);
  return found;
}

/**
 * For judging a plan, never for running it: as if each consumer evaluated its source for itself. A source that reads
 * others stands only at its first use, and as a row of NULLs at later ones, or a chain of them would double at each step.
 */
export const withSourcesInline = (plan: Plan, seen = new Set<Plan>()): Plan =>
  transformUp(plan, (node) => {
    if (node.kind !== 'materialize') return node;
    const { source, columns } = node;
    if (seen.has(source)) return { kind: 'values', columns, rows: [columns.map(({ type }) => literal(null, type))] };
    const inline = withSourcesInline(source, seen);
    if (inline !== source) seen.add(source);
    return inline;
  });

/** Makes columns with ids that neither the plan nor `others` have. */
export function columnsBeyond(plan: Plan, ...others: ColumnRef[]): NewColumn {
  let lastId: number | undefined;
  return (name, type) => {
    lastId ??= [...[plan, ...sourcesOf([plan])].flatMap(nodesOf).flatMap(outputOf), ...others].reduce(
      (highest, { id }) => Math.max(highest, id),
      0,
    );
    return { kind: 'column', id: ++lastId, name, type };
  };
}

/** The columns that an expression needs from the rows it is evaluated on, those its subqueries refer to included. */
export function freeColumns(expr: Expr): ColumnRef[] {
  const found: ColumnRef[] = [];
  const visit = (part: Expr): void => {
    if (part.kind === 'column') found.push(part);
    else if (part.kind !== 'literal') childrenOf(part).forEach(visit);
    if (part.kind === 'subquery') for (const column of outerColumns(part.plan)) found.push(column);
  };
  visit(expr);
  return found;
}

/** The columns that a plan takes from an enclosing query. */
export function outerColumns(plan: Plan): ColumnRef[] {
  const inputs = inputsOf(plan);
  const provided = new Set(inputs.flatMap(outputOf).map((column) => column.id));
  const used = expressionsOf(plan).flatMap(freeColumns);
  return [...used.filter((column) => !provided.has(column.id)), ...inputs.flatMap(outerColumns)];
}
