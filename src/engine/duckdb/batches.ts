// Copies results out of DuckDB's vector memory, with no JavaScript value per cell.
import type { DuckDBDataChunk } from '@duckdb/node-api';
import bindings, { type Vector } from '@duckdb/node-bindings';
import { copyWords, encodingOf, FIXED_WIDTHS, isFixed, isNullAt, viewOf } from '../../core/data/column-batch.js';
import type { ColumnBatch, ColumnVector, Encoding } from '../../core/data/column-batch.js';
import type { Settings } from '../../core/settings/settings.js';
import { asShown, type OwnStrings } from '../../formats/byte-strings.js';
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
const STRING_BYTES = STRING_WORDS * 4;
const MAX_INLINE = 12;
/** Strings that lie this close together are fetched in one native call. */
const MAX_GAP = 64;

const lengthAt = (offsets: Uint32Array, row: number) => (offsets[row + 1] ?? 0) - (offsets[row] ?? 0);

const addressAt = (words: Uint32Array, row: number) =>
  (words[row * STRING_WORDS + 3] ?? 0) * 2 ** 32 + (words[row * STRING_WORDS + 2] ?? 0);

/** Copies the long string of row `first` and those that follow it in memory. Gives the last of their rows. */
function copyRun(words: Uint32Array, offsets: Uint32Array, first: number, target: DataView): number {
  const start = addressAt(words, first);
  let last = first;
  let end = start;
  for (let row = first; row < offsets.length - 1; row++) {
    const length = lengthAt(offsets, row);
    if (length <= MAX_INLINE) continue;
    const address = addressAt(words, row);
    if (address < end || address > end + MAX_GAP) break;
    last = row;
    end = address + length;
  }
  const pointerAt = words.byteOffset + first * STRING_BYTES + 8;
  const run = viewOf(bindings.get_data_from_pointer(words.buffer as ArrayBuffer, pointerAt, end - start));
  for (let row = first; row <= last; row++) {
    const length = lengthAt(offsets, row);
    if (length > MAX_INLINE) copyWords(run, (addressAt(words, row) - start) >>> 0, target, offsets[row] ?? 0, length);
  }
  return last;
}

function readStrings(vector: Vector, rows: number, validity: Uint8Array | undefined): OwnStrings {
  const raw = bindings.vector_get_data(vector, rows * STRING_BYTES);
  const words = new Uint32Array(raw.buffer, raw.byteOffset, rows * STRING_WORDS);
  const offsets = new Uint32Array(rows + 1);
  let total = 0;
  for (let row = 0; row < rows; row++)
    offsets[row + 1] = total += isNullAt(validity, row) ? 0 : (words[row * STRING_WORDS] ?? 0);
  const bytes = Buffer.allocUnsafe(total);
  const [inline, target] = [viewOf(raw), viewOf(bytes)];
  for (let row = 0, copiedThrough = -1; row < rows; row++) {
    const length = lengthAt(offsets, row);
    if (length <= MAX_INLINE) copyWords(inline, row * STRING_BYTES + 4, target, offsets[row] ?? 0, length);
    else if (row > copiedThrough) copiedThrough = copyRun(words, offsets, row, target);
  }
  return { bytes, offsets };
}

function readVector(vector: Vector, rows: number, encoding: Encoding): ColumnVector {
  const mask: Uint8Array | null = bindings.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
  const validity = mask ? Uint8Array.from(mask) : undefined;
  if (!isFixed(encoding)) {
    const strings = readStrings(vector, rows, validity);
    return { ...(encoding === 'text' ? asShown(strings) : strings), validity };
  }
  return { bytes: Buffer.from(bindings.vector_get_data(vector, rows * FIXED_WIDTHS[encoding])), validity };
}

export function readBatch({ chunk, rowCount }: DuckDBDataChunk, encodings: readonly Encoding[]): ColumnBatch {
  const columns = encodings.map((encoding, i) =>
    readVector(bindings.data_chunk_get_vector(chunk, i), rowCount, encoding),
  );
  return { rowCount, columns };
}
