import type { Analysis, AnalyzedQuery } from '../../../compiler/analyzer/analysis.js';
import { analyzeQuery } from '../../../compiler/analyzer/queries.js';
import { indent } from '../../../compiler/explain.js';
import { checkStrictly } from '../../../compiler/strict-checks.js';
import type { Query } from '../../../compiler/syntax/query.js';
import type { CreateTable } from '../../../compiler/syntax/table-statements.js';
import { STRING, type HiveType } from '../../../core/data/types.js';
import { ddlError, ErrorCode, semanticError } from '../../../core/errors.js';
import { groupBy } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import { convert } from '../../../functions/convert.js';
import { callSite } from '../../../functions/resolve.js';
import { visibleName, type Relation, type Table } from '../../../spi/catalog.js';
import { literal, type Expr } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { TableHandle } from '../../../spi/storage-handler.js';
import type { TableDefinition } from '../../../spi/table-definition.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { openTable, tableName } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { explain } from '../../execution/explaining.js';
import { runWrites, tableWrite } from '../../execution/writing.js';
import { shapeOfFile } from './like-file.js';
import { defineTable } from './table-definitions.js';
import { shapeOfQuery } from './table-shape.js';
import { openHiddenDatabase, showToSession } from './temporary-tables.js';

export const alreadyExists = (table: Relation) =>
  ddlError(`AlreadyExistsException(message:Table hive.${fullName(visibleName(table))} already exists)`);

async function isTaken(
  { table, temporary }: CreateTable,
  { catalog, session, database }: StatementContext,
): Promise<boolean> {
  const name = tableName(table, database);
  return temporary ? session.temporaryTables.has(fullName(name)) : catalog.isTaken(name);
}

/** Undefined when the name is taken and the statement allows for that. */
async function create(
  definition: TableDefinition,
  ifNotExists: boolean,
  context: StatementContext,
): Promise<Table | undefined> {
  const { table } = definition;
  if (table.temporaryIn !== undefined) await openHiddenDatabase(table.temporaryIn, context);
  const created = await context.catalog.createTable(definition);
  if (!created && !ifNotExists) throw alreadyExists(table);
  if (created?.location.endsWith(table.id))
    context.log(
      'WARN',
      `${table.location} has the files of another table, or of a dropped one, so ${table.name} is in ${created.location}`,
    );
  return created;
}

/** A SerDe that has only strings, such as OpenCSVSerde, is handed the query's values, and spells some unlike a cast. */
function asStored(value: Expr, type: HiveType, { environment }: Analysis): Expr {
  const cast = convert(value, type);
  if (type.kind !== 'string') return cast;
  const { call } = callSite('create table', environment);
  if (value.type.kind === 'boolean') return call('lower', cast);
  const isPadded = value.type.kind === 'decimal' && value.type.scale > 0;
  return isPadded ? call('rtrim', call('rtrim', cast, literal('0', STRING)), literal('.', STRING)) : cast;
}

/** The query's rows in the table's order and types, which its handler may have changed. */
function rowsFor({ columns }: TableHandle, query: AnalyzedQuery, analysis: Analysis): Plan {
  const byName = groupBy(query.columns, (column) => column.label ?? column.name);
  const assignments = columns.map(({ name, type }, i) => {
    const source = byName.get(name)?.[0] ?? query.columns[i];
    const expr = source ? asStored(source.column, type, analysis) : literal(null, type);
    return { column: analysis.newColumn(name, type), expr };
  });
  return { kind: 'project', input: query.plan, assignments };
}

async function createTableAs(statement: CreateTable, source: Query, context: StatementContext): Promise<Command> {
  const { catalog } = context;
  const analysis = await beginAnalysis(source, context);
  const query = analyzeQuery(source, analysis);
  checkStrictly(source, query.plan, context.settings);
  const definition = await defineTable(statement, shapeOfQuery(statement, query.columns), context);
  const table: Table = { ...definition.table, unfinished: true };
  const title = fullName(visibleName(table));
  if (await isTaken(statement, context)) throw semanticError(ErrorCode.tableExists, `Table already exists: ${title}`);
  return {
    explain: async (analyze) => [`Create table ${title}`, ...indent(await explain(query.plan, analyze, context))],
    async run() {
      const created = await create({ ...definition, table }, statement.ifNotExists, context);
      if (!created) return {};
      try {
        const handle = await openTable(created, context);
        const modifiedRows = await runWrites(
          [tableWrite(handle, rowsFor(handle, query, analysis), {}, context)],
          context,
        );
        await catalog.finishTable(created);
        showToSession(table, context);
        return { modifiedRows };
      } catch (error) {
        await catalog.abandonTable(created, context);
        throw error;
      }
    },
  };
}

export async function createTable(statement: CreateTable, context: StatementContext): Promise<Command> {
  if (statement.ifNotExists && (await isTaken(statement, context))) return action(() => undefined);
  if (statement.query) return createTableAs(statement, statement.query, context);
  const { likeFile, partitionColumns } = statement;
  const shape = likeFile && (await shapeOfFile(likeFile, partitionColumns, context));
  const definition = await defineTable(statement, shape, context);
  return action(async () => {
    context.beginCommit();
    if (await create(definition, statement.ifNotExists, context)) showToSession(definition.table, context);
  });
}
