// Checks constraints as they are declared.
import { randomUUID } from 'node:crypto';
import { analyzeExpression } from '../../../compiler/analyzer/expressions.js';
import { analyzeConstant } from '../../../compiler/analyzer/inserts.js';
import { Scope } from '../../../compiler/analyzer/scope.js';
import { parseExpressionText } from '../../../compiler/parser/parse.js';
import { tableReferencesIn } from '../../../compiler/syntax/query.js';
import type { ConstraintClause } from '../../../compiler/syntax/table-statements.js';
import { isPrimitive, typeName } from '../../../core/data/types.js';
import { ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { firstDuplicate } from '../../../core/lists.js';
import { fullName } from '../../../core/names.js';
import { isCastable } from '../../../functions/coercion.js';
import { allColumns, type Column, type Constraint, type Table } from '../../../spi/catalog.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { requireRelation, tableName } from '../../analysis/lookup.js';
import type { StatementContext } from '../../command.js';

const NAME_PREFIXES: Readonly<Record<Constraint['kind'], string>> = {
  'primary-key': 'pk',
  unique: 'uk',
  'foreign-key': 'fk',
  'not-null': 'nn',
  default: 'dc',
  check: 'ch',
};

export function requireColumn(name: string, columns: readonly Column[]): Column {
  const column = columns.find((each) => each.name === name);
  if (!column) throw semanticError(ErrorCode.invalidColumn, `Invalid column reference ${name}`);
  return column;
}

/** Throws unless the expression of a DEFAULT or CHECK fits the table's columns. */
export async function checkExpression(
  { kind, expression, columns }: Pick<Constraint, 'kind' | 'expression' | 'columns'>,
  table: Table,
  context: StatementContext,
): Promise<void> {
  if (expression === undefined) return;
  const node = parseExpressionText(expression);
  if (tableReferencesIn(node).length > 0) throw invalid(`A constraint cannot hold a subquery: ${expression}`);
  // A write analyzes the text again, and computes no constant arguments for it.
  const analysis = await beginAnalysis(undefined, context);
  if (kind === 'default') {
    const [{ type }, column] = [analyzeConstant(node, analysis), requireColumn(columns[0] ?? '', allColumns(table))];
    if (isPrimitive(column.type) && isCastable(type, column.type)) return;
    throw invalid(`Invalid type: ${typeName(type)} for default value: ${expression} of ${column.name}`);
  }
  const visible = allColumns(table).map(({ name, type }) => ({
    name,
    table: table.name,
    column: analysis.newColumn(name, type),
  }));
  const { type } = analyzeExpression(node, { analysis, scope: new Scope(visible) });
  if (type.kind !== 'boolean') throw invalid(`Only boolean type is supported for CHECK constraint: ${expression}`);
}

async function resolveReferences(
  clause: ConstraintClause,
  table: Table,
  context: StatementContext,
): Promise<Constraint['references']> {
  if (!clause.references) return undefined;
  const { table: name, columns } = clause.references;
  const isOwn = fullName(tableName(name, context.database)) === fullName(table);
  const parent = isOwn ? table : await requireRelation(name, context);
  for (const column of columns) requireColumn(column, allColumns(parent));
  if (columns.length !== clause.columns.length)
    throw invalid('The number of foreign key columns should be same as number of parent key columns');
  return { database: parent.database, name: parent.name, columns };
}

/** The constraints that `clauses` add to `table`, which has its columns already. */
export async function resolveConstraints(
  clauses: readonly ConstraintClause[],
  table: Table,
  context: StatementContext,
): Promise<Constraint[]> {
  const added: Constraint[] = [];
  for (const clause of clauses) {
    for (const column of clause.columns) requireColumn(column, allColumns(table));
    await checkExpression(clause, table, context);
    const name = clause.name ?? `${NAME_PREFIXES[clause.kind]}_${randomUUID().slice(0, 13).replace('-', '_')}`;
    added.push({ ...clause, name, references: await resolveReferences(clause, table, context) });
  }
  const all = [...table.constraints, ...added];
  const repeated = firstDuplicate(all.map(({ name }) => name));
  if (repeated !== undefined) throw invalid(`Constraint name already exists: ${repeated}`);
  if (all.filter(({ kind }) => kind === 'primary-key').length > 1)
    throw invalid(`Primary key already exists for: ${table.name}`);
  const twice = firstDuplicate(all.flatMap(({ kind, columns }) => (kind === 'default' ? columns : [])));
  if (twice !== undefined) throw invalid(`The column ${twice} has a default value already`);
  return added;
}
