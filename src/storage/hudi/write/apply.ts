// The way of every statement that changes rows: match by key, choose files, rewrite them and commit.
import { at } from '../../../core/lists.js';
import { partitionLimit } from '../../partition-limit.js';
import { countOf, type Rows } from '../../plans.js';
import { groupKey } from '../format/file-names.js';
import { FILE } from '../scan/layouts.js';
import type { Slice } from '../scan/snapshot.js';
import { commit } from './commit.js';
import { estimateRowBytes, place, type Edits } from './placement.js';
import { keyFormOf } from './record-keys.js';
import { rewriteGroups } from './rewrite.js';
import { PARTITION, pathOfCode } from './row-texts.js';
import { PRESENT, type StagedRows } from './staged-rows.js';
import type { Transaction } from './transaction.js';
import { upserted } from './upsert.js';

export interface Application {
  /** Hudi's name for it. */
  readonly operation: string;
  /** Whether a row that arrives takes the place of one with its key. */
  readonly upserts: boolean;
  /** For an overwrite: whether a partition loses its rows, given those that get new ones. */
  readonly replaces?: ((partition: string, written: ReadonlyMap<string, unknown>) => boolean) | undefined;
}

async function countChanges(changes: Rows, slices: readonly Slice[], { table, runner }: Transaction) {
  const keys = [FILE, PARTITION, PRESENT].map((field) => changes.column(field));
  const counts = await runner.values({ kind: 'aggregate', input: changes.plan, keys, calls: [countOf([], runner)] });
  const edits = new Map<Slice, Edits>();
  const inserts = new Map<string, number>();
  for (const [file, code, isPresent, count] of counts) {
    // A row that is flagged as deleted may have found none to delete.
    if (file === null && !isPresent) continue;
    if (file === null) inserts.set(pathOfCode(table, String(code)), Number(count));
    else {
      const slice = at(slices, Number(file));
      const sofar = edits.get(slice) ?? { updates: 0, deletes: 0 };
      const kind = isPresent ? 'updates' : 'deletes';
      edits.set(slice, { ...sofar, [kind]: sofar[kind] + Number(count) });
    }
  }
  return { edits, inserts };
}

/** False when nothing changes, and there is no commit. */
export async function applyChanges(
  staged: StagedRows,
  { operation, upserts, replaces }: Application,
  transaction: Transaction,
): Promise<boolean> {
  const { table, reader } = transaction;
  const { slices } = await reader.snapshot();
  const { count, codes } = await staged.surveyArrivals();
  partitionLimit('skep.write.max.partitions', transaction.runner.settings, table.partitionColumns.length).check(
    codes.size,
  );
  const replaced = replaces && slices.filter(({ partition }) => replaces(partition, codes));
  const inReach = replaces ? [] : slices.filter(({ partition }) => codes.has(partition));
  let changes = () => staged.scan();
  if (upserts && count > 0) {
    const range = staged.range(table.columnsNamed(table.config.keyFields));
    const candidates = await reader.skipping(
      inReach.filter(({ rows }) => rows !== 0),
      range,
    );
    changes = () => upserted({ staged, hasEdits: count < staged.count, candidates, codes }, transaction);
  }
  const reserved = await transaction.reservedGroups();
  const workload = {
    ...(await countChanges(changes(), slices, transaction)),
    open: inReach.filter((slice) => !reserved.has(groupKey(slice))),
    bytesPerRow: estimateRowBytes(slices, staged),
  };
  const bins = place(workload, table.options);
  if (bins.length === 0 && !replaced?.length) return false;
  const files = await rewriteGroups({ changes, bins, codes, keyForm: await keyFormOf(transaction) }, transaction);
  await commit({ operation, files, replaced }, transaction);
  return true;
}
