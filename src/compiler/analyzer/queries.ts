// Whole queries: common tables, set operations, VALUES, ordering and limits.
import { typeName, VOID, type HiveType } from '../../core/data/types.js';
import { invalid, type Position } from '../../core/errors.js';
import { at } from '../../core/lists.js';
import { unionType } from '../../functions/coercion.js';
import { convert } from '../../functions/convert.js';
import type { Expr } from '../../spi/expr.js';
import { keep, type Plan } from '../../spi/plan.js';
import type { Query, QueryBody, Select, SetOperation, Values } from '../syntax/query.js';
import type { Analysis, AnalyzedQuery } from './analysis.js';
import { withoutRepeats } from './column-names.js';
import { withCommonTables } from './common-tables.js';
import { analyzeExpression } from './expressions.js';
import { Scope } from './scope.js';
import { analyzeSelect, analyzeSelectFrom } from './select.js';

const UNORDERED = { orderBy: [], distributeBy: [] };

export function analyzeQuery(query: Query, enclosing: Analysis): AnalyzedQuery {
  const { body, limit } = query;
  const analysis = withCommonTables(query, enclosing);
  const { plan, columns } = analysis.size.nested(() =>
    body.kind === 'select' ? analyzeSelect(body, query, analysis) : analyzeOrdered(query, analysis),
  );
  return { plan: limit ? { kind: 'limit', input: plan, ...limit } : plan, columns };
}

function analyzeOrdered(query: Query, analysis: Analysis): AnalyzedQuery {
  // The query has counted as a level of nesting already.
  const body =
    query.body.kind === 'set-operation' ? analyzeSetOperation(query.body, analysis) : analyzeBody(query.body, analysis);
  if (query.orderBy.length === 0) return body;
  const items = [{ expr: { kind: 'star', at: query.at }, aliases: [] }] as const;
  const everything: Select = { kind: 'select', at: query.at, distinct: false, items, windows: [] };
  return analyzeSelectFrom(body, everything, query, analysis);
}

function analyzeBody(body: QueryBody, analysis: Analysis): AnalyzedQuery {
  switch (body.kind) {
    case 'select':
      return analyzeSelect(body, UNORDERED, analysis);
    case 'query':
      return analyzeQuery(body, analysis);
    case 'values':
      return analyzeValues(body, analysis);
    case 'set-operation':
      return analysis.size.nested(() => analyzeSetOperation(body, analysis));
  }
}

/** The query's plan with each column replaced by what `restate` makes of it. */
export function withColumns(
  { plan, columns }: AnalyzedQuery,
  restate: (column: Expr, position: number) => Expr,
  { newColumn }: Analysis,
): Plan {
  const assignments = columns.map(({ column, name }, i) => {
    const expr = restate(column, i);
    return expr === column ? keep(column) : { column: newColumn(name, expr.type), expr };
  });
  return assignments.every(({ column, expr }) => column === expr)
    ? plan
    : { kind: 'project', input: plan, assignments };
}

/** The type of each column over all rows or branches. */
function commonTypes(rows: readonly (readonly Expr[])[], what: string, position: Position): HiveType[] {
  const width = at(rows, 0).length;
  const uneven = rows.find((row) => row.length !== width);
  if (uneven)
    throw invalid(`Schema of both sides of ${what} should match: ${width} and ${uneven.length} columns`, position);
  return at(rows, 0).map((_, i) =>
    rows.reduce<HiveType>((type, row) => {
      const other = at(row, i).type;
      const common = unionType(type, other);
      if (common) return common;
      const problem = `Column ${i + 1} is of type ${typeName(type)} on one side and ${typeName(other)} on the other`;
      throw invalid(`Schema of both sides of ${what} should match: ${problem}`, position);
    }, VOID),
  );
}

function analyzeValues({ rows: written, names, at: position }: Values, analysis: Analysis): AnalyzedQuery {
  const place = { analysis, scope: new Scope([], analysis.outer?.scope) };
  const rows = written.map((row) => row.map((cell) => analyzeExpression(cell, place)));
  const types = commonTypes(rows, 'VALUES', position);
  const columns = types.map((type, i) => analysis.newColumn(names[i] ?? `col${i + 1}`, type));
  return {
    plan: { kind: 'values', columns, rows: rows.map((row) => row.map((cell, i) => convert(cell, at(types, i)))) },
    columns: columns.map((column) => ({ column, name: column.name })),
  };
}

function analyzeSetOperation(operation: SetOperation, analysis: Analysis): AnalyzedQuery {
  const { operator, all } = operation;
  const bodies = [operation.right];
  let { left } = operation;
  for (; left.kind === 'set-operation' && left.operator === operator && left.all === all; left = left.left) {
    bodies.unshift(left.right);
  }
  const branches = [left, ...bodies].map((body) => analyzeBody(body, analysis));
  const rows = branches.map((branch) => branch.columns.map(({ column }) => column));
  const types = commonTypes(rows, operator, operation.at);
  const names = withoutRepeats(at(branches, 0).columns.map(({ name }) => name));
  const columns = names.map((name, i) => analysis.newColumn(name, at(types, i)));
  const inputs = branches.map((branch) => withColumns(branch, (column, i) => convert(column, at(types, i)), analysis));
  return {
    plan: { kind: 'set-operation', operator, all, inputs, columns },
    columns: columns.map((column) => ({ column, name: column.name })),
  };
}
