// From a syntax tree to a plan that an engine can run.
import { columnFactory, type Analysis } from '../compiler/analyzer/analysis.js';
import { loadTables } from '../compiler/analyzer/tables.js';
import { explainPlan, scanSummary } from '../compiler/explain.js';
import { optimize } from '../compiler/optimizer/optimize.js';
import { at } from '../core/lists.js';
import type { Value } from '../core/values.js';
import type { Expr } from '../spi/expr.js';
import { scansOf, transformUp } from '../spi/plan-traversal.js';
import { SINGLE_ROW, type Plan } from '../spi/plan.js';
import type { ScanPlan } from '../spi/scan.js';
import type { StatementContext } from './command.js';
import { openTable, resolveTable } from './lookup.js';

/** Opens the tables that `tree` reads, each of them once. */
export async function beginAnalysis(tree: unknown, context: StatementContext): Promise<Analysis> {
  const opened = new Map<string, ReturnType<typeof openTable>>();
  const tables = await loadTables(tree, context.database, (reference, database) => {
    const table = resolveTable(reference.table, { ...context, database });
    const key = JSON.stringify([table.database, table.name]);
    const handle = opened.get(key) ?? openTable(table, context);
    opened.set(key, handle);
    return handle;
  });
  const { settings, database, user, startedAt } = context;
  return { environment: { settings, database, user, startedAt }, tables, newColumn: columnFactory() };
}

/** The values of constant expressions of primitive types. */
export async function evaluate(constants: readonly Expr[], context: StatementContext): Promise<readonly Value[]> {
  if (constants.every((expr) => expr.kind === 'literal')) return constants.map(({ value }) => value);
  const newColumn = columnFactory();
  const assignments = constants.map((expr) => ({ column: newColumn('constant', expr.type), expr }));
  return at(await context.engine.values({ kind: 'project', input: SINGLE_ROW, assignments }, context), 0);
}

export interface ReadyPlan {
  readonly plan: Plan;
  /** Call once the engine has stopped reading. Safe to repeat. */
  readonly release: () => void;
}

const optimized = (plan: Plan, context: StatementContext) =>
  optimize(plan, (constants) => evaluate(constants, context));

/** Optimizes a plan and gives each scan its splits. */
export async function prepare(analyzed: Plan, context: StatementContext): Promise<ReadyPlan> {
  const logical = await optimized(analyzed, context);
  // By their column lists, which a rewrite leaves as they are.
  const planned = new Map<unknown, ScanPlan>();
  const release = () => {
    for (const scan of planned.values()) scan.release?.();
    planned.clear();
  };
  try {
    for (const { table, columns, predicate } of scansOf(logical)) {
      const names = columns.flatMap(({ column, virtual }) => (virtual ? [] : [column.name]));
      if (!planned.has(columns))
        planned.set(columns, await table.planScan({ columns: names, predicate, signal: context.signal }));
    }
  } catch (error) {
    release();
    throw error;
  }
  const plan = transformUp(logical, (node) =>
    node.kind === 'scan' ? { ...node, planned: planned.get(node.columns) } : node,
  );
  for (const scan of scansOf(plan)) context.log('INFO', scanSummary(scan) ?? '');
  return { plan, release };
}

export async function withPrepared<T>(
  analyzed: Plan,
  context: StatementContext,
  work: (plan: Plan) => Promise<T>,
): Promise<T> {
  const { plan, release } = await prepare(analyzed, context);
  try {
    return await work(plan);
  } finally {
    release();
  }
}

export async function explain(analyzed: Plan, analyze: boolean, context: StatementContext): Promise<string[]> {
  if (!analyze) return explainPlan(await optimized(analyzed, context));
  const start = performance.now();
  return withPrepared(analyzed, context, async (plan) => {
    const stream = await context.engine.query(plan, context);
    let rows = 0;
    try {
      for (let batch; (batch = await stream.next());) rows += batch.rowCount;
    } finally {
      await stream.close();
    }
    return [
      ...explainPlan(plan),
      `Result: ${rows} row${rows === 1 ? '' : 's'} in ${Math.round(performance.now() - start)} ms`,
    ];
  });
}
