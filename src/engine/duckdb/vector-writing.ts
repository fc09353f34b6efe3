// Copies columns into DuckDB's vector memory, with no JavaScript value per cell.
import bindings, { type Vector } from '@duckdb/node-bindings';
import { copyWords, type ColumnVector, type Encoding, isNullAt, viewOf } from '../../core/data/column-batch.js';
import { at, sumOf } from '../../core/lists.js';
import { widthOf } from './vector-memory.js';
import { addressAt, MAX_INLINE, STRING_BYTES, STRING_WORDS, wordsOf } from './vector-strings.js';

export const copyToVector = (
  vector: Vector,
  offset: number,
  { buffer, byteOffset, byteLength }: ArrayBufferView,
): void => bindings.copy_data_to_vector(vector, offset, buffer as ArrayBuffer, byteOffset, byteLength);

/** The cells of these strings, whose bytes the vector gets in one piece. That passes through its first cell. */
function stringCells(vector: Vector, bytes: Uint8Array, offsets: Uint32Array): Uint8Array {
  let address = 0;
  if (bytes.length > MAX_INLINE) {
    bindings.vector_assign_string_element_len(vector, 0, bytes);
    address = addressAt(wordsOf(bindings.vector_get_data(vector, STRING_BYTES)), 0);
  }
  const cells = new Uint8Array((offsets.length - 1) * STRING_BYTES);
  const [source, target, words] = [viewOf(bytes), viewOf(cells), wordsOf(cells)];
  for (let row = 0; row < offsets.length - 1; row++) {
    const offset = offsets[row] ?? 0;
    const length = (words[row * STRING_WORDS] = (offsets[row + 1] ?? 0) - offset);
    copyWords(source, offset, target, row * STRING_BYTES + 4, length > MAX_INLINE ? 4 : length);
    if (length <= MAX_INLINE) continue;
    words[row * STRING_WORDS + 2] = address + offset;
    words[row * STRING_WORDS + 3] = (address + offset) / 2 ** 32;
  }
  return cells;
}

export interface ColumnPart {
  readonly rowCount: number;
  readonly column: ColumnVector;
}

/** Gives row `i` of the vector the row `order[i]` of these parts, which it counts end to end. Text must be UTF-8. */
export function writeVector(
  vector: Vector,
  parts: readonly ColumnPart[],
  encoding: Encoding,
  order?: Uint32Array,
): void {
  const [width, rows] = [widthOf(encoding), order?.length ?? sumOf(parts, ({ rowCount }) => rowCount)];
  const pieces = parts.map(({ column: { bytes, offsets } }) => (offsets ? stringCells(vector, bytes, offsets) : bytes));
  const cells = pieces.length === 1 ? at(pieces, 0) : Buffer.concat(pieces);
  const cellAt = (row: number) => cells.subarray(row * width, (row + 1) * width);
  const moved = order?.some((row, i) => row !== i) ? order : undefined;
  copyToVector(vector, 0, moved ? Buffer.concat(Array.from(moved, cellAt)) : cells.subarray(0, rows * width));
  if (parts.some(({ column }) => column.validity)) writeValidity(vector, validityOf(parts, rows, moved));
}

export const writeNulls = (vector: Vector, rows: number): void => writeValidity(vector, emptyMask(rows));

const emptyMask = (rows: number) => new Uint8Array(Math.ceil(rows / 64) * 8);

function writeValidity(vector: Vector, mask: Uint8Array<ArrayBuffer>): void {
  bindings.vector_ensure_validity_writable(vector);
  bindings.copy_data_to_vector_validity(vector, 0, mask.buffer, 0, mask.length);
}

function validityOf(
  parts: readonly ColumnPart[],
  rows: number,
  order: Uint32Array | undefined,
): Uint8Array<ArrayBuffer> {
  const mask = emptyMask(rows).fill(0xff);
  if (parts.length === 1 && !order) {
    mask.set(parts[0]?.column.validity?.subarray(0, mask.length) ?? []);
    return mask;
  }
  const isNull = new Uint8Array(sumOf(parts, ({ rowCount }) => rowCount));
  let first = 0;
  for (const { rowCount, column } of parts) {
    for (let row = 0; row < rowCount; row++) if (isNullAt(column.validity, row)) isNull[first + row] = 1;
    first += rowCount;
  }
  for (let i = 0; i < rows; i++) if (isNull[order?.[i] ?? i] === 1) mask[i >> 3] = (mask[i >> 3] ?? 0) ^ (1 << (i & 7));
  return mask;
}
