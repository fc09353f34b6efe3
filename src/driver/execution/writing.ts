import { unsupported } from '../../core/errors.js';
import { sumOf } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import { callSite } from '../../functions/resolve.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import type { PendingWrite, WriteRequest, WrittenFile } from '../../spi/write.js';
import type { StatementContext } from '../command.js';
import { storeSources } from './materializing.js';
import { planRunner, writeFiles } from './plan-runner.js';

export type WriteMode = Partial<Pick<WriteRequest, 'overwrite' | 'partition' | 'ifNotExists'>>;

/** The request for writing the rows of `plan`; by default an append. */
export function writeRequest(plan: Plan, mode: WriteMode, context: StatementContext): WriteRequest {
  const { call, cast } = callSite('insert', context);
  const defaults = { overwrite: false, ifNotExists: false, partition: new Map() };
  return { ...defaults, ...mode, columns: outputOf(plan), settings: context.settings, call, cast };
}

export interface Write {
  readonly plan: Plan;
  readonly begin: () => Promise<PendingWrite>;
}

/** `plan` has the table's columns, in its order and types. */
export const tableWrite = (table: TableHandle, plan: Plan, mode: WriteMode, context: StatementContext): Write => ({
  plan,
  begin() {
    if (!table.beginWrite) throw unsupported(`Writing to ${fullName(table.table)}`);
    context.catalog.checkWritable(table.table);
    return table.beginWrite(writeRequest(plan, mode, context));
  },
});

/** Writes all the files first and then commits each write, so that none sees another's rows. Returns the row count. */
export async function runWrites(writes: readonly Write[], context: StatementContext): Promise<number> {
  const begun: PendingWrite[] = [];
  const written = new Map<PendingWrite, WrittenFile[]>();
  context.activity.expectSteps(...writes.map((_, i) => (writes.length > 1 ? `Write ${i + 1}` : 'Write')));
  const sources = await storeSources(
    writes.map(({ plan }) => plan),
    context,
  );
  try {
    for (const { plan, begin } of writes) {
      const pending = await begin();
      begun.push(pending);
      written.set(pending, await writeFiles(sources.attachTo(plan), pending.target, context));
    }
    for (const [pending, files] of written) {
      if (!pending.isStaged) context.beginCommit();
      await pending.commit(files, planRunner(context));
    }
    return sumOf([...written.values()].flat(), (file) => file.rows);
  } finally {
    sources.release();
    await Promise.all(begun.map((pending) => pending.close()));
  }
}
