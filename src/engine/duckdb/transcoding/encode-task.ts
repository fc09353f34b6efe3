import { closeSync, constants, openSync, writevSync } from 'node:fs';
import { at, sumOf } from '../../../core/lists.js';
import { loadEncoder } from '../../../formats/encoders.js';
import { sliceVector, type Batch } from '../../../formats/vectors.js';
import { readBatch } from './chunk-vectors.js';
import type { Checkpoint, EncodedPart, EncodeTask, FileEnd } from './tasks.js';

const CHECK_EVERY_MS = 10;

function awaitEnd(end: FileEnd, checkpoint: Checkpoint): number {
  while (Atomics.wait(end, 0, -1n, CHECK_EVERY_MS) === 'timed-out') checkpoint();
  return Number(Atomics.load(end, 0));
}

/** Other threads may be writing elsewhere in the file. */
function writeAt(path: string, position: number, pieces: readonly Uint8Array[]): void {
  const descriptor = openSync(path, constants.O_WRONLY | constants.O_CREAT);
  try {
    for (let rest = pieces.filter(({ length }) => length > 0); rest.length > 0;) {
      let written = writevSync(descriptor, rest, position);
      position += written;
      rest = rest.flatMap((piece) =>
        (written -= piece.length) < 0 ? [piece.subarray(Math.max(piece.length + written, 0))] : [],
      );
    }
  } finally {
    closeSync(descriptor);
  }
}

/** The function gives the task's next rows. */
function rowsOf(
  { batches, columns, skippedRows }: EncodeTask,
  checkpoint: Checkpoint,
): (count: number) => Generator<Batch> {
  const types = columns.map(({ type }) => type);
  let [batch, next, from]: [Batch, number, number] = [{ rowCount: 0, columns: [] }, 0, 0];
  return function* (count) {
    while (count > 0) {
      checkpoint();
      if (from === batch.rowCount)
        [from, batch] = [next === 0 ? skippedRows : 0, readBatch(at(batches, next++), types)];
      const rowCount = Math.min(count, batch.rowCount - from);
      yield { rowCount, columns: batch.columns.map((vector) => sliceVector(vector, from, from + rowCount)) };
      from += rowCount;
      count -= rowCount;
    }
  };
}

export async function encode(task: EncodeTask, checkpoint: Checkpoint): Promise<EncodedPart[]> {
  const encoder = await loadEncoder(task.writing, { columns: task.columns, sync: task.sync, checkpoint });
  const take = rowsOf(task, checkpoint);
  return task.parts.map(({ path, rows, after, end, finishing }) => {
    const pieces = after ? [] : [encoder.header];
    const write = (bytes: Uint8Array) => void pieces.push(bytes);
    const summaries = rows > 0 ? [encoder.encode({ batches: take(rows), isFirst: !after, write })] : [];
    const ending = finishing && encoder.finish?.([...finishing, ...summaries]);
    ending?.trailer.forEach(write);
    const start = after ? awaitEnd(after, checkpoint) : 0;
    const fileBytes = start + sumOf(pieces, ({ length }) => length);
    if (end) {
      Atomics.store(end, 0, BigInt(fileBytes));
      Atomics.notify(end, 0);
    }
    writeAt(path, start, pieces);
    return { fileBytes, summaries: finishing ? [] : summaries, statistics: ending?.statistics ?? [] };
  });
}
