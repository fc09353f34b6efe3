// TRUNCATE, ANALYZE and MSCK.
import { scanOf } from '../../../compiler/analyzer/relations.js';
import type { StatementOf } from '../../../compiler/syntax/statements.js';
import { BIGINT } from '../../../core/data/types.js';
import { unsupported } from '../../../core/errors.js';
import { allColumns } from '../../../spi/catalog.js';
import { filterOf } from '../../../spi/partition-values.js';
import type { Plan } from '../../../spi/plan.js';
import type { TableHandle } from '../../../spi/storage-handler.js';
import { beginAnalysis } from '../../analysis/analysis.js';
import { requireTable } from '../../analysis/lookup.js';
import { action, type Command, type StatementContext } from '../../command.js';
import { planRunner } from '../../execution/plan-runner.js';
import { withPrepared } from '../../execution/planning.js';
import { requireColumn } from './constraints.js';
import { partitionFilter, partitionKey } from './partition-clauses.js';

/** The most partitions that MSCK names in one line of the log. */
const MAX_REPORTED = 10_000;

export async function truncateTable(
  statement: StatementOf<'truncate-table'>,
  context: StatementContext,
): Promise<Command> {
  const table = await requireTable(statement.table, 'TRUNCATE', context);
  const filter = filterOf(await partitionKey(statement.partition, table, context));
  return action(() => {
    const handler = context.catalog.writerOf(table);
    if (!handler.truncate) throw unsupported(`TRUNCATE on a table that is STORED BY ${handler.name.toUpperCase()}`);
    return handler.truncate(table, filter, {
      settings: context.settings,
      runner: planRunner(context),
      force: statement.force,
    });
  });
}

/** The number of rows in each file that has some, by its location. */
async function countRows(source: TableHandle, context: StatementContext) {
  const analysis = await beginAnalysis(undefined, context);
  const scan = scanOf(source, source.table.name, analysis);
  const keys = scan.columns.filter(({ name }) => name === 'input__file__name').map(({ column }) => column);
  const count = { column: analysis.newColumn('rows', BIGINT), name: 'count', args: [], distinct: false };
  const plan: Plan = { kind: 'aggregate', input: scan.plan, keys, calls: [count] };
  const rows = await withPrepared(plan, context, (ready) => context.engine.values(ready, context));
  return new Map(rows.map(([location = null, number]) => [location, Number(number)]));
}

/** Column statistics are not kept, since no plan depends on them. Other table formats count as they commit. */
export async function analyzeTable(
  statement: StatementOf<'analyze-table'>,
  context: StatementContext,
): Promise<Command> {
  const table = await requireTable(statement.table, 'ANALYZE', context);
  for (const column of statement.columns) requireColumn(column, allColumns(table));
  const filter = filterOf(await partitionKey(statement.partition, table, context));
  const counter = statement.scans ? (source: TableHandle) => countRows(source, context) : undefined;
  return action(
    () => table.storage && context.catalog.nativeWriter.analyze(table, filter, planRunner(context), counter),
  );
}

export async function repairTable(statement: StatementOf<'repair-table'>, context: StatementContext): Promise<Command> {
  const { repairs, mode } = statement;
  const table = await requireTable(statement.table, 'MSCK', context);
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
    const { notInCatalog, notOnDisk, dropped } = await context.catalog.nativeWriter.repair(table, request);
    const report = (heading: string, names: readonly string[]) => {
      const shown = names.slice(0, MAX_REPORTED).map((name) => `${table.name}:${name}`);
      if (names.length > shown.length) shown.push(`and ${names.length - shown.length} more`);
      if (names.length > 0) context.log('INFO', `${heading}: ${shown.join('\t')}`);
    };
    report('Passed over, since they hold dropped rows', dropped);
    report(request.adds ? 'Repair: Added partitions to metastore' : 'Partitions not in metastore', notInCatalog);
    report(
      request.drops ? 'Repair: Dropped partitions from metastore' : 'Partitions missing from filesystem',
      notOnDisk,
    );
  });
}
