import { BOOLEAN, isFloating, isPrimitive } from '../../../core/data/types.js';
import { chunksOf, partition } from '../../../core/lists.js';
import { isVolatile } from '../../../functions/registry.js';
import { call, conjunction, conjunctsOf, substitute } from '../../../spi/expr.js';
import type { ColumnRef, Expr, NewColumn } from '../../../spi/expr.js';
import {
  columnsBeyond,
  freeColumns,
  hasSubquery,
  mapExpressions,
  mapInputs,
  outerColumns,
  subqueriesOf,
} from '../../../spi/plan-traversal.js';
import { keep, outputOf, projectOnto, type Assignment, type Plan, type PlanOf } from '../../../spi/plan.js';
import { filtered, idsOf } from '../conditions.js';
import { STAGE_COST, SUBQUERY_COST } from '../planning-cost.js';
import { rewriteNodes, type Rule } from '../rule.js';
import { stillSorted } from '../still-sorted.js';

const PER_NODE = STAGE_COST / SUBQUERY_COST;
const PER_GROUP = 6;

/** Spreads the many subqueries of one node over several nodes, which the embedded engine can run as stages. */
export const spreadSubqueries = {
  name: 'spread-subqueries',
  rewrite(plan) {
    const newColumn = columnsBeyond(plan);
    return rewriteNodes(plan, (node) => {
      if (subqueriesOf(node).length <= PER_NODE) return undefined;
      if (node.kind === 'sort') return projectOnto(precomputed(node, newColumn), outputOf(node));
      if (node.kind !== 'filter' && node.kind !== 'project') return undefined;
      return stillSorted(node, newColumn, (step) =>
        step.kind === 'filter' ? oneByOne(step, newColumn) : precomputed(step, newColumn),
      );
    });
  },
} satisfies Rule;

/** Each condition stays one, which an engine runs as a semi join. Those with no subquery come first, as they did. */
function oneByOne({ input, condition }: PlanOf<'filter'>, newColumn: NewColumn): Plan {
  const [late, early] = partition(conjunctsOf(condition), hasSubquery);
  return late.reduce<Plan>(
    (rows, each) => {
      const node = filtered(rows, [each]);
      if (node.kind !== 'filter' || subqueriesOf(node).length <= PER_NODE) return node;
      return projectOnto(precomputed(node, newColumn), outputOf(rows));
    },
    filtered(input, early),
  );
}

/** The node with a column for each of its subqueries, which the nodes below it compute. */
function precomputed(node: PlanOf<'project' | 'filter' | 'sort'>, newColumn: NewColumn): Plan {
  const assignments = new Map<Expr, Assignment>();
  const columnFor = (expr: Expr) => {
    if (expr.kind !== 'subquery') return undefined;
    const assignment = assignments.get(expr) ?? { column: newColumn('subquery', expr.type), expr };
    assignments.set(expr, assignment);
    return assignment.column;
  };
  const restated = mapExpressions(node, (expr) => substitute(expr, columnFor));
  const computed = [...assignments.values()];
  const rows = joinedByKeys(node.input, computed, newColumn) ?? inLayers(node.input, computed);
  return mapInputs(restated, () => rows);
}

const inLayers = (rows: Plan, computed: readonly Assignment[]): Plan =>
  [...chunksOf(computed, PER_NODE)].reduce<Plan>(
    (input, added) => ({ kind: 'project', input, assignments: [...outputOf(input).map(keep), ...added] }),
    rows,
  );

/**
 * The engine copies all columns at each correlated subquery. So the rows are stored, a few subqueries at a time are
 * answered for the distinct values that they refer to, and the answers are joined back.
 */
function joinedByKeys(source: Plan, computed: readonly Assignment[], newColumn: NewColumn): Plan | undefined {
  const columns = outputOf(source);
  const groups = [...chunksOf(computed, PER_GROUP)].map((answers) => {
    const used = idsOf(answers.flatMap(({ expr }) => freeColumns(expr)));
    return { answers, used, keys: columns.filter(({ id }) => used.has(id)) };
  });
  // Equal floating-point or nested values can still be told apart.
  const isKey = ({ type }: ColumnRef) => isPrimitive(type) && !isFloating(type);
  const canJoin =
    groups.every(({ used, keys }) => keys.length > 0 && keys.length === used.size && keys.every(isKey)) &&
    !computed.some(({ expr }) => isVolatile(expr)) &&
    outerColumns(source).length === 0;
  if (!canJoin) return undefined;
  return groups.reduce<Plan>(
    (left, { answers, keys }) => {
      const input: Plan = { kind: 'aggregate', input: { kind: 'materialize', source, columns: keys }, keys, calls: [] };
      const copies = keys.map((expr) => ({ column: newColumn(expr.name, expr.type), expr }));
      const answered: Plan = { kind: 'project', input, assignments: [...copies, ...answers] };
      const right: Plan = { kind: 'materialize', source: answered, columns: outputOf(answered) };
      const on = conjunction(copies.map(({ column, expr }) => call('<=>', [expr, column], BOOLEAN)));
      return { kind: 'join', type: 'left', left, right, on };
    },
    { kind: 'materialize', source, columns },
  );
}
