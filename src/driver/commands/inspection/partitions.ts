import { analyzeSelectFrom } from '../../../compiler/analyzer/select.js';
import type { Expression, Select } from '../../../compiler/syntax/query.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { at } from '../../../core/lists.js';
import { INT } from '../../../core/data/types.js';
import { literal } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { PartitionListing } from '../../../spi/table-definition.js';
import { DEFAULT_PARTITION, unescapePathName } from '../../../storage/native/partition-values.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { listing, oneColumn, type Command, type StatementContext } from '../../command.js';
import { requireTable } from '../../analysis/lookup.js';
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

/** WHERE and ORDER BY, as a query over the partitions' values. */
async function select(
  { where, orderBy, table }: ShowPartitions,
  { columns, partitions }: PartitionListing,
  context: StatementContext,
) {
  const analysis = await beginAnalysis([where, orderBy], context);
  const refs = [{ name: POSITION, type: INT }, ...columns].map(({ name, type }) => analysis.newColumn(name, type));
  const rows = partitions.map(({ values }, i) => [i, ...values].map((value, j) => literal(value, at(refs, j).type)));
  const plan: Plan = { kind: 'values', columns: refs, rows };
  const position = { kind: 'name', name: POSITION, at: table.at } as const;
  const query: Select = {
    kind: 'select',
    at: table.at,
    distinct: false,
    items: [{ expr: position, aliases: [] }],
    where: where && withNullTests(where),
    windows: [],
  };
  const ordering = { orderBy: [...orderBy, { expr: position, descending: false }], distributeBy: [] };
  const from = { plan, columns: refs.map((column) => ({ column, name: column.name, table: table.name })) };
  const analyzed = analyzeSelectFrom(from, query, ordering, analysis);
  if (partitions.length === 0) return [];
  const positions = await withPrepared(analyzed.plan, context, (ready) => context.engine.values(ready, context));
  return positions.map(([index]) => at(partitions, Number(index)));
}

function partitionDocument(name: string) {
  const values = name.split('/').map((part) => {
    const equals = part.indexOf('=');
    return { columnName: part.slice(0, equals), columnValue: unescapePathName(part.slice(equals + 1)) };
  });
  return { name: values.map(({ columnName, columnValue }) => `${columnName}='${columnValue}'`).join(','), values };
}

export function showPartitions(statement: ShowPartitions, context: StatementContext): Command {
  const table = requireTable(statement.table, context);
  const names = async () => {
    const all = await matchingPartitions(table, statement.partition, context);
    const partitions =
      statement.where || statement.orderBy.length > 0 ? await select(statement, all, context) : all.partitions;
    const { offset, count } = statement.limit ?? { offset: 0, count: Infinity };
    return partitions.slice(offset, offset + count).map(({ name }) => name);
  };
  const shown = (name: string) => (context.settings.flag('hive.decode.partition.name') ? unescapePathName(name) : name);
  return (
    asJson(context, async () => ({ partitions: (await names()).map(partitionDocument) })) ??
    listing(['partition'], async () => oneColumn((await names()).map(shown)))
  );
}
