import { at } from '../../../core/lists.js';
import { BIGINT, BOOLEAN, STRING, type Field } from '../../../core/data/types.js';
import type { DecodedBatch } from '../../../formats/codec.js';
import { loadCodec } from '../../../formats/codecs.js';
import { withInputFile, withOutputFile } from '../../../formats/files.js';
import { nullVector, setWords, wordsOf, type Vector } from '../../../formats/vectors.js';
import { isCarried } from '../deep-lists.js';
import { jsonVector } from './json-vectors.js';
import { ScratchParquetWriter } from './scratch-parquet.js';
import { POSITION_COLUMN, scratchColumn, type Checkpoint, type Decoded, type DecodeTask } from './tasks.js';

function positionsOf({ firstRow, rowCount }: DecodedBatch): Vector {
  if (firstRow === undefined) throw new Error('Its format does not give the positions of rows');
  const values = new BigInt64Array(rowCount);
  const words = wordsOf(values);
  for (let i = 0; i < rowCount; i++) setWords(words, i, firstRow + i);
  return { kind: 'int64', values, length: rowCount, present: undefined };
}

export const decode = (task: DecodeTask, checkpoint: Checkpoint): Promise<Decoded> =>
  withInputFile(task.source, async (input) => {
    const codec = await loadCodec(task.reading.codec);
    const decoding = await codec.decode(input, task.request, task.reading.options);
    const { types } = decoding;
    const fields: Field[] = types.map((type, i) => ({ name: scratchColumn(i), type: isCarried(type) ? STRING : type }));
    if (task.withPositions) fields.push({ name: POSITION_COLUMN, type: BIGINT });
    // Parquet has no rows without a column.
    const needsFiller = fields.length === 0;
    return withOutputFile(task.target, (output) => {
      const writer = new ScratchParquetWriter(output, needsFiller ? [{ name: 'filler', type: BOOLEAN }] : fields);
      let rows = 0;
      for (const batch of decoding.batches) {
        checkpoint();
        const { rowCount } = batch;
        const columns = batch.columns.map((vector, i) =>
          isCarried(at(types, i)) ? jsonVector(vector, at(types, i)) : vector,
        );
        const added = task.withPositions ? [positionsOf(batch)] : needsFiller ? [nullVector(BOOLEAN, rowCount)] : [];
        if (rowCount > 0) writer.write({ rowCount, columns: [...columns, ...added] });
        if ((rows += rowCount) >= task.limit) break;
      }
      writer.finish();
      const skippedRows = rows >= task.limit || decoding.skippedRows();
      return { types, rows, bytes: output.size, skippedRows, hasStrayBytes: writer.hasStrayBytes };
    });
  });
