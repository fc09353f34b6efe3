// Copies columns out of DuckDB's vector memory and into it, with no JavaScript value per cell.
import bindings, { type Vector } from '@duckdb/node-bindings';
import { copyWords, FIXED_WIDTHS, isFixed, isNullAt, viewOf } from '../../core/data/column-batch.js';
import type { ColumnVector, Encoding } from '../../core/data/column-batch.js';
import { bytesOf } from '../../formats/vectors.js';
import { sumOf } from '../../core/lists.js';

// A string is 16 bytes: its length, then the bytes themselves when they fit, or else a prefix and a pointer.
const STRING_WORDS = 4;
const STRING_BYTES = STRING_WORDS * 4;
export const MAX_INLINE = 12;
/** Strings that lie this close together are fetched in one native call. It must be less than a page of memory. */
const MAX_GAP = 256;
/** With more breaks than this in the order of their addresses, sorting the strings saves native calls. */
const MAX_DESCENTS = 32;
/** A sort key has an address, and the row in the bits that it leaves. */
const ROW_BITS = 11;

const widthOf = (encoding: Encoding) => (isFixed(encoding) ? FIXED_WIDTHS[encoding] : STRING_BYTES);

const wordsOf = ({ buffer, byteOffset, length }: Uint8Array) => new Uint32Array(buffer, byteOffset, length >> 2);

const lengthAt = (words: Uint32Array, row: number) => words[row * STRING_WORDS] ?? 0;

const addressAt = (words: Uint32Array, row: number) =>
  (words[row * STRING_WORDS + 3] ?? 0) * 2 ** 32 + (words[row * STRING_WORDS + 2] ?? 0);

/** A vector's cells, whose long strings are still the engine's. It is valid for as long as the vector is. */
export class EngineColumn {
  private readonly cells: Buffer;
  private readonly validity: Uint8Array | undefined;

  constructor(
    vector: Vector,
    private readonly rows: number,
    private readonly encoding: Encoding,
  ) {
    const { buffer, byteOffset, length } = bindings.vector_get_data(vector, rows * widthOf(encoding));
    this.cells = Buffer.from(buffer, byteOffset, length);
    const mask: Uint8Array | null = bindings.vector_get_validity(vector, Math.ceil(rows / 64) * 8);
    this.validity = mask ?? undefined;
  }

  /** Whether every row repeats the first, as a constant argument does. */
  get isConstant(): boolean {
    const [{ cells }, width] = [this, widthOf(this.encoding)];
    return !this.validity && cells.compare(cells, 0, cells.length - width, width) === 0;
  }

  /** Adds the number of bytes of each row's value to `sizes`, and gives their sum. */
  addSizes(sizes: Float64Array): number {
    const { encoding, validity, rows } = this;
    const [words, width] = [wordsOf(this.cells), isFixed(encoding) ? FIXED_WIDTHS[encoding] : undefined];
    let total = 0;
    for (let row = 0; row < rows; row++) {
      const size = width ?? (isNullAt(validity, row) ? 0 : lengthAt(words, row));
      sizes[row] = (sizes[row] ?? 0) + size;
      total += size;
    }
    return total;
  }

  read(start = 0, end = this.rows): ColumnVector {
    const [cells, validity] = this.slice(start, end);
    return isFixed(this.encoding) ? { bytes: cells, validity } : { ...readStrings(cells, validity), validity };
  }

  /** Strings with what lies between them, which spares a copy of each. */
  readSpread(start: number, end: number): ColumnVector & SpreadStrings {
    const [cells, validity] = this.slice(start, end);
    return { ...spreadStrings(cells, validity), validity };
  }

  private slice(start: number, end: number): [cells: Buffer, validity: Uint8Array | undefined] {
    const width = widthOf(this.encoding);
    return [this.cells.subarray(start * width, end * width), this.validity && bitsOf(this.validity, start, end)];
  }
}

