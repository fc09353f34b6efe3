// Copies columns out of DuckDB's vector memory, with no JavaScript value per cell.
import bindings, { type Vector } from '@duckdb/node-bindings';
import { FIXED_WIDTHS, isFixed, isNullAt, type ColumnVector, type Encoding } from '../../core/data/column-batch.js';
import type { ByteRange } from '../../functions/host.js';
import { distinctCells } from './distinct-cells.js';
import { byteRangesOf, lengthAt, readStrings, STRING_BYTES, wordsOf } from './vector-strings.js';

export const widthOf = (encoding: Encoding): number => (isFixed(encoding) ? FIXED_WIDTHS[encoding] : STRING_BYTES);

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

  /** Of all values. */
  get bytes(): number {
    const { encoding, validity, rows } = this;
    if (isFixed(encoding)) return rows * FIXED_WIDTHS[encoding];
    const words = wordsOf(this.cells);
    let total = 0;
    for (let row = 0; row < rows; row++) if (!isNullAt(validity, row)) total += lengthAt(words, row);
    return total;
  }

  /** Adds the bytes of each row's value to its place in `sizes`. */
  addSizes(sizes: Float64Array): void {
    const { encoding, validity, rows } = this;
    const [words, width] = [wordsOf(this.cells), isFixed(encoding) ? FIXED_WIDTHS[encoding] : undefined];
    for (let row = 0; row < rows; row++)
      sizes[row] = (sizes[row] ?? 0) + (width ?? (isNullAt(validity, row) ? 0 : lengthAt(words, row)));
  }

  read(start = 0, end = this.rows): ColumnVector {
    const width = widthOf(this.encoding);
    const cells = this.cells.subarray(start * width, end * width);
    const validity = this.validity && bitsOf(this.validity, start, end);
    return isFixed(this.encoding) ? { bytes: cells, validity } : { ...readStrings(cells, validity), validity };
  }

  /** For a column of strings, of which a value that repeats may be given once, with each row's index among the values. */
  readDistinct(): ColumnVector & { readonly indexes?: Uint32Array } {
    const { validity } = this;
    const distinct = distinctCells(this.cells, validity);
    return distinct ? { ...readStrings(distinct.cells, undefined), indexes: distinct.indexes, validity } : this.read();
  }

  /** For a column of strings; see `byteRangesOf`. */
  byteRanges(): { ranges: ByteRange[]; validity: Uint8Array | undefined } | undefined {
    const ranges = byteRangesOf(this.cells, this.validity);
    return ranges && { ranges, validity: this.validity };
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
