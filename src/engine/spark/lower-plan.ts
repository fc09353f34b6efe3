// Each node becomes a SELECT over its inputs, with a column named after each id. Spark flattens them.
import { BIGINT } from '../../core/data/types.js';
import { at } from '../../core/lists.js';
import { MAX_INT } from '../../core/settings/kinds.js';
import { definitionOf } from '../../functions/registry.js';
import * as spark from '../../functions/spark/index.js';
import { join, keyword, sql, type Sql } from '../../functions/sql.js';
import { conjunctsOf, TRUE, type ColumnRef } from '../../spi/expr.js';
import { materializedIn, scansOf } from '../../spi/plan-traversal.js';
import { outputOf, type Materialize, type Plan, type PlanOf, type Scan } from '../../spi/plan.js';
import { InliningFences } from '../inlining-fences.js';
import { columnName, named, selectList } from '../relations.js';
import { flattenDeepPlan } from './deep-plans.js';
import { lowerAggregate, lowerSortKey } from './lower-aggregates.js';
import { lowerConjunct, lowerExpr, refuseCall, type Lowering } from './lower-expr.js';
import { lowerScan } from './lower-scan.js';
import type { Statement } from './statement.js';
import { lowerStored } from './stored-rows.js';

// A fence here stops filters on the other columns too, so it comes late.
const MAX_INLINED_LENGTH = 4000;

/** Spark moves no filter below a projection that is not deterministic. */
const fenced = (value: Sql) => sql`if(spark_partition_id() >= 0, ${value}, NULL)`;

/** Adds the plan's files to the statement, and gives the way to lower it. */
export async function prepareLowering(plan: Plan, statement: Statement): Promise<Lowering> {
  const sources = new Map<Plan, Sql>();
  for (const scan of new Set(scansOf(plan))) sources.set(scan, await lowerScan(scan, statement));
  for (const node of new Set(materializedIn(plan))) sources.set(node, await lowerStored(node, statement));
  const lowering: Lowering = {
    settings: statement.settings,
    fences: new InliningFences(MAX_INLINED_LENGTH, fenced),
    plan: (node) =>
      sources.get(node) ??
      (node.kind === 'scan' || node.kind === 'materialize' ? sql`NULL` : lowerNode(node, lowering)),
  };
  flattenDeepPlan(plan, lowering, sources);
  return lowering;
}

function lowerNode(plan: Exclude<Plan, Scan | Materialize>, lowering: Lowering): Sql {
  const from = (input: Plan) => sql`FROM (${lowering.plan(input)})`;
  switch (plan.kind) {
    case 'values':
      return lowerValues(plan, lowering);
    case 'filter': {
      const conditions = [TRUE, ...conjunctsOf(plan.condition)].map((each) => lowerConjunct(each, lowering));
      return sql`SELECT * ${from(plan.input)} WHERE ${join(conditions, ' AND ')}`;
    }
    case 'project': {
      const input = from(plan.input);
      const items = plan.assignments.map(({ column, expr }) =>
        lowering.fences.define(column, lowerExpr(expr, lowering)),
      );
      return sql`SELECT ${selectList(items)} ${input}`;
    }
    case 'join':
      // With no list of columns in between, Spark can reorder a chain of joins.
      return sql`SELECT * ${from(plan.left)} ${keyword(plan.type)} JOIN (${lowering.plan(plan.right)})
        ON ${lowerExpr(plan.on, lowering)}`;
    case 'aggregate':
      return lowerGrouping(plan, from(plan.input), lowering);
    case 'window':
      return sql`SELECT *, ${plan.calls.map((call) => named(lowerAggregate(call, lowering), call.column))} ${from(plan.input)}`;
    case 'generate':
      return lowerGenerate(plan, from(plan.input), lowering);
    case 'sort': {
      const keys = plan.keys.map((key) => lowerSortKey(key, lowerExpr(key.expr, lowering)));
      return keys.length > 0 ? sql`SELECT * ${from(plan.input)} ORDER BY ${keys}` : lowering.plan(plan.input);
    }
    case 'limit':
      if (plan.count + plan.offset > MAX_INT) spark.refuse(`A LIMIT past row ${MAX_INT}`);
      return sql`SELECT * ${from(plan.input)} LIMIT ${plan.count} OFFSET ${plan.offset}`;
    case 'set-operation': {
      const branches = plan.inputs.map((input) => {
        const rows = from(input);
        const items = outputOf(input).map((column, i) =>
          lowering.fences.define(at(plan.columns, i), columnName(column)),
        );
        return sql`(SELECT ${selectList(items)} ${rows})`;
      });
      return join(branches, ` ${plan.operator}${plan.all ? ' ALL' : ''} `);
    }
  }
}