/** Cuts rows of these sizes into ranges of about this many bytes. */
export function rangesOf(sizes: Float64Array, bytes: number): [start: number, end: number][] {
  const ranges: [number, number][] = [];
  for (let start = 0, end = 1, size = 0; end <= sizes.length; end++) {
    size += sizes[end - 1] ?? 0;
    if (size < bytes && end < sizes.length) continue;
    ranges.push([start, end]);
    [start, size] = [end, 0];
  }
  return ranges;
}

function bitsOf(bits: Uint8Array, start: number, end: number): Uint8Array {
  if (start === 0) return bits;
  const byteAt = (i: number) => bits[(start >> 3) + i] ?? 0;
  const shifted = new Uint8Array(Math.ceil((end - start) / 8));
  return shifted.map((_, i) => (byteAt(i) | (byteAt(i + 1) << 8)) >> (start & 7));
}

/** The strings of a dictionary, a join or a sort are close together too, but in another order than their rows. */
function sortByAddress(rows: Uint32Array, words: Uint32Array): void {
  const keys = new BigUint64Array(rows.length);
  const halves = new Uint32Array(keys.buffer);
  rows.forEach((row, i) => {
    const [low, high] = [words[row * STRING_WORDS + 2] ?? 0, words[row * STRING_WORDS + 3] ?? 0];
    halves[2 * i] = (low << ROW_BITS) | row;
    halves[2 * i + 1] = (high << ROW_BITS) | (low >>> (32 - ROW_BITS));
  });
  keys.sort();
  for (let i = 0; i < rows.length; i++) rows[i] = (halves[2 * i] ?? 0) & (2 ** ROW_BITS - 1);
}

/** The rows whose strings are behind pointers, in an order in which neighbours in memory follow each other. */
function longRowsOf(words: Uint32Array, validity: Uint8Array | undefined): Uint32Array {
  const rows = new Uint32Array(words.length / STRING_WORDS);
  let [count, descents, previous] = [0, 0, 0];
  for (let row = 0; row < rows.length; row++) {
    if (lengthAt(words, row) <= MAX_INLINE || isNullAt(validity, row)) continue;
    const address = addressAt(words, row);
    if (address < previous) descents++;
    previous = address;
    rows[count++] = row;
  }
  const found = rows.subarray(0, count);
  if (descents > MAX_DESCENTS && rows.length <= 2 ** ROW_BITS) sortByAddress(found, words);
  return found;
}

/** The bindings take no shared memory, so a pointer is put here for them to follow. */
const pointer = new Uint32Array(2);

/** Fetches the long strings, as many at once as are neighbours. `use` gets their bytes, their address and their rows. */
function fetchRuns(
  words: Uint32Array,
  validity: Uint8Array | undefined,
  use: (run: Uint8Array, start: number, rows: Uint32Array) => void,
): void {
  const rows = longRowsOf(words, validity);
  for (let first = 0, next = 0; first < rows.length; first = next) {
    const start = addressAt(words, rows[first] ?? 0);
    let end = start;
    for (; next < rows.length; next++) {
      const row = rows[next] ?? 0;
      const address = addressAt(words, row);
      if (address < start || address > end + MAX_GAP) break;
      end = Math.max(end, address + lengthAt(words, row));
    }
    pointer[0] = start;
    pointer[1] = start / 2 ** 32;
    use(bindings.get_data_from_pointer(pointer.buffer, 0, end - start), start, rows.subarray(first, next));
  }
}

export function readStrings(cells: Buffer, validity: Uint8Array | undefined): { bytes: Buffer; offsets: Uint32Array } {
  const [words, rowCount] = [wordsOf(cells), cells.length / STRING_BYTES];
  const offsets = new Uint32Array(rowCount + 1);
  let total = 0;
  for (let row = 0; row < rowCount; row++)
    offsets[row + 1] = total += isNullAt(validity, row) ? 0 : lengthAt(words, row);
  if (total >= 2 ** 31) throw new Error('The values of one batch of rows are too large');
  const bytes = Buffer.allocUnsafeSlow(total + MAX_INLINE);
  const target = viewOf(bytes);
  for (let row = 0; row < rowCount; row++) {
    const offset = offsets[row] ?? 0;
    if ((offsets[row + 1] ?? 0) - offset > MAX_INLINE) continue;
    // With its padding, which later strings overwrite.
    for (let i = 0; i < 3; i++) target.setUint32(offset + 4 * i, words[row * STRING_WORDS + 1 + i] ?? 0, true);
  }
  fetchRuns(words, validity, (run, start, rows) => copyRun(viewOf(run), start, rows, words, offsets, target));
  return { bytes: bytes.subarray(0, total), offsets };
}

