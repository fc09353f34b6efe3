// Batches as the bytes of a TColumn. The generated writer would need a JavaScript value per cell.
import thrift from 'thrift';
import { copyWords, FIXED_WIDTHS, isFixed, viewOf } from '../core/data/column-batch.js';
import type { BatchSlice, Encoding } from '../core/data/column-batch.js';
import { sumOf } from '../core/lists.js';
import { copyFixed, markNulls, partsOf, type Part } from './column-parts.js';

const { Type } = thrift.Thrift;

/** The member of the TColumn union, and the type of its values. */
const MEMBERS: Readonly<Record<Encoding, readonly [fieldId: number, valueType: number]>> = {
  boolean: [1, Type.BOOL],
  int8: [2, Type.BYTE],
  int16: [3, Type.I16],
  int32: [4, Type.I32],
  int64: [5, Type.I64],
  double: [6, Type.DOUBLE],
  text: [7, Type.STRING],
  binary: [8, Type.STRING],
};

const FIELD_HEADER = 3;
const BEFORE_VALUES = 2 * FIELD_HEADER + 5;

function writeFixed(parts: readonly Part[], width: number, out: Buffer): void {
  copyFixed(parts, width, out);
  if (width === 2) out.swap16();
  if (width === 4) out.swap32();
  if (width === 8) out.swap64();
}

function writeVariable(parts: readonly Part[], out: Buffer): void {
  const view = viewOf(out);
  let position = 0;
  for (const { vector, start, end } of parts) {
    const [source, { offsets }] = [viewOf(vector.bytes), vector];
    for (let row = start; row < end; row++) {
      const from = offsets?.[row] ?? 0;
      const length = (offsets?.[row + 1] ?? 0) - from;
      view.setInt32(position, length);
      copyWords(source, from, view, position + 4, length);
      position += 4 + length;
    }
  }
}

export function encodeColumn(slices: readonly BatchSlice[], index: number, encoding: Encoding): Buffer {
  const parts = partsOf(slices, index);
  const rows = sumOf(parts, ({ start, end }) => end - start);
  const valueBytes = isFixed(encoding)
    ? rows * FIXED_WIDTHS[encoding]
    : rows * 4 + sumOf(parts, ({ vector: { offsets }, start, end }) => (offsets?.[end] ?? 0) - (offsets?.[start] ?? 0));
  const nullBytes = Math.ceil(rows / 8);
  const afterValues = BEFORE_VALUES + valueBytes;
  const nullsAt = afterValues + FIELD_HEADER + 4;
  const out = Buffer.allocUnsafe(nullsAt + nullBytes + 2);

  const [member, valueType] = MEMBERS[encoding];
  out.set([Type.STRUCT, 0, member, Type.LIST, 0, 1, valueType]);
  out.writeInt32BE(rows, BEFORE_VALUES - 4);
  const values = out.subarray(BEFORE_VALUES, afterValues);
  if (isFixed(encoding)) writeFixed(parts, FIXED_WIDTHS[encoding], values);
  else writeVariable(parts, values);
  out.set([Type.STRING, 0, 2], afterValues);
  out.writeInt32BE(nullBytes, nullsAt - 4);
  markNulls(parts, out.subarray(nullsAt, nullsAt + nullBytes));
  out.set([Type.STOP, Type.STOP], nullsAt + nullBytes);
  return out;
}
