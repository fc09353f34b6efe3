// An RCFile after its header: groups of rows, each a key with the length of every cell, and then the cells by column.
import { corrupt } from '../codec.js';
import { SYNC_BYTES } from '../encoder.js';
import type { InputFile } from '../files.js';
import type { FileRange } from '../pieces.js';
import { Cursor } from '../rows/cursor.js';
import type { Header } from '../sequence/header.js';
import { sumRange } from '../vectors.js';

const MAX_PLAIN_BYTES = 1 << 30;
/** Lengths come in runs, so the size of a file puts no bound on its rows. Hive's groups have a few million at most. */
const MAX_GROUP_ROWS = 1 << 25;

export interface Cells {
  readonly lengths: Int32Array;
  readonly bytes: Buffer;
}

export interface RowGroup {
  readonly offset: number;
  readonly rowCount: number;
  /** Undefined for a column that the file lacks. */
  cells(column: number): Cells | undefined;
}

type Decompress = (bytes: Uint8Array, limit: number) => Buffer;

/** A negative number repeats the length before it as many times as its complement says. Gives the number of cells. */
function expandRuns(runs: Cursor, lengths: Int32Array): number {
  let row = 0;
  for (let length = 0; runs.remaining > 0;) {
    const value = runs.vlong();
    const count = value < 0 ? -value - 1 : 1;
    if (value >= 0) length = Math.min(value, MAX_PLAIN_BYTES + 1);
    for (let i = row, end = Math.min(row + count, lengths.length); i < end; i++) lengths[i] = length;
    row += count;
  }
  return row;
}

function lengthsOf(runs: Cursor, rowCount: number, totalBytes: number): Int32Array {
  const lengths = new Int32Array(rowCount);
  if (expandRuns(runs, lengths) !== rowCount || sumRange(lengths) !== totalBytes)
    throw corrupt("the lengths of a column's cells do not add up");
  return lengths;
}

/** Where each group lies. `range` starts at one, or at the marker before it. */
export function* recordsOf(file: InputFile, { sync }: Header, range: FileRange) {
  let position = range.start;
  const take = (count: number) => file.read((position += count) - count, count);
  while (position < Math.min(file.size, range.end)) {
    const start = position;
    const recordBytes = take(4).readInt32BE();
    if (recordBytes === -1) {
      if (!take(SYNC_BYTES).equals(sync)) throw corrupt(`the marker at offset ${start} is wrong`);
      continue;
    }
    const sizes = new Cursor(take(8));
    const [keyBytes, storedKeyBytes] = [sizes.int32BE(), sizes.int32BE()];
    const [keyStart, end] = [position, position + storedKeyBytes + recordBytes - keyBytes];
    if (storedKeyBytes < 0 || recordBytes < keyBytes || end > file.size)
      throw corrupt(`the rows at offset ${start} end past the file`);
    position = end;
    yield { start, end, keyStart, keyBytes, storedKeyBytes };
  }
}

export function* rowGroupsOf(
  file: InputFile,
  header: Header,
  range: FileRange,
  decompress: Decompress | undefined,
): Generator<RowGroup> {
  const expand = (bytes: Buffer, size: number) => {
    const plain = decompress && size > 0 ? decompress(bytes, Math.min(size, MAX_PLAIN_BYTES)) : bytes;
    if (plain.length !== size && !(decompress && size === 0))
      throw corrupt(`a block has ${plain.length} bytes, not ${size}`);
    return plain;
  };
  for (const { start: offset, end, keyStart, keyBytes, storedKeyBytes } of recordsOf(file, header, range)) {
    const key = new Cursor(expand(file.read(keyStart, storedKeyBytes), keyBytes));
    const rowCount = key.vlong();
    if (rowCount < 0 || rowCount > MAX_GROUP_ROWS) throw corrupt(`a group claims ${rowCount} rows`);
    const columns: { start: number; stored: number; plain: number; runs: Buffer }[] = [];
    let start = keyStart + storedKeyBytes;
    while (key.remaining > 0) {
      const stored = key.vlong();
      columns.push({ start, stored, plain: key.vlong(), runs: key.take(key.vlong()) });
      start += stored;
    }
    if (start !== end) throw corrupt(`the columns at offset ${offset} do not add up`);
    const [first] = columns;
    // Checks the number of rows for a query that reads no column.
    if (first) lengthsOf(new Cursor(first.runs), rowCount, first.plain);
    const cells = (index: number) => {
      const column = columns[index];
      if (!column) return undefined;
      const lengths = lengthsOf(new Cursor(column.runs), rowCount, column.plain);
      return { lengths, bytes: expand(file.read(column.start, column.stored), column.plain) };
    };
    yield { offset, rowCount, cells };
  }
}