/** Spark's VALUES takes only what it can fold. */
function lowerValues({ columns, rows }: PlanOf<'values'>, lowering: Lowering): Sql {
  const nulls = columns.map((column) => named(spark.nullOf(column.type), column));
  if (rows.length === 0) return sql`SELECT ${selectList(nulls)} WHERE false`;
  const selects = rows.map((row) => selectList(row.map((cell, i) => named(lowerExpr(cell, lowering), at(columns, i)))));
  if (rows.length === 1) return sql`SELECT ${selects}`;
  return sql`SELECT inline(array(${selects.map((items) => sql`struct(${items})`)}))`;
}

function lowerGrouping({ keys, calls, grouping }: PlanOf<'aggregate'>, from: Sql, lowering: Lowering): Sql {
  const results = calls.map((call) => named(lowerAggregate(call, lowering), call.column));
  const names = keys.map(columnName);
  const overAll = (others: readonly Sql[]) => sql`SELECT ${[...others, ...results, sql`count(1) AS present`]} ${from}`;
  const bySets = (id: ColumnRef, sets: readonly Sql[]) =>
    sql`SELECT ${[...names, named(sql`grouping_id()`, id), ...results, sql`1L AS present`]} ${from}
      GROUP BY ${names} GROUPING SETS (${sets})`;
  if (!grouping)
    return keys.length === 0
      ? sql`SELECT ${selectList(calls.map(({ column }) => columnName(column)))} FROM (${overAll([])})`
      : sql`SELECT ${[...names, ...results]} ${from} GROUP BY ${names}`;

  // Spark gives no row for the empty set when there is no input, so that set is an aggregate of its own.
  const allLeftOut = named(spark.literalOperand(2n ** BigInt(keys.length) - 1n, BIGINT), grouping.id);
  const total = overAll([...keys.map((key) => named(spark.nullOf(key.type), key)), allLeftOut]);
  const sets = grouping.sets.filter((set) => set.length > 0).map((set) => sql`(${set.map(columnName)})`);
  const parts = [
    ...(sets.length > 0 ? [bySets(grouping.id, sets)] : []),
    ...grouping.sets.filter((set) => set.length === 0).map(() => total),
  ];
  const output = [...keys, ...calls.map(({ column }) => column), grouping.id];
  return sql`SELECT ${output.map(columnName)} FROM (${join(parts, ' UNION ALL ')})`;
}

function lowerGenerate(plan: PlanOf<'generate'>, from: Sql, lowering: Lowering): Sql {
  const definition = definitionOf(plan);
  if (definition.kind !== 'table') throw new Error(`${plan.name} is not a table function`);
  const context = { settings: lowering.settings, columns: plan.columns.map(({ type }) => type) };
  const args = plan.args.map((argument) => lowerExpr(argument, lowering));
  const rows = spark.share(args, (shared) => definition.spark?.(shared, context) ?? refuseCall(plan));
  const outer = keyword(plan.outer ? 'OUTER' : '');
  const views = plan.position
    ? sql`${outer} posexplode(${rows}) numbered AS ${columnName(plan.position)}, made_row
        LATERAL VIEW OUTER inline(array(made_row))`
    : sql`${outer} inline(${rows})`;
  return sql`SELECT ${outputOf(plan).map(columnName)} ${from} LATERAL VIEW ${views} made AS ${plan.columns.map(columnName)}`;
}
