// A node becomes a SELECT over its inputs, with a column named after each id.
import type { Settings } from '../../core/settings/settings.js';
import { EMPTY, identifier, join, keyword, sql, type Sql } from '../../functions/sql.js';
import { columnsBeyond } from '../../spi/plan-traversal.js';
import { projectAs, SINGLE_ROW, type Assignment, type Plan, type PlanOf } from '../../spi/plan.js';
import { InliningFences } from '../inlining-fences.js';
import { columnName, selectList, sortKeySql, storedRowsOf } from '../relations.js';
import { needsFence } from './join-fences.js';
import { lowerExpr, lowerJoinCondition, type Lowering } from './lower-expr.js';
import { lowerGenerate } from './lower-generate.js';
import { lowerGrouping } from './lower-grouping.js';
import { lowerValues } from './lower-values.js';
import { lowerWindows } from './lower-windows.js';
import { readingOnce, withoutExplodedMap, withoutTextMaps } from './parsed-text.js';
import { columnDigits, narrowedInput } from './small-decimals.js';

const MAX_INLINED_LENGTH = 500;
const MAX_CONDITION_GROWTH = 200_000;

/** DuckDB moves no filter that may fail below a projection, and takes it that a lambda may. */
const fenced = (value: Sql) => sql`invoke(lambda fenced: fenced, ${value})`;

/** `sources` has the SQL of every scan, and of any other node that reads a file. */
export function createLowering(
  root: Plan,
  settings: Settings,
  sources: ReadonlyMap<Plan, Sql>,
  mayHaveStrayBytes: () => boolean,
): Lowering {
  const lowering: Lowering = {
    settings,
    digits: columnDigits(root),
    newColumn: columnsBeyond(root),
    mayHaveStrayBytes,
    column: columnName,
    fences: new InliningFences(MAX_INLINED_LENGTH, fenced),
    plan: (plan) => sources.get(plan) ?? lowerNode(plan, lowering, sources),
  };
  return lowering;
}

/** DuckDB reorders only the joins of one FROM clause: it would run those in SELECTs of their own as they are written. */
function joinedTables({ type, left, right, on }: PlanOf<'join'>, lowering: Lowering): Sql {
  const joined = isInlineJoin(right) ? sql`(${tableOf(right, lowering)})` : tableOf(right, lowering);
  return sql`${tableOf(left, lowering)} ${keyword(type)} JOIN ${joined} ON ${lowerJoinCondition(on, lowering)}`;
}

const isInlineJoin = (plan: Plan): plan is PlanOf<'join'> => plan.kind === 'join' && !needsFence(plan);

const tableOf = (plan: Plan, lowering: Lowering): Sql =>
  isInlineJoin(plan) ? joinedTables(plan, lowering) : sql`(${lowering.plan(plan)})`;

/** The FROM and WHERE clauses that give a plan's rows. */
function clausesOf(plan: Plan, lowering: Lowering): Sql {
  if (plan.kind !== 'filter') return sql`FROM ${tableOf(plan, lowering)}`;
  const [table, condition] = [tableOf(plan.input, lowering), lowerExpr(plan.condition, lowering)];
  const copies = plan.input.kind === 'set-operation' ? plan.input.inputs.length - 1 : 0;
  // The optimizer has held such a condition back, and DuckDB moves none across an OFFSET.
  const swells = lowering.fences.growthOf(condition) + copies * condition.text.length > MAX_CONDITION_GROWTH;
  return sql`FROM ${swells ? sql`(SELECT * FROM ${table} OFFSET 0)` : table} WHERE ${condition}`;
}

export const onlyRenames = (plan: Plan): plan is PlanOf<'project'> =>
  plan.kind === 'project' && plan.assignments.every(({ expr }) => expr.kind === 'column');

