// Fits the rows of an INSERT to its table.
import { typeName, type Field, type HiveType } from '../../core/data/types.js';
import { ErrorCode, semanticError } from '../../core/errors.js';
import { at, firstDuplicate } from '../../core/lists.js';
import type { Pacer } from '../../core/runtime/pacer.js';
import { isCastable, prohibitedConversion } from '../../functions/coercion.js';
import { convert } from '../../functions/convert.js';
import type { Expr } from '../../spi/expr.js';
import type { Plan } from '../../spi/plan.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import type { Expression } from '../syntax/query.js';
import type { InsertClause, StatementOf } from '../syntax/statements.js';
import type { Analysis } from './analysis.js';
import { withCommonTables } from './common-tables.js';
import { defaultOf, enforcingConstraints } from './constraints.js';
import { analyzeExpression } from './expressions.js';
import { analyzeInsertedRows } from './inserted-rows.js';
import { analyzeQuery } from './queries.js';
import { analyzeRelation } from './relations.js';
import { Scope } from './scope.js';
import { evaluatedOnce } from './shared-sources.js';

export const analyzeConstant = (node: Expression, analysis: Analysis): Expr =>
  analyzeExpression(node, { analysis, scope: new Scope([]) });

/** The analysis for the clauses of an insert. Those of a multi-insert read one evaluation of its FROM. */
export function withSharedFrom({ from, clauses }: StatementOf<'insert'>, analysis: Analysis): Analysis {
  if (!from || clauses.length < 2) return analysis;
  const { plan, columns } = analyzeRelation(from, withCommonTables(at(clauses, 0).query, analysis));
  return { ...analysis, sharedFrom: { relation: from, analyzed: { plan: evaluatedOnce(plan, analysis), columns } } };
}

/** A plan whose columns are the table's, in its order and types. */
export async function analyzeInsert(
  clause: InsertClause,
  table: TableHandle,
  analysis: Analysis,
  pacer: Pacer,
): Promise<Plan> {
  const { query, partition } = clause;
  const mismatch = (problem: string) =>
    semanticError(
      ErrorCode.insertMismatch,
      `Cannot insert into target table because column number/types are different '${table.table.name}': ${problem}`,
      clause.at,
    );
  const checkFit = (from: HiveType, { name, type }: Field) => {
    const prohibited = prohibitedConversion(from, type, analysis.environment.settings);
    if (prohibited) throw mismatch(prohibited);
    if (!isCastable(from, type))
      throw mismatch(`Cannot convert column ${name} from ${typeName(from)} to ${typeName(type)}.`);
  };
  const fit = (expr: Expr, column: Field) => {
    checkFit(expr.type, column);
    return convert(expr, column.type);
  };
  const columnNamed = (name: string) => {
    const column = table.columns.find((each) => each.name === name);
    if (column) return column;
    throw semanticError(
      ErrorCode.invalidColumn,
      `Invalid column reference '${name}' in ${table.table.name}`,
      clause.at,
    );
  };

  const fixed = new Map(
    partition.flatMap(({ column, value }) =>
      value ? [[columnNamed(column), analyzeConstant(value, analysis)] as const] : [],
    ),
  );
  const dynamic = partition.flatMap(({ column, value }) => (value ? [] : [columnNamed(column)]));
  const listed = clause.columns?.map(columnNamed);
  const repeated = firstDuplicate([...(listed ?? []), ...fixed.keys()]);
  if (repeated) throw semanticError(ErrorCode.duplicateColumn, `Duplicate column name: ${repeated.name}`, clause.at);
  const given = listed
    ? [...listed, ...dynamic.filter((column) => !listed.includes(column))]
    : table.columns.filter((column) => !fixed.has(column));
  const checkWidth = (width: number) => {
    if (width !== given.length)
      throw mismatch(`Table insclause-0 has ${given.length} columns, but query has ${width} columns.`);
  };

  let input: Plan;
  let values: readonly Expr[];
  if (query.body.kind === 'values' && !query.limit) {
    const target = { columns: given, checkWidth, checkFit, defaultOf: (of: Field) => defaultOf(of, table, analysis) };
    const rows = await analyzeInsertedRows(query.body.rows, target, withCommonTables(query, analysis), pacer);
    const isLiteral = query.body.rows.every((row) => row.every(({ kind }) => kind === 'literal'));
    const columns = given.map(({ name, type }) => analysis.newColumn(name, type));
    [input, values] = [{ kind: 'values', columns, rows, isLiteral }, columns];
  } else {
    const { plan, columns } = analyzeQuery(query, analysis);
    checkWidth(columns.length);
    [input, values] = [plan, columns.map(({ column }, i) => fit(column, at(given, i)))];
  }
  const assignments = table.columns.map((column) => ({
    column: analysis.newColumn(column.name, column.type),
    expr: values[given.indexOf(column)] ?? fit(fixed.get(column) ?? defaultOf(column, table, analysis), column),
  }));
  return enforcingConstraints({ kind: 'project', input, assignments }, table, analysis);
}
