// Gathers decoded batches into the row groups of a scratch file. A row group is in memory until it is complete.
import { BATCH_BYTES, MAX_BATCH_ROWS } from '../../../formats/codec.js';
import { sizeOf, sliceVector, type Batch } from '../../../formats/vectors.js';

const MAX_GROUP_BYTES = 16 * BATCH_BYTES;

/** Memory that is touched for the first time is slow, so a row group is no larger than makes up for its fixed costs. */
const isLargeEnough = (rows: number, bytes: number) =>
  rows >= 4 * MAX_BATCH_ROWS || bytes >= (rows >= MAX_BATCH_ROWS ? BATCH_BYTES / 4 : 2 * BATCH_BYTES);

export class RowGroupTooLarge extends Error {}

const sliceBatch = ({ columns }: Batch, from: number, to: number): Batch => ({
  rowCount: to - from,
  columns: columns.map((vector) => sliceVector(vector, from, to)),
});

/** `rowCounts` are those of the row groups, if the file has some columns already. */
export function* inRowGroups(batches: Iterable<Batch>, rowCounts?: readonly number[]): Generator<Batch[]> {
  const prescribed = rowCounts?.values();
  let [group, rows, bytes]: [Batch[], number, number] = [[], 0, 0];
  let wanted = prescribed?.next().value;
  for (const batch of batches) {
    for (let from = 0; from < batch.rowCount;) {
      if (prescribed && wanted === undefined) throw new Error('It changed while it was read');
      if (bytes > MAX_GROUP_BYTES) throw new RowGroupTooLarge();
      const to = Math.min(batch.rowCount, from + (wanted ?? Infinity) - rows);
      const slice = sliceBatch(batch, from, to);
      group.push(slice);
      [from, rows, bytes] = [to, rows + slice.rowCount, bytes + sizeOf(slice.columns)];
      if (prescribed ? rows !== wanted : !isLargeEnough(rows, bytes)) continue;
      yield group;
      [group, rows, bytes, wanted] = [[], 0, 0, prescribed?.next().value];
    }
  }
  if (wanted !== undefined) throw new Error('It changed while it was read');
  if (rows > 0) yield group;
}
