// Results as Arrow IPC messages. Loaded when a client first asks for them.
import * as arrow from 'apache-arrow';
import { encodingOf, FIXED_WIDTHS, isFixed, isNullAt, type BatchSlice } from '../../core/data/column-batch.js';
import { sumOf } from '../../core/lists.js';
import type { Field, HiveType } from '../../core/data/types.js';
import { copyFixed, markNulls, partsOf, type Part } from '../column-parts.js';
import { builderFor, dataOf } from './builders.js';
import { isNative, type ArrowOptions } from './options.js';
import { TextReader } from './text-reader.js';

const END_OF_STREAM_BYTES = 8;

function arrowType(type: HiveType, options: ArrowOptions): arrow.DataType {
  if (isFixed(encodingOf(type)) || isNative(type, options)) return builderFor(type).type;
  return type.kind === 'binary' ? new arrow.Binary() : new arrow.Utf8();
}

const schemaOf = (columns: readonly Field[], options: ArrowOptions) =>
  new arrow.Schema(columns.map(({ name, type }) => new arrow.Field(name, arrowType(type, options), true)));

function parsed(parts: readonly Part[], type: HiveType): arrow.Data {
  const builder = builderFor(type);
  for (const { vector, start, end } of parts) {
    const text = new TextReader(vector.bytes);
    for (let row = start; row < end; row++) {
      text.position = vector.offsets?.[row] ?? 0;
      text.end = vector.offsets?.[row + 1] ?? 0;
      builder.append(isNullAt(vector.validity, row) ? undefined : text);
    }
  }
  return builder.finish();
}

function fixedValues(parts: readonly Part[], rows: number, width: number, { kind }: HiveType): Uint8Array {
  const bytes = Buffer.alloc(rows * width);
  copyFixed(parts, width, bytes);
  if (kind === 'boolean') return arrow.util.packBools(bytes);
  if (kind !== 'float') return bytes;
  return new Uint8Array(new Float32Array(new Float64Array(bytes.buffer, bytes.byteOffset, rows)).buffer);
}

function variableValues(parts: readonly Part[], rows: number) {
  const offsets = new Int32Array(rows + 1);
  let [count, length] = [0, 0];
  const pieces = parts.map(({ vector, start, end }) => {
    const from = vector.offsets?.[start] ?? 0;
    for (let row = start; row < end; row++) offsets[++count] = length + (vector.offsets?.[row + 1] ?? 0) - from;
    length = offsets[count] ?? 0;
    return vector.bytes.subarray(from, vector.offsets?.[end]);
  });
  return { offsets, values: Buffer.concat(pieces) };
}

function columnData(parts: readonly Part[], rows: number, type: HiveType, options: ArrowOptions): arrow.Data {
  if (isNative(type, options)) return parsed(parts, type);
  const nulls = new Uint8Array(Math.ceil(rows / 8));
  markNulls(parts, nulls);
  const encoding = encodingOf(type);
  const contents = isFixed(encoding)
    ? { values: fixedValues(parts, rows, FIXED_WIDTHS[encoding], type) }
    : variableValues(parts, rows);
  return dataOf(
    arrowType(type, options),
    rows,
    nulls.map((byte) => ~byte),
    contents,
  );
}

/** An IPC stream without its end marker, since the client joins the schema and the batches into one stream. */
function messages(schema: arrow.Schema, batch?: arrow.RecordBatch): Buffer {
  const writer = new arrow.RecordBatchStreamWriter().reset(undefined, schema);
  if (batch) writer.write(batch);
  const bytes = writer.finish().toUint8Array(true);
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length - END_OF_STREAM_BYTES);
}

export const schemaMessage = (columns: readonly Field[], options: ArrowOptions): Buffer =>
  messages(schemaOf(columns, options));

/** One record batch of all the slices' rows. */
export function batchMessage(columns: readonly Field[], slices: readonly BatchSlice[], options: ArrowOptions): Buffer {
  const schema = schemaOf(columns, options);
  const length = sumOf(slices, ({ start, end }) => end - start);
  const children = columns.map(({ type }, i) => columnData(partsOf(slices, i), length, type, options));
  const rows = arrow.makeData({ type: new arrow.Struct(schema.fields), length, nullCount: 0, children });
  return messages(schema, new arrow.RecordBatch(schema, rows)).subarray(messages(schema).length);
}
