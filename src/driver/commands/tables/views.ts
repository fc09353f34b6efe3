import { randomUUID } from 'node:crypto';
import { directoryName } from '../../../catalog/directories.js';
import { analyzeQuery } from '../../../compiler/analyzer/queries.js';
import { parseQueryText } from '../../../compiler/parser/parse.js';
import { tableReferencesIn, type Query } from '../../../compiler/syntax/query.js';
import type { CreateView } from '../../../compiler/syntax/table-statements.js';
import { invalid, semanticError } from '../../../core/errors.js';
import { at, firstDuplicate } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import { type Column, isTable, isTemporary, type View } from '../../../spi/catalog.js';
import { touched } from '../../../spi/statistics.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { findRelation, requireDatabase, requireRelation, tableName } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { alreadyExists } from './create-table.js';
import { checkColumnNames, declaredType, type Shape } from './table-shape.js';

const VIEW_COLUMN_MISMATCH = 10074;
const VIEW_PARTITION_MISMATCH = 10093;
const NOT_A_VIEW = 10218;

/** Refuses a query that reads a temporary table or, through any other views, the view itself. */
async function checkSources(
  query: Query,
  database: string,
  path: readonly string[],
  context: StatementContext,
): Promise<void> {
  for (const { table: name } of tableReferencesIn(query)) {
    const table = await findRelation({ ...name, part: undefined }, { ...context, database });
    if (table && isTemporary(table)) throw invalid(`View definition references temporary table ${table.name}`);
    if (table?.kind !== 'view' || isCommonTable(name, query)) continue;
    const longer = [...path, fullName(table)];
    if (path.includes(fullName(table)))
      throw invalid(`Recursive view ${at(path, 0)} detected (cycle: ${longer.join(' -> ')}).`);
    await checkSources(parseQueryText(table.query.text), table.query.database, longer, context);
  }
}

const isCommonTable = (name: { readonly database?: string | undefined; readonly name: string }, query: Query) =>
  name.database === undefined && query.with.some((common) => common.name === name.name);

function shapeOf(found: readonly Column[], given: CreateView['columns'], partitionNames: readonly string[]): Shape {
  if (given && given.length !== found.length) {
    const problem = 'The number of columns produced by the SELECT clause does not match the number of column names';
    throw semanticError(VIEW_COLUMN_MISMATCH, `${problem} specified by CREATE VIEW`);
  }
  const all = found.map((column, i) => ({ ...column, ...given?.[i] }));
  checkColumnNames(all);
  const split = all.length - partitionNames.length;
  if (split < 1 || partitionNames.some((name, i) => all[split + i]?.name !== name))
    throw semanticError(VIEW_PARTITION_MISMATCH, 'Rightmost columns in view output do not match PARTITIONED ON clause');
  return { columns: all.slice(0, split), partitionColumns: all.slice(split) };
}

export async function createView(statement: CreateView, context: StatementContext): Promise<Command> {
  const { catalog } = context;
  const { mode, query, text, comment } = statement;
  const name = tableName(statement.view, context.database);
  await requireDatabase(name.database, context);
  directoryName(name.name);
  const existing = await (mode === 'alter' ? requireRelation(statement.view, context) : catalog.relation(name));
  if (existing && mode === 'if-not-exists') return action(() => undefined);
  const notAView = () => semanticError(NOT_A_VIEW, `Existing table is not a view ${fullName(name)}`);
  if (existing && isTable(existing) && mode !== 'create') throw notAView();

  const analysis = await beginAnalysis(query, context);
  const output = analyzeQuery(query, analysis).columns;
  if (existing || context.session.temporaryTables.size > 0)
    await checkSources(query, context.database, [fullName(name)], context);
  const names = output.map((each) => each.name);
  // A table numbers the names that repeat; a view refuses them, as in Hive.
  const isRepeated = firstDuplicate(names) !== undefined;
  const found = output.map((each) => ({
    name: (!isRepeated && each.label) || each.name,
    type: declaredType(each.column.type),
  }));
  const shape = shapeOf(found, statement.columns, statement.partitionNames);
  const properties = new Map([
    ...statement.properties,
    ...(comment === undefined ? [] : [['comment', comment] as const]),
  ]);
  const view: View = {
    ...name,
    ...shape,
    id: randomUUID(),
    version: 0,
    kind: 'view',
    owner: context.user,
    createdAt: context.startedAt,
    properties: touched(properties),
    query: { text, database: context.database, sourceColumns: analysis.tables.sourceColumns() },
  };
  return action(async () => {
    if ((await catalog.createView(view)) || mode === 'if-not-exists') return;
    if (mode === 'create') throw alreadyExists(view);
    const old = await catalog.relation(name);
    if (old?.kind !== 'view') throw notAView();
    await catalog.replaceView(old, view);
  });
}
