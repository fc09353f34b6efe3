import type { Analysis } from '../../../compiler/analyzer/analysis.js';
import { analyzeCondition, analyzeExpression } from '../../../compiler/analyzer/expressions.js';
import { Scope } from '../../../compiler/analyzer/scope.js';
import { StatementSize } from '../../../compiler/limits.js';
import type { Expression } from '../../../compiler/syntax/query.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { INT, isPrimitive } from '../../../core/data/types.js';
import { compareValues, type Value } from '../../../core/data/values.js';
import { invalid } from '../../../core/errors.js';
import { at, chunksOf } from '../../../core/lists.js';
import { Pacer } from '../../../core/runtime/pacer.js';
import { sortKeyOf } from '../../../compiler/analyzer/expressions.js';
import { literal, TRUE } from '../../../spi/expr.js';
import { DEFAULT_PARTITION, unescapePathName } from '../../../spi/partition-values.js';
import type { Plan } from '../../../spi/plan.js';
import type { PartitionListing } from '../../../spi/table-definition.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { requireRelation } from '../../analysis/lookup.js';
import { listing, type Command, type StatementContext } from '../../command.js';
import { withPrepared } from '../../execution/planning.js';
import { asJson } from './json.js';
import { matchingPartitions } from './table-facts.js';

type ShowPartitions = StatementOf<'show-partitions'>;

const POSITION = 'partition position';

/** Here, and only here, a condition can name the partition of NULL. */
function withNullTests(node: Expression): Expression {
  if (node.kind !== 'call') return node;
  const others = node.args.filter((each) => each.kind !== 'literal' || each.value !== DEFAULT_PARTITION);
  const test = node.name === '=' ? 'isnull' : node.name === '<>' ? 'isnotnull' : undefined;
  return test && others.length === 1
    ? { ...node, name: test, args: others }
    : { ...node, args: node.args.map(withNullTests) };
}

type Listed = PartitionListing['partitions'][number];

/** The engine tests this many partitions at a time, since it takes them as one statement. */
const BATCH_SIZE = 2048;

/** Those of some partitions that pass WHERE, each with its values of ORDER BY. */
async function tested(
  { where, orderBy, table }: ShowPartitions,
  { columns, partitions }: PartitionListing,
  analysis: Analysis,
  context: StatementContext,
): Promise<{ partition: Listed; keys: Value[] }[]> {
  const refs = [{ name: POSITION, type: INT }, ...columns].map(({ name, type }) => analysis.newColumn(name, type));
  const rows = partitions.map(({ values }, i) => [i, ...values].map((value, j) => literal(value, at(refs, j).type)));
  const place = {
    analysis,
    scope: new Scope(refs.map((column) => ({ column, name: column.name, table: table.name }))),
  };
  const values: Plan = { kind: 'values', columns: refs, rows };
  const input: Plan = where
    ? { kind: 'filter', input: values, condition: analyzeCondition(withNullTests(where), place) }
    : values;
  const outputs = [at(refs, 0), ...orderBy.map(({ expr }) => analyzeExpression(expr, place))];
  if (!outputs.every(({ type }) => isPrimitive(type)))
    throw invalid('Partitions can only be ordered by primitive values');
  if (partitions.length === 0) return [];
  const assignments = outputs.map((expr) => ({ column: analysis.newColumn('key', expr.type), expr }));
  const found = await withPrepared({ kind: 'project', input, assignments }, context, (ready) =>
    context.engine.values(ready, context),
  );
  return found
    .sort(([a], [b]) => Number(a) - Number(b))
    .map(([index, ...keys]) => ({ partition: at(partitions, Number(index)), keys }));
}

/** WHERE and ORDER BY, over the partitions' values. */
async function select(
  statement: ShowPartitions,
  { columns, partitions }: PartitionListing,
  context: StatementContext,
): Promise<Listed[]> {
  const analysis = await beginAnalysis([statement.where, statement.orderBy], context);
  const passing: { partition: Listed; keys: Value[] }[] = [];
  for (const batch of partitions.length > 0 ? chunksOf(partitions, BATCH_SIZE) : [[]])
    passing.push(
      ...(await tested(statement, { columns, partitions: batch }, { ...analysis, size: new StatementSize() }, context)),
    );
  const order = statement.orderBy.map((item) => sortKeyOf(item, TRUE, analysis));
  const compare = (first: readonly Value[], second: readonly Value[]) => {
    for (const [i, { descending, nullsFirst }] of order.entries()) {
      const [a, b] = [at(first, i), at(second, i)];
      const sign =
        a === null || b === null
          ? (Number(b === null) - Number(a === null)) * (nullsFirst ? 1 : -1)
          : compareValues(a, b) * (descending ? -1 : 1);
      if (sign !== 0) return sign;
    }
    return 0;
  };
  return (await new Pacer(context.signal).sort(passing, (a, b) => compare(a.keys, b.keys))).map(
    ({ partition }) => partition,
  );
}

function partitionDocument(name: string) {
  const values = name.split('/').map((part) => {
    const equals = part.indexOf('=');
    return { columnName: part.slice(0, equals), columnValue: unescapePathName(part.slice(equals + 1)) };
  });
  return { name: values.map(({ columnName, columnValue }) => `${columnName}='${columnValue}'`).join(','), values };
}

export async function showPartitions(statement: ShowPartitions, context: StatementContext): Promise<Command> {
  const table = await requireRelation(statement.table, context);
  const names = async () => {
    const all = await matchingPartitions(table, statement.partition, context);
    const partitions =
      statement.where || statement.orderBy.length > 0 ? await select(statement, all, context) : all.partitions;
    const { offset, count } = statement.limit ?? { offset: 0, count: Infinity };
    return partitions.slice(offset, offset + count).map(({ name }) => name);
  };
  const isDecoded = context.settings.flag('hive.decode.partition.name');
  const rowOf = (name: string) => [isDecoded ? unescapePathName(name) : name];
  return (
    asJson(context, async () => ({ partitions: (await names()).map(partitionDocument) })) ??
    listing(['partition'], async () => new Pacer(context.signal).map(await names(), rowOf))
  );
}
