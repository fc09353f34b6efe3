// Some table formats keep a column's default in their own schema, where other engines see it.
import { parseExpressionText } from '../../../compiler/parser/parse.js';
import type { Expression } from '../../../compiler/syntax/query.js';
import { invalid } from '../../../core/errors.js';
import { typeName } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { allColumns, type Column, type Constraint, type Table } from '../../../spi/catalog.js';
import type { DeclaredColumn } from '../../../spi/table-definition.js';
import { evaluateConstant } from '../../analysis/analysis.js';
import type { StatementContext } from '../../command.js';
import { requireColumn } from './constraints.js';

function isLiteral(node: Expression): boolean {
  if (node.kind === 'cast') return isLiteral(node.operand);
  if (node.kind === 'call') return ['-', '+', 'negative', 'unhex'].includes(node.name) && node.args.every(isLiteral);
  return node.kind === 'literal';
}

/** Takes the defaults that the table's handler stores out of `constraints`. `declare` puts them on their columns. */
export async function splitStoredDefaults(
  constraints: readonly Constraint[],
  table: Table,
  context: StatementContext,
): Promise<{ constraints: Constraint[]; declare: (column: Column) => DeclaredColumn }> {
  const isStored = context.handlers.named(table.handler).storesDefaults?.(table) ?? false;
  const values = new Map<string, Value>();
  const others: Constraint[] = [];
  for (const constraint of constraints) {
    const { kind, expression = '', enabled, columns } = constraint;
    const node = isStored && kind === 'default' && enabled ? parseExpressionText(expression) : undefined;
    if (!node || !isLiteral(node)) {
      others.push(constraint);
      continue;
    }
    const { name, type } = requireColumn(columns[0] ?? '', allColumns(table));
    values.set(name, await evaluateConstant(node, type, context));
    if (values.get(name) === null && expression.toUpperCase() !== 'NULL')
      throw invalid(`The default ${expression} of ${name} is no value of the type ${typeName(type)}`);
  }
  return {
    constraints: others,
    declare: (column) => (values.has(column.name) ? { ...column, defaultValue: values.get(column.name) } : column),
  };
}
