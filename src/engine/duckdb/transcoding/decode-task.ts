import { constants, copyFileSync, renameSync, rmSync, truncateSync } from 'node:fs';
import { at } from '../../../core/lists.js';
import { BIGINT, BOOLEAN, STRING, type Field } from '../../../core/data/types.js';
import { ALWAYS } from '../../../core/filters/predicate.js';
import type { DecodedBatch, DecodeRequest, Decoding } from '../../../formats/codec.js';
import { loadCodec } from '../../../formats/codecs.js';
import { compressor } from '../../../formats/compression.js';
import { openInputFile, withInputFile, withOutputFile, type OpenFile } from '../../../formats/files.js';
import { piecesOf, type Piece, type Segment } from '../../../formats/pieces.js';
import { nullVector, setWords, wordsOf, type Batch, type Vector } from '../../../formats/vectors.js';
import { isCarried } from '../deep-lists.js';
import { inRowGroups, RowGroupTooLarge } from './row-groups.js';
import { readLayout, ScratchParquetWriter, type Layout } from './scratch-parquet.js';
import { POSITION_COLUMN, type Checkpoint, type ColumnSet, type CutTask, type Decoded } from './tasks.js';
import type { Addition, DecodeTask, DecodedColumn } from './tasks.js';

/** Parquet has no rows without a column. */
const FILLER: Field = { name: 'filler', type: BOOLEAN };
const KEPT_OPEN_MS = 1000;

let last: { readonly key: string; readonly file: OpenFile } | undefined;
let closing: NodeJS.Timeout | undefined;

function closeLast(): void {
  last?.file.close();
  last = undefined;
}

/** The file stays open for a while, since the next task is likely another piece of it and a codec keeps what it parsed. */
async function withSource<T>(
  { source, version }: CutTask | DecodeTask,
  use: (file: OpenFile) => Promise<T>,
): Promise<T> {
  const key = `${version} ${source}`;
  clearTimeout(closing);
  if (last?.key !== key) closeLast();
  last ??= { key, file: openInputFile(source) };
  try {
    return await use(last.file);
  } finally {
    closing = setTimeout(closeLast, KEPT_OPEN_MS);
  }
}

function* checked(segments: Iterable<Segment>, checkpoint: Checkpoint): Generator<Segment> {
  for (const segment of segments) {
    checkpoint();
    yield segment;
  }
}

export const cut = (task: CutTask, checkpoint: Checkpoint): Promise<Piece[]> =>
  withSource(task, async (file) => {
    const codec = await loadCodec(task.codec);
    return piecesOf(checked(await codec.segments(file), checkpoint), file.size);
  });

function positionsOf({ firstRow, rowCount }: DecodedBatch): Vector {
  if (firstRow === undefined) throw new Error('Its format does not give the positions of rows');
  const values = new BigInt64Array(rowCount);
  const words = wordsOf(values);
  for (let i = 0; i < rowCount; i++) setWords(words, i, firstRow + i);
  return { kind: 'int64', values, length: rowCount, present: undefined };
}

/** Writes the task's target, or adds to it if it has a `layout` already. */
async function write(task: DecodeTask, set: ColumnSet, decoding: Decoding, checkpoint: Checkpoint, layout?: Layout) {
  const { types } = decoding;
  const { jsonVector } = types.some(isCarried) ? await import('./json-vectors.js') : {};
  const fields: Field[] = types.map((type, i) => ({ name: at(set.names, i), type: isCarried(type) ? STRING : type }));
  if (set.withPositions) fields.push({ name: POSITION_COLUMN, type: BIGINT });
  const needsFiller = fields.length === 0;
  const lz4 = await compressor('lz4');
  const haveValues = fields.map(() => false);
  let rows = 0;
  function* batches(): Generator<Batch> {
    for (const batch of decoding.batches) {
      checkpoint();
      const { rowCount } = batch;
      const columns = batch.columns.map((vector, i) =>
        jsonVector && isCarried(at(types, i)) ? jsonVector(vector, at(types, i)) : vector,
      );
      const added = set.withPositions ? [positionsOf(batch)] : needsFiller ? [nullVector(BOOLEAN, rowCount)] : [];
      for (const [i, vector] of columns.entries())
        haveValues[i] ||= rowCount > 0 && (vector.present?.includes(1) ?? true);
      if (rowCount > 0) yield { rowCount, columns: [...columns, ...added] };
      if ((rows += rowCount) >= task.limit) break;
    }
  }
  return withOutputFile(
    task.target,
    (output): Decoded => {
      const writer = new ScratchParquetWriter(output, needsFiller ? [FILLER] : fields, lz4, layout);
      for (const group of inRowGroups(batches(), layout?.rowCounts)) writer.write(group, checkpoint);
      writer.finish();
      const columns = fields.map(({ name }, i): [string, DecodedColumn] => [
        name,
        {
          type: types[i] ?? BIGINT,
          hasValues: at(haveValues, i),
          hasStrayBytes: writer.columnsWithStrayBytes.has(name),
        },
      ]);
      const skippedRows = !layout && (rows >= task.limit || decoding.skipsRows);
      return { columns: new Map(columns), rows, bytes: output.size, skippedRows };
    },
    layout ? 'append' : 'create',
  );
}

/** Undefined when the new columns are too large for the row groups that the file has. */
async function add(task: DecodeTask, addition: Addition, decoding: Decoding, checkpoint: Checkpoint) {
  const { base, isShared, missing } = addition;
  if (isShared) copyFileSync(base.path, task.target, constants.COPYFILE_FICLONE);
  else renameSync(base.path, task.target);
  const layout = await withInputFile(task.target, (file) => Promise.resolve(readLayout(file)));
  truncateSync(task.target, layout.dataBytes);
  try {
    const added = await write(task, missing, decoding, checkpoint, layout);
    return { ...added, columns: new Map([...base.columns, ...added.columns]) };
  } catch (error) {
    if (!(error instanceof RowGroupTooLarge)) throw error;
    rmSync(task.target);
    return undefined;
  }
}

export const decode = (task: DecodeTask, checkpoint: Checkpoint): Promise<Decoded> =>
  withSource(task, async (file) => {
    const { wanted, addition, request } = task;
    const codec = await loadCodec(wanted.reading.codec);
    const start = ({ columns, reading }: ColumnSet, rows: Omit<DecodeRequest, 'columns'>) =>
      codec.decode(file, { ...rows, columns }, reading.options);
    const decoding = await start(wanted, request);
    if (addition && !decoding.skipsRows) {
      const missing = await start(addition.missing, { range: request.range, predicate: ALWAYS });
      const added = await add(task, addition, missing, checkpoint);
      if (added) return added;
    }
    const decoded = await write(task, wanted, decoding, checkpoint);
    if (decoded.rows === 0) rmSync(task.target);
    return decoded;
  });
