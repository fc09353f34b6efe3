import { sumOf } from '../../../core/lists.js';
import { Content, isVector, type DataFile } from '../format/manifests.js';
import type { Snapshot } from '../format/metadata.js';
import { partitionKey } from '../format/partitioning.js';

const rowsOf = (content: number) => (file: DataFile) => (file.content === content ? Number(file.record_count) : 0);

/** Each with the word for its decrease, and whether the snapshot also has its total. */
const COUNTERS: readonly [name: string, lost: string, hasTotal: boolean, amount: (file: DataFile) => number][] = [
  ['data-files', 'deleted', true, (file) => Number(file.content === Content.data)],
  ['records', 'deleted', true, rowsOf(Content.data)],
  ['files-size', 'removed', true, (file) => Number(file.content_size_in_bytes ?? file.file_size_in_bytes)],
  ['delete-files', 'removed', true, (file) => Number(file.content !== Content.data)],
  ['position-deletes', 'removed', true, rowsOf(Content.positionDeletes)],
  ['equality-deletes', 'removed', true, rowsOf(Content.equalityDeletes)],
  [
    'position-delete-files',
    'removed',
    false,
    (file) => Number(file.content === Content.positionDeletes && !isVector(file)),
  ],
  ['equality-delete-files', 'removed', false, (file) => Number(file.content === Content.equalityDeletes)],
  ['dvs', 'removed', false, (file) => Number(isVector(file))],
];

export function summarize(
  added: readonly DataFile[],
  removed: readonly DataFile[],
  parent: Snapshot | undefined,
): Record<string, string> {
  const summary: Record<string, string> = {};
  for (const [name, lost, hasTotal, amount] of COUNTERS) {
    const [gain, loss] = [sumOf(added, amount), sumOf(removed, amount)];
    if (gain > 0) summary[`added-${name}`] = String(gain);
    if (loss > 0) summary[`${lost}-${name}`] = String(loss);
    const before = parent ? parent.summary[`total-${name}`] : '0';
    if (hasTotal && before !== undefined) summary[`total-${name}`] = String(Number(before) + gain - loss);
  }
  summary['changed-partition-count'] = String(new Set([...added, ...removed].map(partitionKey)).size);
  return summary;
}
