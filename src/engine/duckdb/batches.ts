// A query's results, in the form that clients get.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import bindings, { type Vector } from '@duckdb/node-bindings';
import { encodingOf } from '../../core/data/column-batch.js';
import type { ColumnBatch, ColumnVector, Encoding } from '../../core/data/column-batch.js';
import type { Settings } from '../../core/settings/settings.js';
import { asShown } from '../../formats/byte-strings.js';
import { displayText, shortestDigits } from '../../functions/duckdb/to-text.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';
import { EngineColumn } from './vector-memory.js';

/** A value in the encoding that a batch has for its type. */
export function toBatchForm(value: Operand, settings: Settings): Sql {
  // Clients get the float 1.1 as the double 1.1, not 1.100000023841858.
  if (value.type.kind === 'float') return sql`CAST(${shortestDigits(value, value.type)} AS DOUBLE)`;
  // A void is still evaluated, for assert_true.
  if (value.type.kind === 'void') return sql`CAST(${value} AS VARCHAR)`;
  return encodingOf(value.type) === 'text' ? displayText(value, settings) : value;
}

function readVector(vector: Vector, rows: number, encoding: Encoding): ColumnVector {
  const column = new EngineColumn(vector, rows, encoding).read();
  const { bytes, offsets, validity } = column;
  return encoding === 'text' && offsets ? { ...asShown({ bytes, offsets }), validity } : column;
}

export function readBatch({ chunk, rowCount }: DuckDBDataChunk, encodings: readonly Encoding[]): ColumnBatch {
  const columns = encodings.map((encoding, i) =>
    readVector(bindings.data_chunk_get_vector(chunk, i), rowCount, encoding),
  );
  return { rowCount, columns };
}
