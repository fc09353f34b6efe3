// A query's results, in the form that clients get.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import bindings from '@duckdb/node-bindings';
import { encodingOf } from '../../core/data/column-batch.js';
import type { ColumnBatch, ColumnVector, Encoding } from '../../core/data/column-batch.js';
import { at } from '../../core/lists.js';
import type { Settings } from '../../core/settings/settings.js';
import { asShown } from '../../formats/byte-strings.js';
import { displayText, shortestDigits } from '../../functions/duckdb/to-text.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';
import { EngineColumn, rangesOf } from './vector-memory.js';

/** A value in the encoding that a batch has for its type. */
export function toBatchForm(value: Operand, settings: Settings): Sql {
  // Clients get the float 1.1 as the double 1.1, not 1.100000023841858.
  if (value.type.kind === 'float') return sql`CAST(${shortestDigits(value, value.type)} AS DOUBLE)`;
  // A void is still evaluated, for assert_true.
  if (value.type.kind === 'void') return sql`CAST(${value} AS VARCHAR)`;
  return encodingOf(value.type) === 'text' && value.type.kind !== 'string' ? displayText(value, settings) : value;
}

/** Copying holds the thread, so a chunk of long or many values is cut into batches of about this size. */
const BATCH_BYTES = 4 * 1024 * 1024;
/** A cell takes about as long as this many bytes of text. */
const CELL_BYTES = 16;

function shown(column: ColumnVector, encoding: Encoding): ColumnVector {
  const { bytes, offsets, validity } = column;
  return encoding === 'text' && offsets ? { ...asShown({ bytes, offsets }), validity } : column;
}

function cut(chunk: DuckDBDataChunk, encodings: readonly Encoding[]) {
  const { rowCount } = chunk;
  const columns = encodings.map(
    (encoding, i) => new EngineColumn(bindings.data_chunk_get_vector(chunk.chunk, i), rowCount, encoding),
  );
  const sizes = new Float64Array(rowCount).fill(CELL_BYTES * columns.length);
  for (const column of columns) column.addSizes(sizes);
  // The long strings are freed with the chunk, so it is held for as long as its columns are.
  return { chunk, columns, ranges: rangesOf(sizes, BATCH_BYTES) };
}

/** Gives the function that copies the next batch out of the chunks. */
export function batchReader(
  nextChunk: () => Promise<DuckDBDataChunk | undefined>,
  encodings: readonly Encoding[],
): () => Promise<ColumnBatch | undefined> {
  let current: ReturnType<typeof cut> | undefined;
  return async () => {
    while (!current?.ranges.length) {
      current = undefined;
      const chunk = await nextChunk();
      if (!chunk) return undefined;
      current = cut(chunk, encodings);
    }
    const [start, end] = current.ranges.shift() ?? [0, 0];
    const columns = current.columns.map((column, i) => shown(column.read(start, end), at(encodings, i)));
    return { rowCount: end - start, columns };
  };
}
