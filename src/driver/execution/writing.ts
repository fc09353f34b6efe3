import { unsupported } from '../../core/errors.js';
import { at, mapConcurrently, sumOf } from '../../core/lists.js';
import { fullName } from '../../core/names.js';
import { outputOf, type Plan } from '../../spi/plan.js';
import type { TableHandle } from '../../spi/storage-handler.js';
import type { PendingWrite, WriteRequest, WrittenFile } from '../../spi/write.js';
import type { StatementContext } from '../command.js';
import { storeSources } from './materializing.js';
import { fileWrite, planRunner, writeFiles, type FileWrite } from './plan-runner.js';

export type WriteMode = Partial<Pick<WriteRequest, 'overwrite' | 'partition' | 'ifNotExists'>>;

/** The request for writing the rows of `plan`; by default an append. */
export function writeRequest(plan: Plan, mode: WriteMode, context: StatementContext): WriteRequest {
  const { call, cast } = context.planBuilder();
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

/** One after another, from one evaluation of the sources that they share. */
async function writeEach(writes: readonly FileWrite[], context: StatementContext): Promise<WrittenFile[][]> {
  const plans = writes.map(({ plan }) => plan);
  const { attachTo, release } = await storeSources(plans, context);
  try {
    return await mapConcurrently(
      writes,
      ({ plan, target }) => writeFiles({ plan: attachTo(plan), target }, context),
      1,
    );
  } finally {
    release();
  }
}

/** Writes all the files first and then commits each write, so that none sees another's rows. Returns the row count. */
export async function runWrites(writes: readonly Write[], context: StatementContext): Promise<number> {
  const begun: PendingWrite[] = [];
  context.activity.expectSteps(...writes.map((_, i) => (writes.length > 1 ? `Write ${i + 1}` : 'Write')));
  try {
    for (const { begin } of writes) begun.push(await begin());
    const adapted = writes.map(({ plan }, i) => fileWrite(plan, at(begun, i).target));
    const written = await writeEach(adapted, context);
    for (const [i, pending] of begun.entries()) {
      if (!pending.isStaged) context.beginCommit();
      await pending.commit(at(written, i), planRunner(context));
    }
    return sumOf(written.flat(), (file) => file.rows);
  } finally {
    await Promise.all(begun.map((pending) => pending.close()));
  }
}
