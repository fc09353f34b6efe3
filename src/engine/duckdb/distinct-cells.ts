// The strings of a Parquet dictionary or of a join's small side repeat as the very same cells, which are quick to compare.
import { isNullAt } from '../../core/data/column-batch.js';
import { STRING_BYTES, STRING_WORDS, wordsOf } from './vector-strings.js';

/** The search is given up once this many rows, and seven in eight, had a new cell. */
const SAMPLED_ROWS = 128;

export interface DistinctCells {
  readonly cells: Buffer;
  /** Each row's place among `cells`. A NULL's is 0. */
  readonly indexes: Uint32Array;
}

/** Undefined if few repeat. */
export function distinctCells(cells: Buffer, validity: Uint8Array | undefined): DistinctCells | undefined {
  const [words, rows] = [wordsOf(cells), cells.length / STRING_BYTES];
  if (rows <= SAMPLED_ROWS) return undefined;
  const [distinct, indexes] = [new Uint32Array(words.length), new Uint32Array(rows)];
  // Each slot has one more than the index of the last cell that hashed to it. A collision only leaves a repeat.
  const slots = new Uint32Array(4096);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    if (row === SAMPLED_ROWS && count * 8 > row * 7) return undefined;
    if (isNullAt(validity, row)) continue;
    const from = row * STRING_WORDS;
    let hash = 0;
    for (let i = 0; i < STRING_WORDS; i++) hash = Math.imul(hash ^ (words[from + i] ?? 0), 0x9e3779b1);
    let index = (slots[hash >>> 20] ?? 0) - 1;
    for (let i = 0; i < STRING_WORDS && index >= 0; i++)
      if (distinct[index * STRING_WORDS + i] !== words[from + i]) index = -1;
    if (index < 0) {
      index = count++;
      slots[hash >>> 20] = count;
      for (let i = 0; i < STRING_WORDS; i++) distinct[index * STRING_WORDS + i] = words[from + i] ?? 0;
    }
    indexes[row] = index;
  }
  return { cells: Buffer.from(distinct.buffer, 0, count * STRING_BYTES), indexes };
}
