// The columns that a host function takes, and their values in JavaScript.
import { isAscii } from 'node:buffer';
import { type ColumnVector, type Encoding, viewOf } from '../../../core/data/column-batch.js';
import { asStored } from '../../../formats/byte-strings.js';
import { bytesOf } from '../../../formats/vectors.js';
import type { ArgumentType, ByteRange, HostArgument } from '../../../functions/host.js';

export const ENCODINGS: Readonly<Record<ArgumentType, Encoding>> = {
  text: 'text',
  integer: 'int32',
  bigint: 'int64',
  double: 'double',
  boolean: 'boolean',
  binary: 'binary',
  textBytes: 'text',
  binaryBytes: 'binary',
};

/** Only the main thread gets strings as ranges, since a worker would need a copy anyway. */
export type ArgumentColumn = (
  ColumnVector | (Pick<ColumnVector, 'validity'> & { readonly ranges: readonly ByteRange[] })
) & {
  /** It has one value, for all rows. */
  readonly isConstant: boolean;
  /** For text that has each value once: the place of each row's. */
  readonly indexes?: Uint32Array;
};

export interface Arguments {
  readonly rowCount: number;
  readonly columns: readonly ArgumentColumn[];
}

/** V8 maps fresh memory for each string of more than 128 KB, which costs more than filling it. */
const MAX_PIECE_BYTES = 64 * 1024;

function textsOf(bytes: Buffer, offsets: Uint32Array): string[] {
  // Cutting one string into values costs a fraction of decoding each, so only those that are not ASCII are decoded.
  const [texts, view] = [new Array<string>(offsets.length - 1), viewOf(bytes)];
  let [piece, pieceStart, nextHighByte] = ['', 0, isAscii(bytes) ? bytes.length : -1];
  for (let row = 0; row < texts.length; row++) {
    const start = offsets[row] ?? 0;
    const end = offsets[row + 1] ?? 0;
    if (nextHighByte < start) nextHighByte = highByteFrom(view, start);
    if (nextHighByte < end) {
      texts[row] = bytes.toString('utf8', start, end);
      continue;
    }
    if (end > pieceStart + piece.length)
      piece = bytes.toString('latin1', (pieceStart = start), Math.max(end, start + MAX_PIECE_BYTES));
    texts[row] = piece.slice(start - pieceStart, end - pieceStart);
  }
  return texts;
}

function byRow(texts: readonly string[], indexes: Uint32Array): string[] {
  const rows = new Array<string>(indexes.length);
  for (let row = 0; row < rows.length; row++) rows[row] = texts[indexes[row] ?? 0] ?? '';
  return rows;
}

function highByteFrom(view: DataView, start: number): number {
  const { byteLength } = view;
  let i = start;
  while (i + 4 <= byteLength && (view.getInt32(i) & 0x80808080) === 0) i += 4;
  while (i < byteLength && view.getInt8(i) >= 0) i++;
  return i;
}

function rangesIn(bytes: Uint8Array, offsets: Uint32Array): ByteRange[] {
  const [view, ranges] = [viewOf(bytes), new Array<ByteRange>(offsets.length - 1)];
  for (let row = 0; row < ranges.length; row++)
    ranges[row] = { view, start: offsets[row] ?? 0, end: offsets[row + 1] ?? 0 };
  return ranges;
}

/** A NULL's value is arbitrary. */
export function valuesOf(column: ArgumentColumn, type: ArgumentType): ArrayLike<HostArgument> {
  if ('ranges' in column) return column.ranges;
  const [bytes, offsets = new Uint32Array(1)] = [bytesOf(column.bytes), column.offsets];
  const { buffer, byteOffset, length } = bytes;
  switch (type) {
    case 'text':
      return column.indexes ? byRow(textsOf(bytes, offsets), column.indexes) : textsOf(bytes, offsets);
    case 'textBytes': {
      const stored = asStored({ bytes, offsets });
      return rangesIn(stored.bytes, stored.offsets);
    }
    case 'binaryBytes':
      return rangesIn(bytes, offsets);
    case 'binary':
      return rangesIn(bytes, offsets).map(({ start, end }) => new Uint8Array(buffer, byteOffset + start, end - start));
    case 'boolean':
      return Array.from(bytes, Boolean);
    case 'integer':
      return new Int32Array(buffer, byteOffset, length / 4);
    case 'bigint':
      return new BigInt64Array(buffer, byteOffset, length / 8);
    case 'double':
      return new Float64Array(buffer, byteOffset, length / 8);
  }
}
