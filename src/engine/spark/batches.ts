// Results arrive as Arrow batches, whose buffers have the layout of a column batch already.
import { RecordBatchReader, type Data, type RecordBatch } from 'apache-arrow';
import {
  cellAt,
  encodingOf,
  FIXED_WIDTHS,
  isFixed,
  type ColumnBatch,
  type ColumnVector,
  type Encoding,
} from '../../core/data/column-batch.js';
import type { Settings } from '../../core/settings/settings.js';
import type { Value } from '../../core/data/values.js';
import * as spark from '../../functions/spark/index.js';
import { sql, type Operand, type Sql } from '../../functions/sql.js';
import type { PlanResponse } from './connect/messages.js';

/** A value in the encoding that a batch has for its type. */
export function toBatchForm(value: Operand, settings: Settings): Sql {
  // Clients get the float 1.1 as the double 1.1, not 1.100000023841858.
  if (value.type.kind === 'float') return sql`CAST(CAST(${value} AS STRING) AS DOUBLE)`;
  // Arrow has a bit for a boolean, and a batch a byte.
  if (value.type.kind === 'boolean') return sql`CAST(${value} AS TINYINT)`;
  if (encodingOf(value.type) !== 'text') return spark.nativeCast(value, value.type);
  return sql`make_valid_utf8(${spark.displayText(value, settings)})`;
}

function vectorOf(data: Data, encoding: Encoding): ColumnVector {
  const { length, nullCount, nullBitmap } = data;
  const values = data.values as Uint8Array;
  const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
  const validity = nullCount > 0 ? nullBitmap : undefined;
  if (isFixed(encoding)) return { bytes: bytes.subarray(0, length * FIXED_WIDTHS[encoding]), validity };
  const ends = data.valueOffsets as Int32Array;
  const offsets = new Uint32Array(ends.buffer, ends.byteOffset, length + 1);
  return { bytes: bytes.subarray(0, offsets[length]), offsets, validity };
}

const batchOf = ({ numRows, data }: RecordBatch, encodingAt: (column: number) => Encoding): ColumnBatch => ({
  rowCount: numRows,
  columns: data.children.map((column, i) => vectorOf(column, encodingAt(i))),
});

export async function* batchesOf(
  responses: AsyncIterable<PlanResponse>,
  encodingAt: (column: number) => Encoding,
): AsyncGenerator<ColumnBatch, undefined> {
  for await (const { arrow } of responses) {
    // A copy, since typed arrays need the alignment that the message's framing broke.
    const batches = arrow ? RecordBatchReader.from(new Uint8Array(arrow)) : [];
    for (const batch of batches) if (batch.numRows > 0) yield batchOf(batch, encodingAt);
  }
}

/** All rows of a result whose columns are strings. */
export async function textRows(responses: AsyncIterable<PlanResponse>): Promise<Value[][]> {
  const rows: Value[][] = [];
  for await (const { rowCount, columns } of batchesOf(responses, () => 'text')) {
    for (let row = 0; row < rowCount; row++) rows.push(columns.map((column) => cellAt(column, 'text', row)));
  }
  return rows;
}
