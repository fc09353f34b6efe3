// Moves each condition as close to its table as it can go, and offers it to the table's handler.
import { at } from '../../core/lists.js';
import { allOf, isAlways } from '../../core/filters/predicate.js';
import { isFloating } from '../../core/data/types.js';
import { isVolatile } from '../../functions/registry.js';
import { conjunction, conjunctsOf, substitute, type ColumnRef, type Expr } from '../../spi/expr.js';
import { freeColumns, hasSubquery, mapInputs, mapSubqueries } from '../../spi/plan-traversal.js';
import { outputOf, type Assignment, type Plan, type PlanOf, type Scan } from '../../spi/plan.js';
import { weightOf } from '../limits.js';
import { toPredicate } from './to-predicate.js';

export const pushDownFilters = (plan: Plan): Plan => push(plan, []);

const MAX_INLINED_WEIGHT = 1000;

const idsOf = (columns: readonly ColumnRef[]) => new Set(columns.map((column) => column.id));

export const isMovable = (expr: Expr) => !hasSubquery(expr) && !isVolatile(expr);

/** Splits conditions into those that can move and need only `columns`, and the rest. */
function split(conditions: readonly Expr[], columns: readonly ColumnRef[]): [Expr[], Expr[]] {
  const ids = idsOf(columns);
  const within = conditions.filter((each) => isMovable(each) && freeColumns(each).every(({ id }) => ids.has(id)));
  return [within, conditions.filter((each) => !within.includes(each))];
}

const filter = (input: Plan, conditions: readonly Expr[]): Plan =>
  conditions.length > 0 ? { kind: 'filter', input, condition: conjunction(conditions) } : input;

function inline(conditions: readonly Expr[], assignments: readonly Assignment[]): Expr[] {
  const byId = new Map(assignments.map(({ column, expr }) => [column.id, expr]));
  return conditions.map((each) => substitute(each, (part) => (part.kind === 'column' ? byId.get(part.id) : undefined)));
}

function push(node: Plan, conditions: readonly Expr[]): Plan {
  const plan = mapSubqueries(node, pushDownFilters);
  const through = (
    columns: readonly ColumnRef[],
    restate: (moved: Expr[], input: Plan) => Expr[] = (moved) => moved,
  ) => {
    const [moved, kept] = split(conditions, columns);
    return filter(
      mapInputs(plan, (input) => push(input, restate(moved, input))),
      kept,
    );
  };
  switch (plan.kind) {
    case 'scan':
      return pushIntoScan(plan, conditions);
    case 'filter':
      return push(plan.input, [...conjunctsOf(plan.condition), ...conditions]);
    case 'project': {
      const movable = plan.assignments.filter(({ expr }) => isMovable(expr));
      // A column that is used twice in each of many layers would double the condition each time.
      const swells = (each: Expr) =>
        weightOf(at(inline([each], movable), 0)) > Math.max(MAX_INLINED_WEIGHT, weightOf(each));
      if (conditions.some(swells))
        return filter(
          push(
            plan,
            conditions.filter((each) => !swells(each)),
          ),
          conditions.filter(swells),
        );
      return through(
        movable.map(({ column }) => column),
        (moved) => inline(moved, movable),
      );
    }
    case 'set-operation':
      return through(plan.columns, (moved, input) => {
        const sources = outputOf(input);
        return inline(
          moved,
          plan.columns.map((column, i) => ({ column, expr: at(sources, i) })),
        );
      });
    case 'join':
      return pushIntoJoin(plan, conditions);
    case 'sort':
    case 'generate':
      return through(outputOf(plan.input));
    case 'aggregate':
      // With no keys, or with grouping sets, even no input gives a row.
      return plan.keys.length > 0 && !plan.grouping
        ? through(plan.keys)
        : filter(mapInputs(plan, pushDownFilters), conditions);
    case 'window': {
      const partitions = ({ id }: ColumnRef) =>
        plan.calls.every(({ partitionBy }) => partitionBy.some((key) => key.kind === 'column' && key.id === id));
      return through(outputOf(plan.input).filter(partitions));
    }
    case 'values':
    case 'materialize':
    case 'limit':
      return filter(mapInputs(plan, pushDownFilters), conditions);
  }
}

function pushIntoScan(scan: Scan, conditions: readonly Expr[]): Plan {
  const columns = idsOf(scan.columns.flatMap(({ column, virtual }) => (virtual ? [] : [column])));
  const pushed = [scan.predicate];
  const residual = conditions.filter((condition) => {
    const { predicate, exact } = toPredicate(condition, columns);
    const pushdown = isAlways(predicate) ? 'unsupported' : scan.table.pushdown(predicate);
    if (pushdown !== 'unsupported') pushed.push(predicate);
    return !exact || pushdown !== 'exact';
  });
  return filter({ ...scan, predicate: allOf(pushed), conditions: split(residual, outputOf(scan))[0] }, residual);
}

/** From `a.k = b.k` and a condition on `a.k` alone follows the same condition on `b.k`. */
function implied(on: readonly Expr[], known: readonly Expr[], target: readonly ColumnRef[]): Expr[] {
  const targetIds = idsOf(target);
  const twins = on.flatMap((condition): Assignment[] => {
    const [a, b] = condition.kind === 'call' && condition.name === '=' ? condition.args : [];
    // 0.0 equals -0.0, yet a condition can tell them apart.
    if (a?.kind !== 'column' || b?.kind !== 'column' || isFloating(a.type)) return [];
    return targetIds.has(a.id) ? [{ column: b, expr: a }] : targetIds.has(b.id) ? [{ column: a, expr: b }] : [];
  });
  return twins.flatMap((twin) => {
    const [onTwin] = split(known, [twin.column]);
    return inline(
      onTwin.filter((each) => freeColumns(each).length > 0),
      [twin],
    );
  });
}

function pushIntoJoin(join: PlanOf<'join'>, conditions: readonly Expr[]): Plan {
  const { type } = join;
  const [leftColumns, rightColumns] = [outputOf(join.left), outputOf(join.right)];
  let [above, on] = [conditions, conjunctsOf(join.on)];
  if (type === 'inner') [on, above] = split([...on, ...above], [...leftColumns, ...rightColumns]);
  // A condition above the join moves into a side whose rows are never padded with NULL;
  // one in ON moves into a side whose unmatched rows are dropped.
  const take = (columns: readonly ColumnRef[], isNeverPadded: boolean, dropsUnmatched: boolean) => {
    let [fromAbove, fromOn]: [Expr[], Expr[]] = [[], []];
    if (isNeverPadded) [fromAbove, above] = split(above, columns);
    if (dropsUnmatched) [fromOn, on] = split(on, columns);
    return [...fromAbove, ...fromOn];
  };
  const [dropsLeft, dropsRight] = [['inner', 'right', 'semi'].includes(type), type !== 'right' && type !== 'full'];
  const left = take(leftColumns, dropsRight, dropsLeft);
  const right = take(rightColumns, type === 'inner' || type === 'right', dropsRight);
  const pushed: Plan = {
    ...join,
    left: push(join.left, dropsLeft ? [...left, ...implied(on, right, leftColumns)] : left),
    right: push(join.right, dropsRight ? [...right, ...implied(on, left, rightColumns)] : right),
    on: conjunction(on),
  };
  return filter(pushed, above);
}
