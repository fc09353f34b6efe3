// The values in PARTITION clauses.
import type { Expression } from '../../../compiler/syntax/query.js';
import type { PartitionClause, PartitionTerm } from '../../../compiler/syntax/table-statements.js';
import { isInteger, isText, STRING, typeName, type Field } from '../../../core/data/types.js';
import type { Value } from '../../../core/data/values.js';
import { ErrorCode, invalid, semanticError } from '../../../core/errors.js';
import { firstDuplicate, mapConcurrently } from '../../../core/lists.js';
import { allColumns, isTable, type Relation } from '../../../spi/catalog.js';
import { DEFAULT_PARTITION, partitionText, partitionValue, type PartitionKey } from '../../../spi/partition-values.js';
import type { PartitionFilter } from '../../../spi/table-definition.js';
import { evaluateConstant } from '../../analysis/analysis.js';
import { openTable } from '../../analysis/lookup.js';
import type { StatementContext } from '../../command.js';

const PARTITION_TYPE_MISMATCH = 10248;

/** Null stands for the default partition. A value that the column cannot hold is an error, not that partition. */
export async function evaluatePartitionValue(
  node: Expression,
  column: Field,
  context: StatementContext,
): Promise<Value> {
  const text = await evaluateConstant(node, STRING, context);
  if (typeof text !== 'string' || text === DEFAULT_PARTITION) return null;
  const isPlain = column.type.kind !== 'timestamptz';
  // A cast would cut '2.9' to 2, and name a partition that the statement does not mean.
  const hasFraction = isInteger(column.type) && node.kind === 'literal' && isText(node.type) && /\.\d*[1-9]/.test(text);
  const value = hasFraction
    ? null
    : ((isPlain ? partitionValue(text, column.type) : null) ?? (await evaluateConstant(node, column.type, context)));
  const name = value === null ? text : partitionText(value, column.type);
  if (name !== text && !context.settings.flag('hive.typecheck.on.insert'))
    throw invalid(
      `With hive.typecheck.on.insert=false, Hive keeps '${text}' where Skep has '${name}'. Use a string column.`,
      node.at,
    );
  if (value !== null || text === context.settings.text('hive.exec.default.partition.name')) return value;
  const problem = `Cannot add partition column ${column.name} of value '${text}' as it cannot be converted to type`;
  throw semanticError(PARTITION_TYPE_MISMATCH, `${problem} ${typeName(column.type)}`, node.at);
}

const notPartitionedBy = (column: string, table: Relation) =>
  semanticError(ErrorCode.invalidColumn, `${column} is not a partition column of ${table.name}`);

function columnOf({ column }: PartitionTerm, table: Relation): Field {
  const found = allColumns(table).find(({ name }) => name === column);
  if (found) return found;
  throw notPartitionedBy(column, table);
}

/** A handler never sees a term without a value, so it cannot check its column. */
async function requirePartitionedBy(column: string, table: Relation, context: StatementContext): Promise<void> {
  if (table.partitionColumns.some(({ name }) => name === column)) return;
  const transforms = isTable(table) ? (await openTable(table, context)).describe().partitionTransforms : [];
  if (!transforms.some((transform) => transform.column === column)) throw notPartitionedBy(column, table);
}

/** Terms without a value are left out, since they hold for every partition. */
export async function partitionFilter(
  clause: PartitionClause,
  table: Relation,
  context: StatementContext,
): Promise<PartitionFilter> {
  const conditions = await mapConcurrently(clause, async (term) => {
    const column = { ...columnOf(term, table), ...(term.transform === 'identity' ? {} : { type: STRING }) };
    if (!term.value) return requirePartitionedBy(term.column, table, context).then(() => []);
    const value = await evaluatePartitionValue(term.value, column, context);
    if (value === null && term.operator !== '=' && term.operator !== '!=')
      throw invalid(`Only = and != can be used with NULL or ${DEFAULT_PARTITION}`, term.value.at);
    return [{ ...term, value, defaultName: context.settings.text('hive.exec.default.partition.name') }];
  });
  return conditions.flat();
}

/** For statements that name partitions, as opposed to comparing them. */
export async function partitionKey(
  clause: PartitionClause,
  table: Relation,
  context: StatementContext,
): Promise<PartitionKey> {
  const repeated = firstDuplicate(clause.map(({ column }) => column));
  if (repeated !== undefined) throw invalid(`The partition column ${repeated} is given twice`);
  const odd = clause.find(({ operator, transform }) => operator !== '=' || transform !== 'identity');
  if (odd) throw invalid(`This statement needs the partition as ${odd.column} = value`);
  return new Map((await partitionFilter(clause, table, context)).map(({ column, value }) => [column, value]));
}
