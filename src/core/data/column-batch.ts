// Result rows in column form. Values are already as clients see them: whatever is not a number, a boolean or
// binary is Hive's text for it.
import { chunksOf } from '../lists.js';
import type { HiveType } from './types.js';
import { toBigInt, toBytes, type Value } from './values.js';

export const FIXED_WIDTHS = { boolean: 1, int8: 1, int16: 2, int32: 4, int64: 8, double: 8 } as const;
export type FixedEncoding = keyof typeof FIXED_WIDTHS;
export type Encoding = FixedEncoding | 'text' | 'binary';

export interface ColumnVector {
  /** Little-endian values of a fixed width, or the bytes of all values end to end. */
  readonly bytes: Buffer;
  /** For text and binary: value `i` is `bytes[offsets[i]]` up to `bytes[offsets[i + 1]]`. */
  readonly offsets?: Uint32Array;
  /** Bit `i`, least significant first, is 0 when row `i` is NULL. Absent when no row is. */
  readonly validity?: Uint8Array | undefined;
}

export interface ColumnBatch {
  readonly rowCount: number;
  readonly columns: readonly ColumnVector[];
}

export interface BatchStream {
  /** The next batch, never an empty one; undefined at the end. One call at a time. */
  next(): Promise<ColumnBatch | undefined>;
  /** Safe to repeat, and to call while `next` is pending. */
  close(): Promise<void>;
}

const ENCODINGS: Partial<Record<HiveType['kind'], Encoding>> = {
  boolean: 'boolean',
  tinyint: 'int8',
  smallint: 'int16',
  int: 'int32',
  bigint: 'int64',
  float: 'double',
  double: 'double',
  binary: 'binary',
};

export const encodingOf = (type: HiveType): Encoding => ENCODINGS[type.kind] ?? 'text';

export const isFixed = (encoding: Encoding): encoding is FixedEncoding => encoding in FIXED_WIDTHS;

export const isNullAt = (validity: Uint8Array | undefined, row: number): boolean =>
  validity !== undefined && (((validity[row >> 3] ?? 0) >> (row & 7)) & 1) === 0;

/** One cell, for the paths that are not worth doing by column. */
export function cellAt({ bytes, offsets, validity }: ColumnVector, encoding: Encoding, row: number): Value {
  if (isNullAt(validity, row)) return null;
  switch (encoding) {
    case 'text':
      return bytes.toString('utf8', offsets?.[row], offsets?.[row + 1]);
    case 'binary':
      return bytes.subarray(offsets?.[row], offsets?.[row + 1]);
    case 'boolean':
      return bytes[row] !== 0;
    case 'int64':
      return bytes.readBigInt64LE(row * 8);
    case 'double':
      return bytes.readDoubleLE(row * 8);
    default:
      return bytes.readIntLE(row * FIXED_WIDTHS[encoding], FIXED_WIDTHS[encoding]);
  }
}

function vectorOf(cells: readonly Value[], encoding: Encoding): ColumnVector {
  const validity = new Uint8Array(Math.ceil(cells.length / 8));
  cells.forEach((cell, row) => {
    if (cell !== null) validity[row >> 3] = (validity[row >> 3] ?? 0) | (1 << (row & 7));
  });
  if (!isFixed(encoding)) {
    const parts = cells.map((cell) => toBytes(cell ?? ''));
    let end = 0;
    const offsets = Uint32Array.from([0, ...parts.map((part) => (end += part.length))]);
    return { bytes: Buffer.concat(parts), offsets, validity };
  }
  const width = FIXED_WIDTHS[encoding];
  const bytes = Buffer.alloc(cells.length * width);
  cells.forEach((cell, row) => {
    if (encoding === 'double') bytes.writeDoubleLE(Number(cell), row * width);
    else if (encoding === 'int64') bytes.writeBigInt64LE(toBigInt(cell ?? 0), row * width);
    else bytes.writeIntLE(Number(cell), row * width, width);
  });
  return { bytes, validity };
}

/** A batch of the few rows that a command such as SHOW makes itself. */
export const batchOf = (types: readonly HiveType[], rows: readonly (readonly Value[])[]): ColumnBatch => ({
  rowCount: rows.length,
  columns: types.map((type, i) => {
    const cells = rows.map((row) => row[i] ?? null);
    return vectorOf(cells, encodingOf(type));
  }),
});

const ROWS_PER_BATCH = 4096;

/** Each batch is made when it is asked for, so a long listing never holds the thread. */
export function streamOfRows(types: readonly HiveType[], rows: readonly (readonly Value[])[]): BatchStream {
  const chunks = chunksOf(rows, ROWS_PER_BATCH);
  const next = () => {
    const chunk = chunks.next();
    return Promise.resolve(chunk.done ? undefined : batchOf(types, chunk.value));
  };
  return { next, close: () => Promise.resolve() };
}

/** Rows `start` up to `end` of a batch. */
export interface BatchSlice {
  readonly batch: ColumnBatch;
  readonly start: number;
  readonly end: number;
}

/** Copies a value's bytes. A loop beats the call into `set` for the short values that are the rule. */
export function copyBytes(source: Uint8Array, from: number, target: Uint8Array, to: number, length: number): void {
  if (length > 48) target.set(source.subarray(from, from + length), to);
  else for (let i = 0; i < length; i++) target[to + i] = source[from + i] ?? 0;
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** As `copyBytes`, four bytes at a time, for a loop that can make its views once. */
export function copyWords(source: DataView, from: number, target: DataView, to: number, length: number): void {
  if (length > 256) {
    const bytes = new Uint8Array(source.buffer, source.byteOffset + from, length);
    new Uint8Array(target.buffer, target.byteOffset + to, length).set(bytes);
  } else if (length < 4) {
    for (let i = 0; i < length; i++) target.setUint8(to + i, source.getUint8(from + i));
  } else {
    const last = length - 4;
    for (let i = 0; i < last; i += 4) target.setInt32(to + i, source.getInt32(from + i, true), true);
    target.setInt32(to + last, source.getInt32(from + last, true), true);
  }
}
