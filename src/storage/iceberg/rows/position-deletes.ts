// Marks rows as deleted: in files of positions up to version 2, and in deletion vectors from version 3.
import { at } from '../../../core/lists.js';
import { INT } from '../../../core/data/types.js';
import { encodeVectors, readVector } from '../../../formats/puffin/deletion-vectors.js';
import { literal } from '../../../spi/expr.js';
import type { Plan } from '../../../spi/plan.js';
import { DELETED_PATH, DELETED_POSITION } from '../../../spi/versioned-files.js';
import { Content, isVector, type DataFile, type Entry } from '../format/manifests.js';
import { compressionOf, deletesPerFile } from '../properties.js';
import { onlyTarget } from '../scan/delete-index.js';
import type { Task } from '../scan/snapshot-files.js';
import { containerNamed, Internal } from '../scan/splits.js';
import { metricsOf } from '../write/metrics.js';
import { listRows, scanSplits, select } from '../../plans.js';
import type { RowWork } from './row-work.js';
import type { StagedChanges } from './staged-changes.js';

interface Target {
  readonly number: number;
  readonly task: Task;
}

interface WrittenDeletes {
  readonly added: DataFile[];
  /** Earlier deletes that the new ones hold too. */
  readonly replaced: Entry[];
}

const GROUP = { name: 'group', type: INT };

async function writePositionFiles(
  targets: readonly Target[],
  staged: StagedChanges,
  work: RowWork,
): Promise<DataFile[]> {
  const { runner, files, branch } = work;
  const { properties } = branch.metadata;
  const fileOfGroup = new Map<number, DataFile>();
  const listed = targets.map(({ number, task: { entry } }) => {
    const group = deletesPerFile(properties) ? number : branch.reader.splits.partitionNumber(entry.data_file);
    fileOfGroup.set(group, entry.data_file);
    return [number, entry.data_file.file_path, group];
  });
  const [removals, paths] = [staged.removals(), listRows([Internal.file, DELETED_PATH, GROUP], listed, runner)];
  const on = runner.call('=', removals.column(Internal.file), paths.column(Internal.file));
  const input: Plan = { kind: 'join', type: 'inner', left: removals.plan, right: paths.plan, on };
  const values = [paths.column(DELETED_PATH), removals.column(Internal.position)];
  const fields = [DELETED_PATH, DELETED_POSITION];
  const distinct: Plan = { kind: 'aggregate', input, keys: [...values, paths.column(GROUP)], calls: [] };
  const written = await runner.write(distinct, {
    directory: files.scratchDirectory(),
    output: { format: 'parquet', compression: compressionOf(properties, 'parquet'), fieldIds: fields },
    columns: fields.map(({ name }, i) => ({ name, expr: at(values, i) })),
    partitionBy: [paths.column(GROUP)],
    sortBy: values.map((expr) => ({ expr, descending: false, nullsFirst: true })),
  });
  const placed = written.map((file) => {
    const { spec_id = 0, partition = [] } = fileOfGroup.get(Number(file.partition[0])) ?? {};
    const file_path = files.dataLocation('-deletes.parquet', spec_id, partition);
    const content = Content.positionDeletes;
    // Readers match position deletes to data files by the bounds of the path.
    const metrics = metricsOf(file, fields, () => 'full');
    return { content, file_path, file_format: 'PARQUET', spec_id, partition, ...metrics };
  });
  await files.move(placed.map((file, i) => ({ from: at(written, i).path, location: file.file_path })));
  return placed;
}

const positionDeletes = ({ deletes }: Task) =>
  deletes.filter((each) => each.data_file.content === Content.positionDeletes);

async function deletedEarlier(task: Task, { runner, branch }: RowWork): Promise<number[]> {
  const pieces: number[][] = [];
  for (const { data_file: file } of positionDeletes(task)) {
    const path = branch.context.guard.readable(file.file_path);
    if (isVector(file)) {
      const place = { offset: Number(file.content_offset), bytes: Number(file.content_size_in_bytes) };
      const vector = await branch.context.fileStore.withLocalFile(path, (local) => readVector(local, place));
      for (const piece of vector) pieces.push(piece);
      continue;
    }
    const fields = [DELETED_PATH, DELETED_POSITION];
    const layout = { format: 'by-id', container: containerNamed(file.file_format), fields } as const;
    const split = { path, location: file.file_path, bytes: Number(file.file_size_in_bytes), layout };
    const rows = scanSplits(branch.handle, [split], fields, runner);
    const own = runner.call('=', rows.column(DELETED_PATH), literal(task.entry.data_file.file_path, DELETED_PATH.type));
    const { plan } = select(rows.where(own).plan, [rows.column(DELETED_POSITION)], runner);
    pieces.push((await runner.values(plan)).map(([position]) => Number(position)));
  }
  return pieces.flat();
}

async function writeVectors(targets: readonly Target[], staged: StagedChanges, work: RowWork): Promise<WrittenDeletes> {
  const { runner, files } = work;
  const positionsOf = new Map<number, number[]>();
  for (const { number, task } of targets) positionsOf.set(number, await deletedEarlier(task, work));
  const removals = staged.removals();
  const { plan } = select(
    removals.plan,
    [Internal.file, Internal.position].map((field) => removals.column(field)),
    runner,
  );
  for (const [file, position] of await runner.values(plan)) positionsOf.get(Number(file))?.push(Number(position));
  const vectors = targets.map(({ number, task }) => ({
    dataFile: task.entry.data_file.file_path,
    positions: Float64Array.from(positionsOf.get(number) ?? [])
      .sort()
      .filter((position, i, all) => position !== all[i - 1]),
  }));
  const [{ file, places }, location] = [encodeVectors(vectors), files.dataLocation('-deletes.puffin')];
  await files.write(location, file);
  const added = targets.map(({ task: { entry } }, i) => ({
    content: Content.positionDeletes,
    file_path: location,
    file_format: 'PUFFIN',
    spec_id: entry.data_file.spec_id,
    partition: entry.data_file.partition,
    record_count: BigInt(at(vectors, i).positions.length),
    file_size_in_bytes: BigInt(file.length),
    referenced_data_file: entry.data_file.file_path,
    content_offset: BigInt(at(places, i).offset),
    content_size_in_bytes: BigInt(at(places, i).bytes),
  }));
  const earlier = targets.flatMap(({ task }) => positionDeletes(task));
  return { added, replaced: earlier.filter(({ data_file }) => onlyTarget(data_file) !== undefined) };
}

export async function writeDeletes(
  targets: readonly Target[],
  staged: StagedChanges,
  work: RowWork,
): Promise<WrittenDeletes> {
  if (targets.length === 0) return { added: [], replaced: [] };
  if (work.branch.metadata['format-version'] > 2) return writeVectors(targets, staged, work);
  return { added: await writePositionFiles(targets, staged, work), replaced: [] };
}
