// Moves each condition as close to its table as it can go.
import { isFloating } from '../../../core/data/types.js';
import { at, partition } from '../../../core/lists.js';
import { conjunction, conjunctsOf, type ColumnRef, type Expr } from '../../../spi/expr.js';
import { freeColumns, mapInputs, mapSubqueries } from '../../../spi/plan-traversal.js';
import { outputOf, type Plan, type PlanOf } from '../../../spi/plan.js';
import { weightOf } from '../../limits.js';
import { filtered, hasSameConjuncts, idsOf, inline, isMovable, isMovableTo } from '../conditions.js';
import { GrowthBudget } from '../growth-budget.js';
import { ifChanged, type Rule } from '../rule.js';

export const pushDownFilters = {
  name: 'push-down-filters',
  rewrite: (plan) => ifChanged(plan, push(plan, [], new GrowthBudget(plan))),
} satisfies Rule;

/** Splits conditions into those that can move and need only `columns`, and the rest. */
const split = (conditions: readonly Expr[], columns: ReadonlySet<number>) =>
  partition(conditions, (each) => isMovableTo(each, columns));

function push(node: Plan, conditions: readonly Expr[], budget: GrowthBudget): Plan {
  const below = (input: Plan, moved: readonly Expr[] = []) => push(input, moved, budget);
  const plan = mapSubqueries(node, (subquery) => below(subquery));
  if (plan.kind === 'join') return pushIntoJoin(plan, conditions, budget);
  if (plan.kind === 'filter') {
    const pushed = below(plan.input, [...conjunctsOf(plan.condition), ...conditions]);
    const isSame = pushed.kind === 'filter' && pushed.input === plan.input;
    return isSame && hasSameConjuncts(pushed.condition, plan.condition) ? plan : pushed;
  }
  if (conditions.length === 0) return mapInputs(plan, (input) => below(input));
  if (plan.kind === 'project') return pushIntoProject(plan, conditions, budget);
  if (plan.kind === 'set-operation') return pushIntoBranches(plan, conditions, budget);
  const passable = passableColumns(plan);
  const [moved, kept] = passable ? split(conditions, idsOf(passable)) : [[], conditions];
  return filtered(
    mapInputs(plan, (input) => below(input, moved)),
    kept,
  );
}

/** The columns on which a condition means the same below a node as above it. Undefined where not even a constant does. */
function passableColumns(
  plan: Exclude<Plan, PlanOf<'join' | 'filter' | 'project' | 'set-operation'>>,
): readonly ColumnRef[] | undefined {
  switch (plan.kind) {
    case 'sort':
    case 'generate':
      return outputOf(plan.input);
    case 'aggregate':
      // With no keys, or with grouping sets, even no input gives a row.
      return plan.keys.length > 0 && !plan.grouping ? plan.keys : undefined;
    case 'window':
      return outputOf(plan.input).filter(({ id }) =>
        plan.calls.every(({ partitionBy }) => partitionBy.some((key) => key.kind === 'column' && key.id === id)),
      );
    case 'scan':
    case 'values':
    case 'materialize':
    case 'limit':
      return undefined;
  }
}

function pushIntoProject(plan: PlanOf<'project'>, conditions: readonly Expr[], budget: GrowthBudget): Plan {
  const values = new Map(plan.assignments.map(({ column, expr }) => [column.id, expr]));
  const [moved, kept]: [Expr[], Expr[]] = [[], []];
  for (const condition of conditions) {
    const used = freeColumns(condition).map(({ id }) => values.get(id));
    const isRenamed = used.every((value) => value?.kind === 'column');
    const canMove =
      (isRenamed || (budget.staysSmall(condition) && used.every((value) => value && isMovable(value)))) &&
      isMovable(condition);
    const inlined = canMove && inline(condition, values);
    if (inlined && (isRenamed || budget.spend(weightOf(inlined) - weightOf(condition)))) moved.push(inlined);
    else kept.push(condition);
  }
  return filtered(
    mapInputs(plan, (input) => push(input, moved, budget)),
    kept,
  );
}

function pushIntoBranches(plan: PlanOf<'set-operation'>, conditions: readonly Expr[], budget: GrowthBudget): Plan {
  const columns = idsOf(plan.columns);
  const [moved, kept] = partition(
    conditions,
    (each) => isMovableTo(each, columns) && budget.spend(weightOf(each) * (plan.inputs.length - 1)),
  );
  const pushed = mapInputs(plan, (input) => {
    const sources = new Map(outputOf(input).map((source, i) => [at(plan.columns, i).id, source]));
    const restated = moved.map((each) => inline(each, sources));
    return push(input, restated, budget);
  });
  return filtered(pushed, kept);
}

/** From `a.k = b.k` and a condition on `a.k` alone follows the same condition on `b.k`. */
function implied(on: readonly Expr[], known: readonly Expr[], target: ReadonlySet<number>, budget: GrowthBudget) {
  return on.flatMap((condition) => {
    const [a, b] = condition.kind === 'call' && condition.name === '=' ? condition.args : [];
    // 0.0 equals -0.0, yet a condition can tell them apart.
    if (a?.kind !== 'column' || b?.kind !== 'column' || isFloating(a.type)) return [];
    const [twin, key] = target.has(a.id) ? [a, b] : [b, a];
    if (!target.has(twin.id)) return [];
    const onKey = split(known, idsOf([key]))[0].filter((each) => freeColumns(each).length > 0);
    return onKey.filter((each) => budget.spend(weightOf(each))).map((each) => inline(each, new Map([[key.id, twin]])));
  });
}

function pushIntoJoin(join: PlanOf<'join'>, conditions: readonly Expr[], budget: GrowthBudget): Plan {
  const { type } = join;
  const [leftColumns, rightColumns] = [idsOf(outputOf(join.left)), idsOf(outputOf(join.right))];
  let [above, on] = [conditions, conjunctsOf(join.on)];
  if (type === 'inner') [on, above] = split([...on, ...above], new Set([...leftColumns, ...rightColumns]));
  // A condition above the join moves into a side whose rows are never padded with NULL;
  // one in ON moves into a side whose unmatched rows are dropped.
  const take = (columns: ReadonlySet<number>, isNeverPadded: boolean, dropsUnmatched: boolean) => {
    let [fromAbove, fromOn]: [Expr[], Expr[]] = [[], []];
    if (isNeverPadded) [fromAbove, above] = split(above, columns);
    if (dropsUnmatched) [fromOn, on] = split(on, columns);
    return [...fromAbove, ...fromOn];
  };
  const [dropsLeft, dropsRight] = [['inner', 'right', 'semi'].includes(type), type !== 'right' && type !== 'full'];
  const onLeft = take(leftColumns, dropsRight, dropsLeft);
  const onRight = take(rightColumns, type === 'inner' || type === 'right', dropsRight);
  const left = push(join.left, dropsLeft ? [...onLeft, ...implied(on, onRight, leftColumns, budget)] : onLeft, budget);
  const toRight = dropsRight ? [...onRight, ...implied(on, onLeft, rightColumns, budget)] : onRight;
  const right = push(join.right, toRight, budget);
  const isSame = left === join.left && right === join.right && hasSameConjuncts(conjunction(on), join.on);
  return filtered(isSame ? join : { ...join, left, right, on: conjunction(on) }, above);
}
