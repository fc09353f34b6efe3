// Follows the pointers of a vector's strings.
import bindings from '@duckdb/node-bindings';
import { copyWords, isNullAt, viewOf } from '../../core/data/column-batch.js';
import { hasEscapes } from '../../core/data/stray-bytes.js';
import { bytesOf } from '../../formats/vectors.js';
import type { ByteRange } from '../../functions/host.js';

// A string is 16 bytes: its length, then the bytes themselves when they fit, or else a prefix and a pointer.
export const STRING_WORDS = 4;
export const STRING_BYTES = STRING_WORDS * 4;
export const MAX_INLINE = 12;
/** Strings that lie this close together are fetched in one native call. It must be less than a page of memory. */
const MAX_GAP = 2048;
/** With more breaks than this in the order of their addresses, sorting the strings saves native calls. */
const MAX_DESCENTS = 32;
/** A sort key has an address, and the row in the bits that it leaves. */
const ROW_BITS = 11;

export const wordsOf = ({ buffer, byteOffset, length }: Uint8Array): Uint32Array =>
  new Uint32Array(buffer, byteOffset, length >> 2);

export const lengthAt = (words: Uint32Array, row: number): number => words[row * STRING_WORDS] ?? 0;

export const addressAt = (words: Uint32Array, row: number): number =>
  (words[row * STRING_WORDS + 3] ?? 0) * 2 ** 32 + (words[row * STRING_WORDS + 2] ?? 0);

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

/** Each string where it was fetched to, which spares a copy. Undefined if any may have escapes, which no short one can. */
export function byteRangesOf(cells: Buffer, validity: Uint8Array | undefined): ByteRange[] | undefined {
  const [words, inline] = [wordsOf(cells), viewOf(cells)];
  const ranges = new Array<ByteRange>(cells.length / STRING_BYTES);
  for (let row = 0; row < ranges.length; row++) {
    const [start, length] = [row * STRING_BYTES + 4, isNullAt(validity, row) ? 0 : lengthAt(words, row)];
    if (length <= MAX_INLINE) ranges[row] = { view: inline, start, end: start + length };
  }
  const runs: Buffer[] = [];
  fetchRuns(words, validity, (run, address, rows) => {
    const view = viewOf(run);
    runs.push(bytesOf(run));
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i] ?? 0;
      const start = (addressAt(words, row) - address) | 0;
      ranges[row] = { view, start, end: start + lengthAt(words, row) };
    }
  });
  return runs.some(hasEscapes) ? undefined : ranges;
}
