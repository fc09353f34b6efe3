// What the analyzer needs from outside: opened tables, and the values of constants.
import { columnFactory, resultColumns, type Analysis } from '../../compiler/analyzer/analysis.js';
import { constantArgumentsIn } from '../../compiler/analyzer/constant-arguments.js';
import { analyzeCast } from '../../compiler/analyzer/expressions.js';
import { analyzeConstant } from '../../compiler/analyzer/inserts.js';
import { NamedQueries } from '../../compiler/analyzer/named-queries.js';
import { analyzeQuery } from '../../compiler/analyzer/queries.js';
import { loadTables, type LoadedTables } from '../../compiler/analyzer/tables.js';
import { StatementSize } from '../../compiler/limits.js';
import { parseQueryText } from '../../compiler/parser/parse.js';
import { nodesIn, tableReferencesIn } from '../../compiler/syntax/query.js';
import type { CallExpression, Expression, TableReference } from '../../compiler/syntax/query.js';
import { NANOS_PER_MILLI } from '../../core/data/datetime.js';
import { BINARY, isPrimitive, STRING, TIMESTAMPTZ, typeName, type HiveType } from '../../core/data/types.js';
import { floorDivide, type Value } from '../../core/data/values.js';
import { invalid } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { Pacer } from '../../core/runtime/pacer.js';
import { isVolatile } from '../../functions/registry.js';
import { callSite } from '../../functions/resolve.js';
import { allColumns, isTable } from '../../spi/catalog.js';
import { literal, type Expr } from '../../spi/expr.js';
import { SINGLE_ROW } from '../../spi/plan.js';
import type { TableHandle, TimeTravel } from '../../spi/storage-handler.js';
import type { StatementContext } from '../command.js';
import { checkHasHistory, openTable, resolveRelation } from './lookup.js';

const analysisOf = (
  tables: LoadedTables,
  { settings, database, user, startedAt, readablePath, session, workload }: StatementContext,
): Analysis => ({
  environment: { settings, database, user, startedAt, readablePath },
  tables,
  newColumn: columnFactory(0, workload),
  size: new StatementSize(),
  workload,
  functions: session.functions,
  namedQueries: new NamedQueries(),
});

/** Opens the tables that `tree` reads, each version of each of them once. */
export async function beginAnalysis(tree: unknown, context: StatementContext): Promise<Analysis> {
  const opened = new Map<string, Promise<TableHandle>>();
  const pacer = new Pacer(context.signal);
  const tables = await loadTables(tree, context.database, async (reference, database) => {
    if (pacer.isOverdue()) await pacer.pause();
    const table = await resolveRelation(reference.table, { ...context, database });
    const { part } = reference.table;
    if (!isTable(table) && !reference.asOf && part === undefined) {
      context.workload.add('character in one step', table.query.text.length);
      return { ...table.query, view: table, columns: allColumns(table) };
    }
    if (!isTable(table)) checkHasHistory(table, context);
    if (reference.asOf) return openTable(table, context, { part, asOf: await timeTravel(reference.asOf, context) });
    const key = JSON.stringify([table.database, table.name, part]);
    const handle = opened.get(key) ?? openTable(table, context, { part });
    opened.set(key, handle);
    return handle;
  });
  const analysis = analysisOf(tables, context);
  const constants = new Map<Expression, Expr>();
  const trees = [tree, ...tables.viewQueries];
  if (pacer.isOverdue()) await pacer.pause();
  // Inner ones first, since an outer one may need them.
  for (const node of constantArgumentsIn(trees, analysis.functions).reverse()) {
    const expr = analyzeConstant(node, { ...analysis, constants });
    if (isPrimitive(expr.type) && !isVolatile(expr))
      constants.set(node, literal(at(await evaluate([expr], context), 0), expr.type));
  }
  if (pacer.isOverdue()) await pacer.pause();
  for (const { name, args } of nodesIn<CallExpression>(trees, ['call'])) {
    if (name === 'get_sql_schema' && args[0]) constants.set(args[0], await schemaOf(args[0], context));
  }
  if (pacer.isOverdue()) await pacer.pause();
  return { ...analysis, constants };
}

/** The columns of the query that `text` holds, as an array of the rows of get_sql_schema. */
async function schemaOf(text: Expression, context: StatementContext): Promise<Expr> {
  const query = parseQueryText(String(await evaluateConstant(text, STRING, context)));
  const columns = resultColumns(analyzeQuery(query, await beginAnalysis(query, context)), context.settings);
  const { call } = callSite('get_sql_schema', context);
  const field = (value: string, i: number) => [literal(`f${i}`, STRING), literal(Buffer.from(value), BINARY)];
  return call(
    'array',
    ...columns.map(({ name, type }) => call('named_struct', ...[name, typeName(type)].flatMap(field))),
  );
}

/** The value of a constant expression, cast to `type` or else in its own. */
export async function evaluateConstant(
  node: Expression,
  type: HiveType | undefined,
  context: StatementContext,
): Promise<Value> {
  const analysis = await beginAnalysis(node, context);
  const expr = analyzeConstant(node, analysis);
  if (tableReferencesIn(node).length > 0 || !isPrimitive(type ?? expr.type))
    throw invalid('A primitive constant is needed here', node.at);
  return at(await evaluate([type ? analyzeCast(expr, type, node.at, analysis) : expr], context), 0);
}

/** Milliseconds since 1970 of a constant time. Without a zone of its own it is in the session's. */
export async function evaluateInstant(node: Expression, context: StatementContext): Promise<number> {
  const nanos = await evaluateConstant(node, TIMESTAMPTZ, context);
  if (typeof nanos !== 'bigint') throw invalid('This is not a valid timestamp', node.at);
  return Number(floorDivide(nanos, NANOS_PER_MILLI));
}

async function timeTravel(
  { by, value }: NonNullable<TableReference['asOf']>,
  context: StatementContext,
): Promise<TimeTravel> {
  // Formats whose versions are times name them as `yyyyMMddHHmmssSSS`.
  const namesVersion = value.kind === 'literal' && typeof value.value === 'string' && /^\d{17}$/.test(value.value);
  if (by === 'time' && !namesVersion) return { by, millis: await evaluateInstant(value, context) };
  const version = String(await evaluateConstant(value, STRING, context));
  return /^-?\d+$/.test(version) ? { by: 'version', id: BigInt(version) } : { by: 'name', name: version };
}

/** The values of constant expressions of primitive types. */
export async function evaluate(constants: readonly Expr[], context: StatementContext): Promise<readonly Value[]> {
  if (constants.every((expr) => expr.kind === 'literal')) return constants.map(({ value }) => value);
  const newColumn = columnFactory();
  const assignments = constants.map((expr) => ({ column: newColumn('constant', expr.type), expr }));
  return at(await context.engine.values({ kind: 'project', input: SINGLE_ROW, assignments }, context), 0);
}
