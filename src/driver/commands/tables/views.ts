import { randomUUID } from 'node:crypto';
import { analyzeQuery } from '../../../compiler/analyzer/queries.js';
import { parseQueryText } from '../../../compiler/parser/parse.js';
import { tableReferencesIn, type Query } from '../../../compiler/syntax/query.js';
import type { CreateView } from '../../../compiler/syntax/table-statements.js';
import { invalid, semanticError } from '../../../core/errors.js';
import { at, firstDuplicate } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import type { Column, Table } from '../../../spi/catalog.js';
import { touched } from '../../../storage/native/statistics.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { findTable, requireDatabase, requireTable, tableName } from '../../analysis/lookup.js';
import { alreadyExists } from './create-table.js';
import { directoryName } from './databases.js';
import { checkColumnNames, declaredType, type Shape } from './table-shape.js';

const VIEW_COLUMN_MISMATCH = 10074;
const VIEW_PARTITION_MISMATCH = 10093;
const NOT_A_VIEW = 10218;

/** Refuses a query that reads a temporary table or, through any other views, the view itself. */
function checkSources(query: Query, database: string, path: readonly string[], context: StatementContext): void {
  for (const { table: name } of tableReferencesIn(query)) {
    const table = findTable({ ...name, part: undefined }, { ...context, database });
    if (table?.temporaryIn !== undefined) throw invalid(`View definition references temporary table ${table.name}`);
    if (!table?.view || isCommonTable(name, query)) continue;
    const longer = [...path, fullName(table)];
    if (path.includes(fullName(table)))
      throw invalid(`Recursive view ${at(path, 0)} detected (cycle: ${longer.join(' -> ')}).`);
    checkSources(parseQueryText(table.view.text), table.view.database, longer, context);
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
  requireDatabase(name.database, context);
  directoryName(name.name);
  const existing = mode === 'alter' ? requireTable(statement.view, context) : catalog.table(name);
  if (existing && mode === 'if-not-exists') return action(() => undefined);
  const notAView = () => semanticError(NOT_A_VIEW, `Existing table is not a view ${fullName(name)}`);
  if (existing && !existing.view && mode !== 'create') throw notAView();

  const analysis = await beginAnalysis(query, context);
  const output = analyzeQuery(query, analysis).columns;
  if (existing || context.session.temporaryTables.size > 0)
    checkSources(query, context.database, [fullName(name)], context);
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
  const view: Table = {
    ...name,
    ...shape,
    id: randomUUID(),
    kind: 'managed',
    handler: context.handlers.native.name,
    location: '',
    constraints: [],
    owner: context.user,
    createdAt: context.startedAt,
    properties: touched(properties),
    view: { text, database: context.database, sourceColumns: analysis.tables.sourceColumns() },
  };
  const replace = (old: Table): Table => {
    if (!old.view) throw notAView();
    const keys = ({ partitionColumns }: Shape) => JSON.stringify(partitionColumns.map((column) => column.name));
    if (keys(old) !== keys(shape) && catalog.partitions(old).length > 0)
      throw invalid(`Cannot replace a view with CREATE VIEW or ALTER VIEW AS SELECT if the view has partitions`);
    return { ...old, ...shape, view: view.view, properties: touched(new Map([...old.properties, ...properties])) };
  };
  return action(() => {
    if (catalog.createTable(view) || mode === 'if-not-exists') return;
    if (mode === 'create') throw alreadyExists(view);
    catalog.updateTable(name, replace);
  });
}
