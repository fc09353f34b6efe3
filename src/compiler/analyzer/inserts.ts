// Fits the rows of an INSERT to its table.
import { ErrorCode, semanticError } from '../../core/errors.js';
import { at, firstDuplicate } from '../../core/lists.js';
import { typeName, type Field } from '../../core/types.js';
import { isCastable, prohibitedConversion } from '../../functions/coercion.js';
import { convert } from '../../functions/convert.js';
import type { Expr } from '../../spi/expr.js';
import type { Plan } from '../../spi/plan.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import type { Expression } from '../syntax/query.js';
import type { InsertClause } from '../syntax/statements.js';
import type { Analysis } from './analysis.js';
import { defaultOf, enforcingConstraints, isDefaultKeyword } from './constraints.js';
import { analyzeExpression } from './expressions.js';
import { analyzeQuery, withCommonTables } from './queries.js';
import { Scope } from './scope.js';

export const analyzeConstant = (node: Expression, analysis: Analysis): Expr =>
  analyzeExpression(node, { analysis, scope: new Scope([]) });

/** A plan whose columns are the table's, in its order and types. */
export function analyzeInsert(clause: InsertClause, table: TableHandle, analysis: Analysis): Plan {
  const { query, partition } = clause;
  const mismatch = (problem: string) =>
    semanticError(
      ErrorCode.insertMismatch,
      `Cannot insert into target table because column number/types are different '${table.table.name}': ${problem}`,
      clause.at,
    );
  const fit = (expr: Expr, { name, type }: Field) => {
    const prohibited = prohibitedConversion(expr.type, type, analysis.environment.settings);
    if (prohibited) throw mismatch(prohibited);
    if (isCastable(expr.type, type)) return convert(expr, type);
    throw mismatch(`Cannot convert column ${name} from ${typeName(expr.type)} to ${typeName(type)}.`);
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
  const fitRow = (row: readonly Expr[]) => {
    if (row.length === given.length) return row.map((expr, i) => fit(expr, at(given, i)));
    throw mismatch(`Table insclause-0 has ${given.length} columns, but query has ${row.length} columns.`);
  };

  let input: Plan;
  let values: readonly Expr[];
  if (query.body.kind === 'values' && !query.limit) {
    // Each cell goes straight to its column's type; a common type first could lose digits.
    const within = withCommonTables(query, analysis);
    const rows = query.body.rows.map((row) =>
      fitRow(
        row.map((cell, i) =>
          isDefaultKeyword(cell) && given[i] ? defaultOf(given[i], table, analysis) : analyzeConstant(cell, within),
        ),
      ),
    );
    const columns = given.map(({ name, type }) => analysis.newColumn(name, type));
    [input, values] = [{ kind: 'values', columns, rows }, columns];
  } else {
    const { plan, columns } = analyzeQuery(query, analysis);
    [input, values] = [plan, fitRow(columns.map(({ column }) => column))];
  }
  const assignments = table.columns.map((column) => ({
    column: analysis.newColumn(column.name, column.type),
    expr: values[given.indexOf(column)] ?? fit(fixed.get(column) ?? defaultOf(column, table, analysis), column),
  }));
  return enforcingConstraints({ kind: 'project', input, assignments }, table, analysis);
}