/** Two projections as one, where the upper only renames columns and uses each once. Each SELECT takes time to plan. */
export function withoutRenaming(plan: PlanOf<'project'>): PlanOf<'project'> {
  if (plan.input.kind !== 'project') return plan;
  const unused = new Map(plan.input.assignments.map(({ column, expr }) => [column.id, expr]));
  const assignments: Assignment[] = [];
  for (const { column, expr } of plan.assignments) {
    const value = expr.kind === 'column' && unused.get(expr.id);
    if (!value) return plan;
    unused.delete(expr.id);
    assignments.push({ column, expr: value });
  }
  return withoutRenaming({ kind: 'project', input: plan.input.input, assignments });
}

function lowerProject({ input, assignments }: PlanOf<'project'>, lowering: Lowering, isInputShared: boolean): Sql {
  if (input.kind === 'window' && !isInputShared) return lowerWindows(input, lowering, assignments);
  const rows = input === SINGLE_ROW ? EMPTY : clausesOf(input, lowering);
  const items = assignments.map(({ column, expr }) =>
    expr.kind === 'column' && expr.id === column.id
      ? columnName(column)
      : lowering.fences.define(column, lowerExpr(expr, lowering)),
  );
  return sql`SELECT ${selectList(items)} ${rows}`;
}

function lowerNode(plan: Plan, lowering: Lowering, sources: ReadonlyMap<Plan, Sql>): Sql {
  const from = (input: Plan) => clausesOf(input, lowering);
  switch (plan.kind) {
    case 'scan':
      throw new Error('A scan was not lowered before its plan');
    case 'materialize':
      return sql`SELECT ${selectList(plan.columns.map(columnName))} FROM ${identifier(storedRowsOf(plan).name)}`;
    case 'values':
      return lowerValues(plan, lowering);
    case 'filter':
      return sql`SELECT * ${from(plan)}`;
    case 'project': {
      const merged = withoutRenaming(plan);
      const direct = sources.has(merged.input) ? merged : withoutTextMaps(merged, lowering.newColumn);
      const parsing = readingOnce(direct, lowering.newColumn);
      return lowerProject(parsing, lowering, sources.has(parsing.input));
    }
    case 'join':
      return sql`SELECT * FROM ${joinedTables(plan, lowering)}${needsFence(plan) ? sql` OFFSET 0` : EMPTY}`;
    case 'aggregate':
      return lowerGrouping(plan, from(narrowedInput(plan, lowering.digits)), lowering);
    case 'window':
      return lowerWindows(plan, lowering);
    case 'generate':
      return lowerGenerate(withoutExplodedMap(plan), from(plan.input), lowering);
    case 'sort': {
      // A bare constant would be taken for a position.
      const keys = plan.keys
        .filter((key) => key.expr.kind !== 'literal')
        .map((key) => sortKeySql(lowerExpr(key.expr, lowering), key));
      return sql`SELECT * ${from(plan.input)} ${keys.length > 0 ? sql`ORDER BY ${keys}` : EMPTY}`;
    }
    case 'limit': {
      // Beside its ORDER BY, a LIMIT keeps only the top rows while it sorts.
      const input = plan.input.kind === 'sort' ? lowering.plan(plan.input) : sql`SELECT * ${from(plan.input)}`;
      return sql`${input} LIMIT ${plan.count} OFFSET ${plan.offset}`;
    }
    case 'set-operation': {
      const branches = plan.inputs.map((input) => sql`(${lowering.plan(projectAs(input, plan.columns))})`);
      if (plan.operator === 'union' && plan.all) return unionAll(branches);
      return join(branches, ` ${plan.operator}${plan.all ? ' ALL' : ''} `);
    }
  }
}

const BRANCHES_PER_GROUP = 32;

/** DuckDB takes quadratic time to plan a long chain, so a long one is nested in groups. */
function unionAll(branches: readonly Sql[]): Sql {
  if (branches.length <= BRANCHES_PER_GROUP) return join(branches, ' UNION ALL ');
  const groups: Sql[] = [];
  for (let i = 0; i < branches.length; i += BRANCHES_PER_GROUP)
    groups.push(sql`(SELECT * FROM (${unionAll(branches.slice(i, i + BRANCHES_PER_GROUP))}))`);
  return unionAll(groups);
}
