import type { Analysis, AnalyzedQuery } from '../../../compiler/analyzer/analysis.js';
import { analyzeQuery } from '../../../compiler/analyzer/queries.js';
import { indent } from '../../../compiler/explain.js';
import { checkStrictly } from '../../../compiler/strict-checks.js';
import type { Query } from '../../../compiler/syntax/query.js';
import type { CreateTable } from '../../../compiler/syntax/table-statements.js';
import { ddlError, ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { fullName } from '../../../core/names.js';
import { STRING, type HiveType } from '../../../core/data/types.js';
import { convert } from '../../../functions/convert.js';
import { callSite } from '../../../functions/resolve.js';
import { visibleName, type Table } from '../../../spi/catalog.js';
import { literal, type Expr } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { TableHandle } from '../../../spi/storage-handler.js';
import type { TableDefinition } from '../../../spi/table-definition.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { explain } from '../../execution/explaining.js';
import { openTable, tableName } from '../../analysis/lookup.js';
import { runWrites, tableWrite } from '../../execution/writing.js';
import { shapeOfFile } from './like-file.js';
import { defineTable } from './table-definitions.js';
import { shapeOfQuery } from './table-shape.js';
import { openHiddenDatabase, showToSession } from './temporary-tables.js';

export const alreadyExists = (table: Table) =>
  ddlError(`AlreadyExistsException(message:Table hive.${fullName(visibleName(table))} already exists)`);

/** The ids of tables that were neither filled nor dropped, as on a full disk. Each gives way when its name is wanted. */
const abandoned = new Set<string>();

async function dropAbandoned({ table }: CreateTable, context: StatementContext): Promise<void> {
  const holder = context.catalog.table(tableName(table, context.database));
  if (!holder?.unfinished) return;
  if (!abandoned.has(holder.id)) return context.handlers.dropIfStranded(holder);
  await context.handlers.named(holder.handler).drop(holder, context);
  abandoned.delete(holder.id);
}

function isTaken({ table, temporary }: CreateTable, { catalog, session, database }: StatementContext): boolean {
  const name = tableName(table, database);
  return temporary ? session.temporaryTables.has(fullName(name)) : catalog.table(name) !== undefined;
}

/** False when the name is taken and the statement allows for that. */
async function create(definition: TableDefinition, ifNotExists: boolean, context: StatementContext): Promise<boolean> {
  const { table } = definition;
  if (table.temporaryIn !== undefined) openHiddenDatabase(table.temporaryIn, context);
  const created = !context.catalog.table(table) && (await context.handlers.named(table.handler).create(definition));
  if (!created && !ifNotExists) throw alreadyExists(table);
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
  const assignments = columns.map(({ name, type }, i) => {
    const source = query.columns.find((column) => (column.label ?? column.name) === name) ?? query.columns[i];
    const expr = source ? asStored(source.column, type, analysis) : literal(null, type);
    return { column: analysis.newColumn(name, type), expr };
  });
  return { kind: 'project', input: query.plan, assignments };
}

async function createTableAs(statement: CreateTable, source: Query, context: StatementContext): Promise<Command> {
  const { catalog, handlers } = context;
  const analysis = await beginAnalysis(source, context);
  const query = analyzeQuery(source, analysis);
  checkStrictly(source, query.plan, context.settings);
  const definition = await defineTable(statement, shapeOfQuery(statement, query.columns), context);
  const table: Table = { ...definition.table, unfinished: true };
  const title = fullName(visibleName(table));
  if (isTaken(statement, context)) throw semanticError(ErrorCode.tableExists, `Table already exists: ${title}`);
  return {
    explain: async (analyze) => [`Create table ${title}`, ...indent(await explain(query.plan, analyze, context))],
    async run() {
      if (table.storage && !catalog.table(table) && (await handlers.native.store.dataFiles(table.location)).length > 0)
        throw invalid(
          `CREATE-TABLE-AS-SELECT cannot create table with location to a non-empty directory: ${table.location}`,
        );
      if (!(await create({ ...definition, table }, statement.ifNotExists, context))) return {};
      const created = catalog.table(table) ?? table;
      try {
        const handle = await openTable(created, context);
        const modifiedRows = await runWrites(
          [tableWrite(handle, rowsFor(handle, query, analysis), {}, context)],
          context,
        );
        catalog.updateTable(table, (filled) => ({ ...filled, unfinished: undefined }));
        showToSession(table, context);
        return { modifiedRows };
      } catch (error) {
        await handlers
          .named(table.handler)
          .drop(created, context)
          .catch(() => abandoned.add(created.id));
        throw error;
      }
    },
  };
}

export async function createTable(statement: CreateTable, context: StatementContext): Promise<Command> {
  await dropAbandoned(statement, context);
  if (statement.ifNotExists && isTaken(statement, context)) return action(() => undefined);
  if (statement.query) return createTableAs(statement, statement.query, context);
  const { likeFile, partitionColumns } = statement;
  const shape = likeFile && (await shapeOfFile(likeFile, partitionColumns, context));
  const definition = await defineTable(statement, shape, context);
  return action(async () => {
    context.beginCommit();
    if (await create(definition, statement.ifNotExists, context)) showToSession(definition.table, context);
  });
}
