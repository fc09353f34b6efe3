// One column of the rows of a fetch, which may come from several batches.
import { isNullAt, type BatchSlice, type ColumnVector } from '../core/data/column-batch.js';
import { at } from '../core/lists.js';

export interface Part {
  readonly vector: ColumnVector;
  readonly start: number;
  readonly end: number;
}

export const partsOf = (slices: readonly BatchSlice[], column: number): Part[] =>
  slices.map(({ batch, start, end }) => ({ vector: at(batch.columns, column), start, end }));

/** The values end to end, little-endian. */
export function copyFixed(parts: readonly Part[], width: number, out: Buffer): void {
  let position = 0;
  for (const { vector, start, end } of parts) {
    vector.bytes.copy(out, position, start * width, end * width);
    // The slot of a NULL holds whatever was in the engine's memory.
    for (let row = start; vector.validity && row < end; row++) {
      if (!isNullAt(vector.validity, row)) continue;
      for (let i = 0; i < width; i++) out[position + (row - start) * width + i] = 0;
    }
    position += (end - start) * width;
  }
}

/** Sets the bit of each row that is NULL, and clears the others. */
export function markNulls(parts: readonly Part[], out: Uint8Array): void {
  out.fill(0);
  let first = 0;
  for (const { vector, start, end } of parts) {
    for (let row = start, bit = first; vector.validity && row < end; row++, bit++) {
      if (isNullAt(vector.validity, row)) out[bit >> 3] = (out[bit >> 3] ?? 0) | (1 << (bit & 7));
    }
    first += end - start;
  }
}
