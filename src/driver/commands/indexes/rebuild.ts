import { messageOf } from '../../../core/errors.js';
import type { IndexTable, Table } from '../../../spi/catalog.js';
import type { PartitionFilter } from '../../../spi/table-definition.js';
import { onThisMachine, type StatementContext } from '../../command.js';
import { planRunner } from '../../execution/plan-runner.js';

/** Each partition commits on its own, so a rebuild that is cut short keeps what it has done. */
export async function rebuild(
  base: Table,
  index: IndexTable,
  filter: PartitionFilter,
  context: StatementContext,
): Promise<void> {
  // Only the local engine knows offsets, and INT64 timestamps would round the keys.
  const settings = onThisMachine(context).settings.with('hive.parquet.write.int64.timestamp', 'false');
  const work = await context.catalog.nativeWriter.beginIndexRebuild(
    base,
    index,
    filter,
    planRunner({ ...context, settings }),
  );
  const { stale } = work;
  const titleOf = (partition: string) => `Index ${index.index.name}${partition && ` (${partition})`}`;
  if (stale.length === 0) return context.log('INFO', `${titleOf('')} is up to date`);
  context.activity.expectSteps(...stale.map(titleOf));
  for (const partition of stale) {
    const { read, files } = await work.redo(partition);
    context.log('INFO', `${titleOf(partition)}: read ${read} of ${files} files`);
  }
}

/** Call after a write has committed. It stands whatever becomes of the indexes, so their failures are only logged. */
export async function autoUpdateIndexes(base: Table, context: StatementContext): Promise<void> {
  if (!context.settings.flag('hive.optimize.index.autoupdate')) return;
  for (const index of await context.catalog.indexesOf(base)) {
    await rebuild(base, index, [], context).catch((error: unknown) =>
      context.log('WARN', `The index ${index.index.name} was not rebuilt. ${messageOf(error)}`),
    );
  }
}
