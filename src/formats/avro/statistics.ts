import type { ColumnStatistics } from '../../core/data/column-statistics.js';
import { isPrimitive, isText, isTimestamp, type Field } from '../../core/data/types.js';
import { compareValues, type PresentValue } from '../../core/data/values.js';
import { ColumnWalker } from '../rows/walker.js';
import { bytesOf, valueCount, type Vector } from '../vectors.js';

function valueOf(column: ColumnWalker): PresentValue {
  const { type } = column;
  if (isText(type)) return bytesOf(column.bytes).toString();
  if (isTimestamp(type)) return BigInt(column.seconds) * 1_000_000_000n + BigInt(column.nanos);
  if (type.kind === 'binary') return Uint8Array.from(column.bytes);
  if (type.kind === 'bigint' || type.kind === 'decimal') return BigInt(column.integer);
  return type.kind === 'boolean' ? column.number !== 0 : column.number;
}

/** The counts and bounds of a top-level primitive column. */
export class ColumnSummary {
  private readonly counts = { values: 0, nulls: 0, nans: 0 };
  private lower: PresentValue | undefined;
  private upper: PresentValue | undefined;

  constructor(private readonly field: Field) {}

  add(vector: Vector): void {
    if (!isPrimitive(this.field.type)) return;
    this.counts.values += vector.length;
    this.counts.nulls += vector.length - valueCount(vector);
    const column = new ColumnWalker(vector, this.field.type);
    for (let row = 0; row < vector.length; row++) {
      if (!column.next()) continue;
      const value = valueOf(column);
      if (Number.isNaN(value)) this.counts.nans++;
      else {
        if (this.lower === undefined || compareValues(value, this.lower) < 0) this.lower = value;
        if (this.upper === undefined || compareValues(value, this.upper) > 0) this.upper = value;
      }
    }
  }

  result(): ColumnStatistics[] {
    const { field, counts, lower, upper } = this;
    const nans = field.type.kind === 'float' || field.type.kind === 'double' ? counts.nans : undefined;
    return isPrimitive(field.type) ? [{ path: [field.name], ...counts, nans, lower, upper }] : [];
  }
}
