// Copies results out of DuckDB's vector memory, with no JavaScript value per cell.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import bindings, { type Vector } from '@duckdb/node-bindings';
import { copyBytes, encodingOf, FIXED_WIDTHS, isFixed, isNullAt } from '../../core/column-batch.js';
import type { ColumnBatch, ColumnVector, Encoding } from '../../core/column-batch.js';
import type { Settings } from '../../core/settings.js';
import { displayText, shortestDigits } from '../../functions/duckdb/to-text.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';

/** A value in the encoding that a batch has for its type. */
export function toBatchForm(value: Operand, settings: Settings): Sql {
  // Clients get the float 1.1 as the double 1.1, not 1.100000023841858.
  if (value.type.kind === 'float') return sql`CAST(${shortestDigits(value, value.type)} AS DOUBLE)`;
  // A void is still evaluated, for assert_true.
  if (value.type.kind === 'void') return sql`CAST(${value} AS VARCHAR)`;
  return encodingOf(value.type) === 'text' ? displayText(value, settings) : value;
}

// A string is 16 bytes: its length, then the bytes themselves when they fit, or else a prefix and a pointer.
const STRING_WORDS = 4;
const MAX_INLINE = 12;

const asBuffer = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

function readStrings(vector: Vector, rows: number, validity: Uint8Array | undefined): ColumnVector {
  const raw = bindings.vector_get_data(vector, rows * STRING_WORDS * 4);
  const words = new Uint32Array(raw.buffer, raw.byteOffset, rows * STRING_WORDS);
  const word = (row: number, index: number) => words[row * STRING_WORDS + index] ?? 0;
  const offsets = new Uint32Array(rows + 1);
  let total = 0;
  for (let row = 0; row < rows; row++) offsets[row + 1] = total += isNullAt(validity, row) ? 0 : word(row, 0);
  const offset = (row: number) => offsets[row] ?? 0;
  const address = (row: number) => word(row, 3) * 2 ** 32 + word(row, 2);
  const bytes = Buffer.allocUnsafe(total);

  // Long strings tend to lie side by side, so one native call fetches a whole run of them.
  const copyRun = (first: number): number => {
    let [last, end] = [first, address(first)];
    for (let row = first; row < rows; row++) {
      const length = offset(row + 1) - offset(row);
      if (length <= MAX_INLINE) continue;
      const gap = address(row) - end;
      if (gap < 0 || gap > 64) break;
      [last, end] = [row, address(row) + length];
    }
    const pointerAt = raw.byteOffset + first * STRING_WORDS * 4 + 8;
    const run = asBuffer(bindings.get_data_from_pointer(raw.buffer as ArrayBuffer, pointerAt, end - address(first)));
    for (let row = first; row <= last; row++) {
      const length = offset(row + 1) - offset(row);
      if (length > MAX_INLINE) copyBytes(run, address(row) - address(first), bytes, offset(row), length);
    }
    return last;
  };

  for (let row = 0, copiedThrough = -1; row < rows; row++) {
    const length = offset(row + 1) - offset(row);
    if (length <= MAX_INLINE) copyBytes(raw, row * STRING_WORDS * 4 + 4, bytes, offset(row), length);
    else if (row > copiedThrough) copiedThrough = copyRun(row);
  }
  return { bytes, offsets, validity };
}

function readVector(vector: Vector, rows: number, encoding: Encoding): ColumnVector {
  const mask: Uint8Array | null = bindings.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
  const validity = mask ? Uint8Array.from(mask) : undefined;
  if (!isFixed(encoding)) return readStrings(vector, rows, validity);
  return { bytes: Buffer.from(bindings.vector_get_data(vector, rows * FIXED_WIDTHS[encoding])), validity };
}

export function readBatch({ chunk, rowCount }: DuckDBDataChunk, encodings: readonly Encoding[]): ColumnBatch {
  const columns = encodings.map((encoding, i) =>
    readVector(bindings.data_chunk_get_vector(chunk, i), rowCount, encoding),
  );
  return { rowCount, columns };
}
