// DELETE, UPDATE and MERGE, by rewriting files or by marking their rows.
import { sumOf } from '../../../core/lists.js';
import type { Predicate } from '../../../core/filters/predicate.js';
import { conjunction } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import type { PlanRunner, RowChanger, RowChanges } from '../../../spi/row-changes.js';
import type { DataFile } from '../format/manifests.js';
import { isSerializable, mergesOnRead } from '../properties.js';
import type { FileFilter } from '../scan/file-filter.js';
import type { Task } from '../scan/snapshot-files.js';
import { Internal } from '../scan/splits.js';
import { entriesToRemove } from '../write/snapshots.js';
import { countOf, select, unionAll, type Rows } from '../../plans.js';
import { writeDeletes } from './position-deletes.js';
import { RowWork, type ReadBranch } from './row-work.js';
import { rowIdentity, StagedChanges } from './staged-changes.js';

const storedRows = ({ entry }: Task) => Number(entry.data_file.record_count);

function survivors(tasks: readonly Task[], staged: StagedChanges, work: RowWork): Rows {
  const [rows, gone] = [work.scan(tasks), staged.removals()];
  const matches = [Internal.file, Internal.position].map((key) =>
    work.runner.call('=', rows.column(key), gone.column(key)),
  );
  const plan: Plan = { kind: 'join', type: 'anti', left: rows.plan, right: gone.plan, on: conjunction(matches) };
  const values = work.keptFields.map((field) => rows.column(field));
  return select(plan, values, work.runner);
}

async function applyChanges(changes: RowChanges, work: RowWork): Promise<number> {
  const { metadata, reader } = work.branch;
  const staged = await StagedChanges.stage(changes, work);
  if (staged.count === 0) return 0;
  const losses = await staged.losses();
  const partial = losses.filter(({ task, lost }) => lost < storedRows(task));
  // A file that a DELETE empties just goes.
  const marked = !mergesOnRead(metadata, changes.operation) ? [] : changes.replacement ? losses : partial;
  const isMarked = new Set(marked);
  const unmarked = (some: typeof losses) => some.filter((loss) => !isMarked.has(loss)).map(({ task }) => task);
  const rewritten = unmarked(partial);
  const parts = [rewritten.length > 0 ? survivors(rewritten, staged, work) : undefined, staged.additions()].filter(
    (part) => part !== undefined,
  );
  const rows = parts.length > 0 ? unionAll(parts, work.runner) : undefined;
  const data = rows ? await work.writeData(rows.plan, rows.columns) : [];
  const deletes = await writeDeletes(marked, staged, work);
  const filter = isSerializable(metadata.properties, changes.operation) ? reader.filterOfScans() : undefined;
  await work.commit({
    operation: data.length === 0 ? 'delete' : losses.length === 0 ? 'append' : 'overwrite',
    added: [...data, ...deletes.added],
    removed: [...(await entriesToRemove(unmarked(losses), reader.files)), ...deletes.replaced],
    premises: { base: reader.files, unchanged: losses.map(({ task }) => task.entry), concerns: concernsOf(filter) },
  });
  return staged.count;
}

const concernsOf = (filter: FileFilter | undefined) => filter && ((file: DataFile) => filter.mightMatch(file));

/** Takes whole files out of the table. `filter` passes the files that the statement is about. */
export async function removeFiles(work: RowWork, tasks: readonly Task[], filter: FileFilter): Promise<void> {
  const { reader, metadata } = work.branch;
  const concerns = concernsOf(isSerializable(metadata.properties, 'delete') ? filter : undefined);
  const premises = { base: reader.files, unchanged: tasks.map(({ entry }) => entry), concerns };
  if (tasks.length > 0)
    await work.commit({ operation: 'delete', removed: await entriesToRemove(tasks, reader.files), premises });
}

async function liveRows(tasks: readonly Task[], work: RowWork): Promise<number> {
  const [intact, thinned] = [true, false].map((wanted) =>
    tasks.filter(({ deletes }) => (deletes.length === 0) === wanted),
  );
  const calls = [countOf([], work.runner)];
  const counted = thinned?.length
    ? await work.runner.values({ kind: 'aggregate', input: work.scan(thinned).plan, keys: [], calls })
    : [];
  return sumOf(intact ?? [], storedRows) + Number(counted[0]?.[0] ?? 0);
}

export const rowChanger = (branch: ReadBranch): RowChanger => ({
  rowIdentity: rowIdentity(branch.metadata['format-version']).map(({ name }) => name),
  change: (changes, runner) => RowWork.run(branch, runner, (work) => applyChanges(changes, work)),
  async deleteWholeFiles(predicate: Predicate, runner: PlanRunner) {
    const filter = branch.reader.filter(predicate);
    const tasks = await branch.reader.files.tasks(filter, runner.signal);
    if (!tasks.every(({ entry }) => filter.mustMatch(entry.data_file))) return undefined;
    return RowWork.run(branch, runner, async (work) => {
      const count = await liveRows(tasks, work);
      await removeFiles(work, tasks, filter);
      return count;
    });
  },
});