function copyRun(
  run: DataView,
  start: number,
  rows: Uint32Array,
  words: Uint32Array,
  offsets: Uint32Array,
  target: DataView,
): void {
  // Strings that are back to back on both sides are copied as one.
  let [from, to, pending] = [0, 0, 0];
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] ?? 0;
    const place = (addressAt(words, row) - start) >>> 0;
    if (place !== from + pending || offsets[row] !== to + pending) {
      copyWords(run, from, target, to, pending);
      from = place;
      to = offsets[row] ?? 0;
      pending = 0;
    }
    pending += lengthAt(words, row);
  }
  copyWords(run, from, target, to, pending);
}

interface SpreadStrings {
  readonly bytes: Buffer;
  readonly offsets: Uint32Array;
  readonly ends: Uint32Array;
}

/** The bytes are the runs, and then the cells if any of them holds a string. */
function spreadStrings(cells: Buffer, validity: Uint8Array | undefined): SpreadStrings {
  const [words, rowCount] = [wordsOf(cells), cells.length / STRING_BYTES];
  const [offsets, ends] = [new Uint32Array(rowCount), new Uint32Array(rowCount)];
  const pieces: Uint8Array[] = [];
  let [total, hasShort] = [0, false];
  fetchRuns(words, validity, (run, start, rows) => {
    const shift = total - start;
    for (let i = 0; i < rows.length; i++) offsets[rows[i] ?? 0] = addressAt(words, rows[i] ?? 0) + shift;
    pieces.push(run);
    total += run.length;
  });
  for (let row = 0; row < rowCount; row++) {
    const length = lengthAt(words, row);
    if (length <= MAX_INLINE) offsets[row] = total + row * STRING_BYTES + 4;
    hasShort ||= length <= MAX_INLINE;
    ends[row] = (offsets[row] ?? 0) + length;
  }
  const [only] = pieces;
  const bytes = only && pieces.length === 1 && !hasShort ? bytesOf(only) : joined([...pieces, cells]);
  return { bytes, offsets, ends };
}

/** Unlike that of `Buffer.concat`, its memory is never a pool's, so a worker can be given it. */
function joined(pieces: readonly Uint8Array[]): Buffer {
  const bytes = Buffer.allocUnsafeSlow(sumOf(pieces, ({ length }) => length));
  pieces.reduce((offset, piece) => (bytes.set(piece, offset), offset + piece.length), 0);
  return bytes;
}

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
  const cells = Buffer.concat(
    parts.map(({ column: { bytes, offsets } }) => (offsets ? stringCells(vector, bytes, offsets) : bytes)),
  );
  const cellAt = (row: number) => cells.subarray(row * width, (row + 1) * width);
  const isReordered = order?.some((row, i) => row !== i);
  copyToVector(
    vector,
    0,
    order && isReordered ? Buffer.concat(Array.from(order, cellAt)) : cells.subarray(0, rows * width),
  );
  if (parts.some(({ column }) => column.validity)) writeValidity(vector, validityOf(parts, rows, order));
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
  const isNull = new Uint8Array(sumOf(parts, ({ rowCount }) => rowCount));
  let first = 0;
  for (const { rowCount, column } of parts) {
    for (let row = 0; row < rowCount; row++) if (isNullAt(column.validity, row)) isNull[first + row] = 1;
    first += rowCount;
  }
  const mask = emptyMask(rows).fill(0xff);
  for (let i = 0; i < rows; i++) if (isNull[order?.[i] ?? i] === 1) mask[i >> 3] = (mask[i >> 3] ?? 0) ^ (1 << (i & 7));
  return mask;
}
