// TRUNCATE, ANALYZE and MSCK.
import { scanOf } from '../../../compiler/analyzer/relations.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import type { QualifiedName } from '../../../compiler/syntax/query.js';
import { invalid, unsupported } from '../../../core/errors.js';
import { mapConcurrently, sumOf } from '../../../core/lists.js';
import { BIGINT } from '../../../core/data/types.js';
import { joinPath, locationOf, pathOf } from '../../../fs/location.js';
import { allColumns, type Table } from '../../../spi/catalog.js';
import type { Plan } from '../../../spi/plan.js';
import type { PartitionFilter } from '../../../spi/table-definition.js';
import { NativeHandle } from '../../../storage/native/handle.js';
import { filterOf, selectHolders } from '../../../storage/native/holders.js';
import { recordHolders } from '../../../storage/native/install.js';
import type { Holder } from '../../../storage/native/layouts.js';
import { repairTable as repair } from '../../../storage/native/repair.js';
import { listedAmounts, withAmounts } from '../../../storage/native/statistics.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { requireTable } from '../../analysis/lookup.js';
import { planRunner } from '../../execution/plan-runner.js';
import { withPrepared } from '../../execution/planning.js';
import { requireColumn } from './constraints.js';
import { partitionFilter, partitionKey } from './partition-clauses.js';

function requireBaseTable(name: QualifiedName, statement: string, context: StatementContext): Table {
  const table = requireTable(name, context);
  if (table.view) throw invalid(`${statement} is not supported for views`, name.at);
  return table;
}

export async function truncateTable(
  statement: StatementOf<'truncate-table'>,
  context: StatementContext,
): Promise<Command> {
  const table = requireBaseTable(statement.table, 'TRUNCATE', context);
  const handler = context.handlers.named(table.handler);
  const filter = filterOf(await partitionKey(statement.partition, table, context));
  return action(() => {
    if (!handler.truncate) throw unsupported(`TRUNCATE on a table that is STORED BY ${handler.name.toUpperCase()}`);
    return handler.truncate(table, filter, {
      settings: context.settings,
      runner: planRunner(context),
      force: statement.force,
    });
  });
}

/** The number of rows in each file that has some, by its location. */
async function countRows(table: Table, holders: readonly Holder[], context: StatementContext) {
  const analysis = await beginAnalysis(undefined, context);
  const scan = scanOf(new NativeHandle(table, context.handlers.native.store, holders), table.name, analysis);
  const keys = scan.columns.filter(({ name }) => name === 'input__file__name').map(({ column }) => column);
  const count = { column: analysis.newColumn('rows', BIGINT), name: 'count', args: [], distinct: false };
  const plan: Plan = { kind: 'aggregate', input: scan.plan, keys, calls: [count] };
  const rows = await withPrepared(plan, context, (ready) => context.engine.values(ready, context));
  return new Map(rows.map(([location, number]) => [location, Number(number)]));
}

async function gatherStatistics(table: Table, filter: PartitionFilter, scans: boolean, context: StatementContext) {
  const { store } = context.handlers.native;
  const list = (holder: Holder) => store.dataFiles(holder.location);
  const counted = scans ? selectHolders(table, filter, store) : [];
  const [filesThen, counts] = await Promise.all([mapConcurrently(counted, list), countRows(table, counted, context)]);
  const listings = new Map(counted.map(({ name }, i) => [name, JSON.stringify(filesThen[i])]));
  context.beginCommit();
  await store.change(table, async (current) => {
    const holders = await mapConcurrently(selectHolders(current, filter, store), async (holder) => {
      const files = await list(holder);
      const amounts = listedAmounts(files, holder.properties);
      const rowsOf = (name: string) => counts.get(locationOf(joinPath(pathOf(holder.location), name))) ?? 0;
      // A count says nothing about files that have changed since.
      const isCounted = listings.get(holder.name) === JSON.stringify(files);
      const rows = isCounted ? sumOf(files, ({ name }) => rowsOf(name)) : amounts.rows;
      return { ...holder, properties: withAmounts(holder.properties, { ...amounts, rows }) };
    });
    return () => recordHolders(current, holders, store);
  });
}

/** Column statistics are not kept, since no plan depends on them. Other table formats count as they commit. */
export async function analyzeTable(
  statement: StatementOf<'analyze-table'>,
  context: StatementContext,
): Promise<Command> {
  const table = requireBaseTable(statement.table, 'ANALYZE', context);
  for (const column of statement.columns) requireColumn(column, allColumns(table));
  const filter = filterOf(await partitionKey(statement.partition, table, context));
  return action(() => table.storage && gatherStatistics(table, filter, statement.scans, context));
}

export async function repairTable(statement: StatementOf<'repair-table'>, context: StatementContext): Promise<Command> {
  const { repairs, mode } = statement;
  const table = requireBaseTable(statement.table, 'MSCK', context);
  if (context.handlers.named(table.handler).isSelfDescribing) return action(() => undefined);
  const filter = await partitionFilter(statement.partition, table, context);
  const request = {
    filter,
    adds: repairs && mode !== 'drop',
    drops: repairs && mode !== 'add',
    settings: context.settings,
  };
  return action(async () => {
    context.beginCommit();
    const { notInCatalog, notOnDisk } = await repair(table, request, context.handlers.native.store);
    const report = (heading: string, names: readonly string[]) => {
      if (names.length > 0)
        context.log('INFO', `${heading}: ${names.map((name) => `${table.name}:${name}`).join('\t')}`);
    };
    report(request.adds ? 'Repair: Added partitions to metastore' : 'Partitions not in metastore', notInCatalog);
    report(
      request.drops ? 'Repair: Dropped partitions from metastore' : 'Partitions missing from filesystem',
      notOnDisk,
    );
  });
}
